import flask
from paretoscope.server import notes


def test_an_overtaken_note_is_dropped_and_a_long_one_refused(search, noisy_file):
    server = flask.Flask(__name__)
    server.register_blueprint(notes.blueprint)
    run = search(noisy_file, guesses=500)
    run.pin("m1")

    def post(note, page, change):
        response = server.test_client().post(f"/notes/{run.id}/m1?page={page}&change={change}", data=note)
        return response.status_code, run.pins()[0].note

    assert post("温度", "one", 2) == post("温", "one", 1) == (204, "温度")
    assert post("", "two", 1) == (204, "")
    assert post("x" * 10_001, "two", 2) == (400, "")
