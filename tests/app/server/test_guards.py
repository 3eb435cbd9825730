import http.client
import re
import shlex
import sys
from contextlib import closing
from urllib.parse import urlsplit

import pytest
import requests


def assert_everything_needs_the_token(server):
    base = server.origin + "/"
    pages = [
        "",
        "new",
        "runs/x",
        "assets/shared/theme.css",
        "_dash-layout",
        "_dash-dependencies",
        "_favicon.ico",
    ]
    others = [("GET", "downloads/x/run"), ("POST", "_dash-update-component"), ("PUT", "uploads")]
    for method, path in [*(("GET", page) for page in pages), *others]:
        for query in ("", "?token=", "?token=wröng"):
            assert requests.request(method, base + path + query).status_code == 403
    with requests.Session() as browser:
        assert "HttpOnly" in browser.get(server.url).headers["Set-Cookie"]
        assert [browser.get(base + page).status_code for page in pages] == [200] * len(pages)
        for origin, status in ((server.origin, 201), ("http://other.example", 403), ("null", 403)):
            assert (
                browser.put(base + "uploads", bytes(10**3), headers={"Origin": origin}).status_code == status
            )
        assert browser.put(base + "uploads", bytes(10**6)).status_code == 201


def test_on_loopback_everything_needs_the_token_which_only_the_user_can_read(shared_server):
    assert_everything_needs_the_token(shared_server)
    file = shared_server.home / "token"
    assert shared_server.query == f"token={file.read_text()}"
    assert file.stat().st_mode & 0o077 == 0


def test_on_other_addresses_too_and_the_environment_can_set_it(serve, home):
    server = serve("--host=0.0.0.0", PARETOSCOPE_TOKEN="one & another")
    assert server.query == "token=one+%26+another"
    assert_everything_needs_the_token(server)
    assert not (home / "token").exists()


def test_on_loopback_only_this_machines_names_and_pages_are_answered(shared_server):
    url = shared_server.url
    page = requests.get(url)
    assert page.headers["X-Frame-Options"] == "DENY"
    assert "default-src 'self'" in page.headers["Content-Security-Policy"]
    assert {link[0] for link in re.findall(r'(?:src|href)="([^"]+)', page.text)} == {"/"}
    assert requests.get(url, headers={"Host": "localhost:9000"}).status_code == 200
    assert requests.get(url, headers={"Host": "rebound.example"}).status_code == 400


def test_the_browser_opens_with_no_token_on_its_command_line_and_its_bookmarks_last(
    serve, dashboard, tmp_path, wait_for
):
    noted = tmp_path / "command-line"
    program = f"import sys; open({str(noted)!r}, 'w').write(sys.argv[1])"
    home = tmp_path / "new-home"
    opener = shlex.join([sys.executable, "-c", program, "%s"])
    first = serve(browser=True, BROWSER=opener, PARETOSCOPE_HOME=str(home))
    opened = wait_for(lambda: noted.exists() and noted.read_text())
    token = (home / "token").read_text()
    assert token not in opened
    assert home.stat().st_mode & 0o077 == 0

    browser = dashboard("/")
    other = browser.base_url
    browser.driver.get(opened)
    browser.wait_for_contains_text("#runs", "No runs yet")
    assert browser.driver.current_url == first.origin + "/"
    cookies = browser.driver.get_cookies()
    assert token not in str(cookies)
    assert all("expiry" in cookie for cookie in cookies)
    browser.driver.get(other)
    browser.wait_for_contains_text("#runs", "No runs yet")

    first.terminate()
    first.wait(60)
    serve(f"--port={urlsplit(first.url).port}", PARETOSCOPE_HOME=str(home))
    browser.driver.get(first.origin + "/new")
    browser.wait_for_element("#start")


@pytest.mark.parametrize("size", [{"Content-Length": 900_000_000}, {"Transfer-Encoding": "chunked"}])
@pytest.mark.parametrize("cause", ["token", "other sites"])
def test_a_large_request_is_refused_before_its_body_is_sent(shared_server, size, cause):
    query, origin = (
        ("", {}) if cause == "token" else (shared_server.query, {"Origin": "http://other.example"})
    )
    with closing(http.client.HTTPConnection(urlsplit(shared_server.url).netloc, timeout=20)) as connection:
        connection.request("PUT", f"/uploads?{query}", headers=size | origin | {"Expect": "100-continue"})
        response = connection.getresponse()
        assert (response.status, response.will_close) == (403, True)
        assert cause in response.read().decode()
