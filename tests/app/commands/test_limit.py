import json

import numpy as np
import pytest
from paretoscope.cli import main


@pytest.mark.parametrize("loss", ["squared", "absolute", "worst"])
def test_a_constant_stays_within_its_limit_and_the_others_make_up_for_it(noisy_file, capsys, loss):
    options = ["--formula", "k*a*b + c", "--limit", "k=..0.5", "--limit", "c=-9..9", "--loss", loss, "--json"]
    assert not main(["fit", str(noisy_file), *options])
    found = json.loads(capsys.readouterr().out)
    a, b, y = np.loadtxt(noisy_file, delimiter=",", skiprows=1).T
    left = y - 0.5 * a * b
    best = {"squared": left.mean(), "absolute": np.median(left), "worst": left.min() / 2 + left.max() / 2}
    assert 0.499 < found["constants"]["k"]["value"] <= 0.5
    assert found["constants"]["c"]["value"] == pytest.approx(best[loss], abs=0.03)
    assert [note[:22] for note in found["notes"]] == ["k stopped at its limit"]


@pytest.mark.parametrize(("limit", "cause"), [("k=2..1", "backwards"), ("k=2", "rising"), ("q=0..", "'q'")])
def test_a_faulty_limit_is_refused(noisy_file, capsys, limit, cause):
    assert main(["fit", str(noisy_file), "--formula", "k*a*b", "--limit", limit]) == 2
    assert cause in capsys.readouterr().err
