import io

import flask
import pytest
from paretoscope.pages import uploads
from paretoscope.server.uploads import blueprint

from srcore.errors import UserError
from srcore.tables.limits import MAX_BYTES


@pytest.fixture
def client():
    server = flask.Flask(__name__)
    server.register_blueprint(blueprint)
    return server.test_client()


def test_an_upload_is_found_by_its_key(client):
    key = client.put("/uploads", data=b"a,b\n1,2\n").json["key"]
    assert uploads.path_of(key).read_bytes() == b"a,b\n1,2\n"


def test_a_path_is_not_a_key(tmp_path):
    (own := tmp_path / "own.csv").write_text("a,b\n1,2\n")
    kept = uploads.path_of(uploads.keep(io.BytesIO(b"x")))
    for key in (str(own), str(kept), f"../{kept.parent.name}/{kept.name}", ""):
        with pytest.raises(UserError, match="no longer has"):
            uploads.path_of(key)


def test_a_file_past_the_limit_is_refused_and_leaves_nothing(client):
    folder = uploads.path_of(uploads.keep(io.BytesIO(b"x"))).parent
    before = set(folder.iterdir())
    response = client.put("/uploads", data=b"x", environ_overrides={"CONTENT_LENGTH": str(MAX_BYTES + 1)})
    assert (response.status_code, response.json) == (413, {"error": uploads.TOO_LARGE})
    assert set(folder.iterdir()) == before


def test_only_the_latest_uploads_stay(client):
    keys = [client.put("/uploads", data=b"x").json["key"] for _ in range(uploads.MOST_FILES + 3)]
    assert {path.name for path in uploads.path_of(keys[-1]).parent.iterdir()} == set(keys[3:])
