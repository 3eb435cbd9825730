import json
import pickle
import zlib
from dataclasses import replace

import numpy as np
import pytest

from srcore.errors import UserError
from srcore.expressions.origins import Origin
from srcore.expressions.outputs import median
from srcore.expressions.tree import Variable
from srcore.problem.model import Model, Scores
from srcore.runs import steering
from srcore.runs.creation import create_again
from srcore.runs.document import document
from srcore.store import ensembles, marks, pack_format
from srcore.store.catalog import delete_run, list_runs, open_run
from srcore.store.packing import pack, unpack
from srcore.store.state import Status
from srcore.store.stream import Points
from srcore.tables.encoding import Encoding
from srcore.tables.features import Number


@pytest.fixture
def fed(feed):
    fed = (
        feed()
        .rounds(3, models=[])
        .rounds(1, models=[Model("m1", Variable(0), Scores(1, 1, 5.0, 4.0), Origin.TYPED, 0.5)])
    )
    fed.writer.update(status=Status.FINISHED)
    about = fed.run.first
    encoding = Encoding((Number("x"),), {}).to_json()
    fed.run.first = replace(about, source=replace(about.source, encoding=encoding))
    fed.run.first.write(fed.run.folder)
    tree, sources = median([Variable(0)] * 3), (ensembles.Source(fed.run.id, "m1"),) * 3
    facts = sources, "RMSE", ("x",), Encoding.from_json(encoding), {0: (0.0, 9.0)}
    ensembles.add(
        fed.run.user, ensembles.Ensemble("", tree, Scores(4, 4, 5.0, None), Origin.TYPED, 0.0, *facts)
    )
    fed.run.pin("m1")
    fed.run.set_note("m1", "Größe <b>")
    return fed


@pytest.fixture
def file(fed, tmp_path):
    pack(fed.run, tmp_path / "run.paretoscope")
    return tmp_path / "run.paretoscope"


def rewrite(file, name, change):
    """Change one record, and mend the checksum. `change` is new bytes, or fields to merge into its JSON."""
    with file.open("rb") as opened:
        reader = pack_format.Reader(opened, file.stat().st_size, "")
        records = dict(iter(lambda: reader.next(2**30), None))
    records[name] = (
        change if isinstance(change, bytes) else json.dumps(json.loads(records[name]) | change).encode()
    )
    file.write_bytes(b"".join(pack_format.written(records.items())))


def contents(run):
    return [
        {key: shelf[key] for key in shelf.all_keys() if key != "starter"} for shelf in (run.results, run.user)
    ]


def test_a_packed_run_comes_back_whole_on_another_machine(fed, file, tmp_path, monkeypatch):
    monkeypatch.setenv("PARETOSCOPE_HOME", str(tmp_path / "elsewhere"))
    run = unpack(file)
    assert document(run) | {"disk_bytes": 0} == document(fed.run) | {"disk_bytes": 0}
    assert contents(run) == contents(fed.run)
    for name in "x", "y", "weights", "held_out", "row_numbers":
        np.testing.assert_array_equal(getattr(run.dataset, name), getattr(fed.run.dataset, name), strict=True)
    assert isinstance(run.stream.over_time((0, 0.3)), Points)


def test_nothing_is_overwritten(fed, file):
    with pytest.raises(UserError, match="exists already"):
        pack(fed.run, file)
    assert unpack(file).id != fed.run.id and len(list_runs()) == 2


def test_a_run_that_is_imported_under_a_deleted_ones_id_is_read_afresh(fed, file, home):
    open_run(fed.run.id).rename("before")
    (home / "runs" / fed.run.id).rename(home / "aside")  # as another process would delete it
    assert unpack(file).id == fed.run.id
    assert open_run(fed.run.id).summary().name == "y"


def test_a_live_run_is_packed_as_it_stands(fed, tmp_path):
    fed.writer.update(status=Status.PAUSED)
    fed.run.request_stop()
    pack(fed.run, tmp_path / "live")
    run = unpack(tmp_path / "live")
    assert run.summary().state.status == Status.STOPPED and not run.stop_requested()


def test_no_address_in_a_file_is_ever_used(fed, file):
    settings = fed.run.about.settings.to_json() | {
        "scheduler": "tcp://scheduler.invalid:8786",
        "workers": None,
    }
    rewrite(file, "run.json", {"settings": settings})
    rewrite(file, "results/settings", json.dumps(settings).encode())
    rewrite(file, "user/requests", json.dumps([{"settings": settings}]).encode())
    run = unpack(file)
    used = (
        run.first.settings,
        run.about.settings,
        steering.wanted_settings(run),
        create_again(run).about.settings,
    )
    assert [(each.scheduler, bool(each.workers)) for each in used] == [(None, True)] * 4
    assert marks.read(run.results) == []


def test_a_newer_format_is_refused_by_name(file):
    file.write_bytes(file.read_bytes().replace(b"format 3", b"format 31", 1))
    with pytest.raises(UserError, match="store format 31.*Upgrade"):
        unpack(file)


def test_any_damage_is_refused_and_leaves_nothing(fed, file, home):
    whole, random = file.read_bytes(), np.random.default_rng(0)
    spoilt = [b"", b"x,y\n1,2\n", whole + b"\0", whole[:-1], whole[:40], whole[: len(whole) // 2]]
    for place in (*random.integers(0, 2000, 6), *random.integers(0, len(whole), 4)):
        spoilt.append(whole[:place] + bytes([whole[place] ^ 0x80]) + whole[place + 1 :])
    for content in spoilt:
        file.write_bytes(content)
        with pytest.raises(UserError, match="damaged|not a packed run"):
            unpack(file)
    assert [path.name for path in (home / "runs").iterdir()] == [fed.run.id]


CRAFTED = [
    ("../../outside", b"x"),
    ("results/cache.db\0", b"x"),
    ("run.json", {"created": 1e99}),
    ("run.json", {"train_rows": 10**12}),
    ("run.json", {"target": ["y"]}),
    ("data/y", np.full(10, np.nan).tobytes()),
    ("data/x", b"\0" * 8),
    ("results/model/m1", {"tokens": [[7]]}),
    ("results/model/m1", {"tokens": [[-1]]}),
    ("results/model/m1", {"tokens": [[0], "add"]}),
    ("results/model/m1", {"id": "m1\nimport os"}),
    ("results/model/m1", {"complexity": "1\nimport os"}),
    ("results/state", {"seconds": 1e7}),
    ("results/state", {"guesses": 10**400}),
    ("results/state", {"front": ["m2"]}),
    ("results/samples", {"rounds": 10**12}),
    ("results/singles", {"first": 10**12, "rounds": 10**12}),
    ("results/arrivals", b"1000000000000"),
    ("user/ensemble/e1", {"error_name": "coding: utf-7"}),
    ("user/own", b'{"made": 1000000000000, "listed": []}'),
    ("user/name", pickle.dumps("name")),
    ("user/name", b"[" * 100_000),
]


def test_a_crafted_file_is_refused_and_writes_nowhere(file, tmp_path):
    whole, before = file.read_bytes(), set(tmp_path.rglob("*"))
    for name, change in CRAFTED:
        file.write_bytes(whole)
        rewrite(file, name, change)
        with pytest.raises(UserError, match="nothing was imported"):
            unpack(file)
    assert set(tmp_path.rglob("*")) <= before


def test_names_in_a_file_are_never_paths(file, tmp_path, home):
    rewrite(file, "id", b"../../outside")
    rewrite(file, "results/guesses/../../../../outside", b"x" * 5000)
    run = unpack(file)
    assert run.folder.parent == home / "runs" and not list(tmp_path.rglob("*outside*"))
    delete_run(run.id)


def test_a_compressed_value_cannot_fill_the_memory(file):
    rewrite(file, "results/trees/3", zlib.compress(b" " * (2**26 + 1), 1))
    run = unpack(file)
    slot = next(slot for slot in range(20) if f"guess/g3-{slot}" not in run.results)
    with pytest.raises(UserError, match="too long"):
        run.model(f"g3-{slot}")
