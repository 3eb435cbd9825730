"""What each command takes, with its help as the docstring. The module of the same name does the work.

So that help comes at once, whatever loads NumPy is imported only for the command that needs it.
"""

import math
from argparse import ArgumentParser
from pathlib import Path

from .output import add_all_option, add_json_option, add_output_options


def serve(parser: ArgumentParser) -> None:
    """Open the dashboard. This is the default command.

    With a FILE, the form for a new search starts out filled in from it and from the options.
    The printed address holds the dashboard's token. PARETOSCOPE_TOKEN sets another.
    """
    from .reading_options import add_reading_options
    from .recipe_options import add_recipe_options
    from .settings_options import add_settings_options

    parser.usage = "paretoscope [serve] [FILE] [options]"
    parser.add_argument("file", metavar="FILE", nargs="?", type=Path, help="a table to start from")
    parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: %(default)s)")
    parser.add_argument("--port", type=int, default=8050, help="0 takes any free one (default: %(default)s)")
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")
    add_recipe_options(parser)
    add_settings_options(parser)
    add_reading_options(parser)


def search(parser: ArgumentParser) -> None:
    """Search a table for formulas, without a browser.

    The dashboard shows the run live, like any other. Ctrl-C ends it early and keeps everything.
    """
    from .reading_options import add_reading_options
    from .recipe_options import add_recipe_options
    from .settings_options import add_race_options, add_settings_options

    parser.usage = "%(prog)s FILE [options]"
    parser.add_argument("file", metavar="FILE", type=Path, help="the table")
    add_all_option(parser)
    add_json_option(parser)
    add_recipe_options(parser)
    add_settings_options(parser)
    add_race_options(parser)
    add_reading_options(parser)


def runs(parser: ArgumentParser) -> None:
    """List the runs, the newest first."""
    add_json_option(parser)


def show(parser: ArgumentParser) -> None:
    """Show a run: its status, its front and the verdict."""
    _add_run(parser)
    add_all_option(parser)
    add_json_option(parser)


def symbols(parser: ArgumentParser) -> None:
    """List the short names by which a run shows its columns, or change some.

    They are for display. JSON and exported code keep the columns' own names.
    """
    _add_run(parser)
    parser.add_argument("symbols", metavar="COLUMN=NAME", nargs="*", help="COLUMN may be its present symbol")
    add_json_option(parser)


def stop(parser: ArgumentParser) -> None:
    """Stop a live run, wherever it was started. Everything it has found is kept."""
    _add_run(parser)
    add_json_option(parser)


def pause(parser: ArgumentParser) -> None:
    """Pause a live run, wherever it was started. 'paretoscope resume' lets it go on."""
    _add_run(parser)
    add_json_option(parser)


def resume(parser: ArgumentParser) -> None:
    """Go on with a paused, stopped, finished or interrupted run. Its populations carry on.

    --seconds and --guesses count from now. With neither, the run goes on to its limit, or for as long again.
    Other options change its settings, and --seed-formulas hands it formulas to try.
    It resumes on this machine unless --scheduler is given again.
    """
    from srcore.problem.applicable import changeable
    from srcore.problem.fields import names_in
    from srcore.problem.settings import Settings

    from .settings_options import add_settings_options

    parser.usage = "%(prog)s RUN [options]"
    _add_run(parser)
    add_all_option(parser)
    add_json_option(parser)
    fixed = set(names_in(Settings)) - {*changeable(Settings()), "seed_formulas"}
    add_settings_options(parser, unlisted=fixed)


def delete(parser: ArgumentParser) -> None:
    """Delete a run or a saved ensemble for good.

    A live run is stopped first. The ensembles that were made from a run stay.
    """
    parser.add_argument("run", metavar="ID", help="such as brisk-otter or ensemble-3")
    add_json_option(parser)


def predict(parser: ArgumentParser) -> None:
    """Predict each row of a file with one of a run's models.

    Prints CSV: the file's columns as they were written, then 'far_from_training_rows' and
    'outside_training_range', and last 'prediction'. Before it, an ensemble gives 'lowest_member' and
    'highest_member', and a model of classes 'probability'. Several targets give 'prediction_A' and so on.
    """
    from .reading_options import add_reading_options

    parser.usage = "%(prog)s RUN FILE [options]"
    parser.add_argument("run", metavar="RUN", help="the id of a run or a saved ensemble")
    parser.add_argument(
        "file", metavar="FILE", type=Path, help="a table with the columns that the model uses"
    )
    parser.add_argument(
        "--model",
        metavar="ID",
        help="a pick such as accurate, or an id such as m41 or e1 (default: recommended)",
    )
    parser.add_argument(
        "--threshold", metavar="P", type=float, help="for classes: the probability to exceed (default: 0.5)"
    )
    parser.add_argument(
        "--free-run",
        action="store_true",
        help="with lags: feed predictions back all along, not only where the target is blank",
    )
    parser.add_argument(
        "--fit-on",
        metavar="FILE",
        type=Path,
        help="with --per: some rows of new groups, with their targets, to fit their parameters to",
    )
    add_output_options(parser)
    add_reading_options(parser)


def simulate(parser: ArgumentParser) -> None:
    """Simulate the differential equations of a run that was searched with --rates.

    Prints CSV: the time and each state. The start, times and drivers are by default those of the data.
    """
    _add_run(parser)
    add = parser.add_argument
    add(
        "--start",
        metavar="A=1,B=2",
        action="append",
        default=[],
        help="the states at the first time; a driver that is named here stays at its value",
    )
    add("--until", metavar="T", help="the last time, or a date (default: the end of the data)")
    add("--from", dest="begin", metavar="T", help="the first time (default: that of the data)")
    add("--step", metavar="T", type=float, help="the time between two rows of the output")
    add("--series", metavar="LABEL", help="the series to take the rest from (default: the first)")
    add(
        "--model",
        metavar="ID,ID",
        help="a pick, or a model for each state; they are refitted on the trajectory",
    )
    add_output_options(parser)


def score(parser: ArgumentParser) -> None:
    """Score a run's front on the rows of another file, under the run's own error.

    The file needs the target, and the inputs of the recommended model. Rows that cannot be used are named.
    """
    from .reading_options import add_reading_options

    parser.usage = "%(prog)s RUN FILE [options]"
    _add_run(parser)
    parser.add_argument("file", metavar="FILE", type=Path, help="a table with the run's columns")
    add_all_option(parser)
    add_json_option(parser)
    add_reading_options(parser)


def export(parser: ArgumentParser) -> None:
    """Print one of a run's models as text, LaTeX or code, or its front as CSV.

    The code takes the file's raw columns, and makes indicators, dates and derived columns itself.
    """
    from srcore.exports.formats import FORMATS

    parser.add_argument("run", metavar="RUN", help="the id of a run or a saved ensemble")
    parser.add_argument(
        "--model",
        metavar="ID",
        help="a pick such as accurate, or an id such as m41 or e1 (default: recommended)",
    )
    parser.add_argument(
        "--format",
        type=str.lower,
        choices=[*FORMATS, "csv"],
        default="text",
        help="csv is the whole front (default: text)",
    )
    parser.add_argument("--expand", action="store_true", help="write derived columns out in the formula")
    add_output_options(parser)


def report(parser: ArgumentParser) -> None:
    """Write a run's report: one HTML file with its settings, plots, front, pins and a summary of the data."""
    _add_run(parser)
    parser.add_argument(
        "--model", metavar="ID", help="a pick or an id to feature beside the pinned and recommended models"
    )
    parser.add_argument(
        "--with-rows", action="store_true", help="add plots of the fit, which hold values of your rows"
    )
    add_output_options(parser, "RUN-report.html")


def inspect(parser: ArgumentParser) -> None:
    """Show how a file is read, and its columns as they stand in it."""
    from .reading_options import add_reading_options

    parser.add_argument(
        "file", metavar="FILE", type=Path, help="CSV or other text, xlsx, xls, ods or Parquet"
    )
    add_json_option(parser)
    add_reading_options(parser)


def fit(parser: ArgumentParser) -> None:
    """Fit the constants of a typed formula to all rows of a table.

    Names in the formula that are not columns, functions or pi are the constants. They need no starting
    values. The target may be a formula of columns, such as 'log(y)'. By default it is what stands before an =
    in the formula, or else the last column of numbers or two labels that the formula does not use.
    For a target of classes, the formula gives the log-odds.
    """
    from srcore.problem.fields import names_in
    from srcore.problem.objective import ObjectiveSettings
    from srcore.problem.shape_settings import ShapeSettings

    from .reading_options import add_reading_options
    from .recipe_options import add_recipe_options
    from .settings_options import add_settings_options

    parser.usage = "%(prog)s FILE --formula F [options]"
    parser.add_argument("file", metavar="FILE", type=Path, help="the table")
    parser.add_argument("--formula", metavar="F", required=True, help="such as 'a*exp(-b*x) + c'")
    parser.add_argument("--start", metavar="A=1,B=2", default="", help="starting values of any constants")
    parser.add_argument(
        "--shared", metavar="A,B", default="", help="with --per: the constants that all groups have in common"
    )
    add_json_option(parser)
    add_recipe_options(parser, validation=False)
    add_settings_options(
        parser, only=(*names_in(ObjectiveSettings), *names_in(ShapeSettings), "unit", "limit", "per")
    )
    add_reading_options(parser)


def library(parser: ArgumentParser) -> None:
    """Pool the models of several runs: their joint front, variables and metavariables.

    The runs must be on one table and target. The first sets the loss and the complexity.
    """
    parser.add_argument("runs", metavar="RUN", nargs="+", help="the runs' ids, such as brisk-otter")
    for name, help in (("complexity", "complexity"), ("error", "training error")):
        parser.add_argument(
            f"--max-{name}",
            type=float,
            default=math.inf,
            metavar="N",
            help=f"count variables and metavariables in all models up to this {help}",
        )
    add_all_option(parser)
    add_json_option(parser)


def ensemble(parser: ArgumentParser) -> None:
    """Save an ensemble of some runs' models, or list what to measure next.

    An ensemble predicts by the median of accurate models whose errors differ.
    'predict' and 'export' take its id.
    """
    from srcore.diagnostics.ensembles import USUAL_MEMBERS

    parser.add_argument("runs", metavar="RUN", nargs="+", help="runs on one table")
    parser.add_argument(
        "--members", metavar="N", type=int, default=USUAL_MEMBERS, help="how many (default: %(default)s)"
    )
    parser.add_argument("--name", default="", help="what the list calls it (default: the target's name)")
    parser.add_argument(
        "--suggest", metavar="N", type=int, help="save nothing, and print N settings to measure next, as CSV"
    )
    parser.add_argument(
        "--range",
        metavar="NAME=LOW:HIGH",
        action="append",
        default=[],
        help="for --suggest, once for each input; for a category, NAME=A,B (default: as in training)",
    )
    add_json_option(parser)


def ensembles(parser: ArgumentParser) -> None:
    """List the saved ensembles, the newest first. 'predict', 'export' and 'delete' take their ids."""
    add_json_option(parser)


def pack(parser: ArgumentParser) -> None:
    """Write a run to one file, with its data, to take it to another machine."""
    _add_run(parser)
    parser.add_argument(
        "--output", metavar="FILE", type=Path, help="the file to make; by default RUN.paretoscope"
    )
    add_json_option(parser)


def unpack(parser: ArgumentParser) -> None:
    """Add a run from a file that 'pack' or the dashboard's Export made."""
    parser.add_argument("file", metavar="FILE", type=Path, help="such as brisk-otter.paretoscope")
    add_json_option(parser)


def shrink(parser: ArgumentParser) -> None:
    """Shrink a run that has ended to its counts, models, pins and notes.

    Its single guesses, most sampled formulas and its populations go for good.
    It then resumes from its models.
    """
    _add_run(parser)
    add_json_option(parser)


def _add_run(parser: ArgumentParser) -> None:
    parser.add_argument("run", metavar="RUN", help="the run's id, such as brisk-otter")


COMMANDS = {
    each.__name__: each
    for each in (
        serve,
        search,
        runs,
        show,
        symbols,
        stop,
        pause,
        resume,
        delete,
        predict,
        simulate,
        score,
        export,
        report,
        inspect,
        fit,
        library,
        ensemble,
        ensembles,
        pack,
        unpack,
        shrink,
    )
}
