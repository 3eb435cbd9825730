import pytest
from paretoscope.server.tokens import users_token

from srcore.errors import UserError


def test_a_token_lasts_until_it_is_emptied_or_others_could_read_it(home, monkeypatch):
    monkeypatch.setenv("PARETOSCOPE_TOKEN", "")
    first = users_token()
    assert len(first) >= 32
    assert users_token() == first
    (home / "token").chmod(0o644)
    second = users_token()
    assert second != first
    assert (home / "token").stat().st_mode & 0o077 == 0
    (home / "token").write_text("\n")
    assert users_token() not in ("", first, second)


def test_a_home_that_cannot_hold_the_token_is_named(home):
    home.write_text("a file")
    with pytest.raises(UserError, match="Cannot keep the dashboard's token"):
        users_token()
