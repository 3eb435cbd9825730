import flask
import pytest
from paretoscope.server import downloads


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("no-such/front", "no-such"),
        ("{}/model?format=fortran", "The format must be one of"),
        ("{}/report?model=<b>", "has no model '<b>'"),
        ("{}/predictions/forgotten", "no longer has this file"),
    ],
)
def test_a_download_that_cannot_be_made_says_why_in_plain_text(path, message, search, noisy_file):
    server = flask.Flask(__name__)
    server.register_blueprint(downloads.blueprint)
    response = server.test_client().get("/downloads/" + path.format(search(noisy_file, guesses=500).id))
    assert (response.status_code, response.mimetype) == (400, "text/plain") and message in response.text
