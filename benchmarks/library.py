"""Whether a library finds what was planted, and what its loop gains.

python -m benchmarks.library planted
python -m benchmarks.library loop FILE TRAINING_ROWS

Runs are limited by guesses, on one core, so nothing depends on the machine.
`loop` searches on the first rows of a CSV file and tests on the rest.
"""

import argparse
import os
import tempfile
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np

from srcore.expressions.parsing import parse
from srcore.expressions.printing import text
from srcore.expressions.tree import evaluate
from srcore.library.document import document
from srcore.library.metavariables import Census
from srcore.library.pooling import pool
from srcore.library.races import replicated
from srcore.library.reframing import create_reframed
from srcore.library.variables import suggested, usage
from srcore.problem.settings import Settings
from srcore.runs.creation import create, create_again
from srcore.runs.driving import drive
from srcore.store.run import Run
from srcore.tables.encoding import Encoding, encode
from srcore.tables.reading import read_table
from srcore.tables.recipe import Derived, Recipe

REPLICATES = 5
METAVARIABLES = 4
PLANTED = (
    ("a/b", "3*(a/b) + c"),
    ("a/b", "c*exp(-a/b)"),
    ("a/b", "log(1 + (a/b)**2) + 0.3*c**2"),
    ("a/b", "c*(a/b)/(1 + a/b)"),
    ("a*b", "sin(a*b) + 0.7*c"),
    ("a*b", "sqrt(1 + a*b)/c"),
)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("trial", choices=("planted", "loop"))
    parser.add_argument("file", nargs="?", type=Path)
    parser.add_argument("training_rows", nargs="?", type=int)
    parser.add_argument("--guesses", type=int, default=150_000, help="for each run")
    parser.add_argument("--home", help="keep the runs in this folder")
    options = parser.parse_args()
    settings = Settings(guesses=options.guesses, workers=1, seed=1)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["PARETOSCOPE_HOME"] = options.home or scratch
        table = Path(scratch, "table.csv")
        if options.trial == "planted":
            planted(table, settings)
        else:
            loop(options.file, options.training_rows, table, settings)


def planted(table: Path, settings: Settings) -> None:
    print(
        "| Law | The three rank first | Least of their shares | Next share | Module | Its rank | Its share |"
    )
    for seed, (module, law) in enumerate(PLANTED):
        names = plant(table, law, seed)
        library = pool([run.id for run in searched(run_on(table, settings), REPLICATES)])
        found = document(library, library.lean)
        variables, metavariables = found["variables"], found["metavariables"]
        right = {each["name"] for each in variables[:3]} == set(names)
        ways = {text(parse(each, "ab"), names) for each in {module, module.replace("a*b", "b*a")}}
        rank = next((at for at, each in enumerate(metavariables) if each["formula"] in ways), None)
        place = "– | –" if rank is None else f"{rank + 1} | {metavariables[rank]['share']:.0%}"
        shares = " | ".join(f"{each['share']:.0%}" for each in variables[2:4])
        print(f"| `{law}` | {'yes' if right else 'no'} | {shares} | `{module}` | {place} |", flush=True)


def loop(file: Path, training_rows: int, table: Path, settings: Settings) -> None:
    """The choices are the page's own ticks, and its first metavariables that are not sums."""
    table.write_text("".join(file.read_text().splitlines(keepends=True)[: training_rows + 1]))
    first = searched(run_on(table, settings), REPLICATES)
    library = pool([run.id for run in first])
    names = library.dataset.inputs
    variables = suggested(library, usage(library.lean, names))
    found = (each for each in Census(library, library.lean).commonest() if not each.is_sum)
    chosen = [Derived("", text(each.tree, names)) for each in islice(found, METAVARIABLES)]
    print(
        f"{len(variables)} of {len(names)} variables:", *variables, "and", *(each.formula for each in chosen)
    )
    print("| Runs | Test RMSE of the recommended: median | Least to most | Validation RMSE: median |")
    _report("first", first, file, training_rows)
    longer = create_again(first[0], replace(settings, guesses=2 * (settings.guesses or 0), seed=100))
    _report("twice as long", searched(longer, REPLICATES), file, training_rows)
    for title, metavariables in (("chosen variables", []), ("and metavariables", chosen)):
        draft = create_reframed(library, variables, metavariables)
        again = create_again(draft, replace(settings, seed=200))
        _report(title, searched(again, REPLICATES), file, training_rows)


def plant(table: Path, law: str, seed: int) -> list[str]:
    """500 rows of 20 inputs, with noise of 5% of the target's deviation. Returns the names of a, b and c."""
    random = np.random.default_rng(seed)
    x, names = random.uniform(0.5, 3, (20, 500)), [f"x{number}" for number in range(1, 21)]
    matter = random.choice(20, 3, replace=False)
    y = evaluate(parse(law, "abc"), x[matter])
    y += random.normal(0, 0.05 * y.std(), len(y))
    np.savetxt(table, np.vstack([x, y]).T, delimiter=",", header=",".join([*names, "y"]), comments="")
    return [names[each] for each in matter]


def run_on(file: Path, settings: Settings) -> Run:
    return create(read_table(file), Recipe(), settings, file.name)


def searched(first: Run, replicates: int) -> list[Run]:
    runs = replicated(first, replicates)
    for run in runs:
        drive(run.id)
    return runs


def _report(title: str, runs: list[Run], file: Path, training_rows: int) -> None:
    """Every model predicts from the raw file. One that fails on a test row has an infinite error."""
    table, errors, validation = read_table(file), [], []
    for run in runs:
        model, about = run.summary().recommended, run.about
        assert model and model.validation_error
        x, _ = encode(table, Encoding.from_json(about.source.encoding), range(len(about.inputs)))
        misses = (evaluate(model.tree, x) - table.column(about.target).values)[training_rows:]
        errors.append(float(np.nan_to_num(np.sqrt(np.mean(misses**2)), nan=np.inf)))
        validation.append(model.validation_error)
    spread = f"{min(errors):.3g} to {max(errors):.3g}"
    print(f"| {title} | {np.median(errors):.3g} | {spread} | {np.median(validation):.3g} |", flush=True)


if __name__ == "__main__":
    main()
