"""The options that say which columns and rows of a file to search on."""

import argparse

from srcore.errors import UserError
from srcore.problem.fields import listed_names
from srcore.problem.losses import Loss
from srcore.problem.ranges import typed_ends
from srcore.tables.recipe import Derived, Recipe, RowRange, Split, Task


def add_recipe_options(parser: argparse.ArgumentParser, validation: bool = True) -> None:
    add = parser.add_argument_group(
        "columns and rows", "In a list, put a name that holds a comma in quotes: '\"a, b\",c'."
    ).add_argument
    add(
        "--target",
        metavar="COLUMN",
        help="what to explain (default: the last column of numbers or two classes)",
    )
    if validation:
        add("--targets", metavar="A,B", help="several things to explain, each from the other columns")
    add(
        "--task",
        choices=list(map(str, Task)),
        help="default: classification for a target of text or of two values, unless --loss is for amounts",
    )
    add("--positive", metavar="LABEL", help="the class whose log-odds to find; of several, against the rest")
    add("--inputs", metavar="A,B", help="what to explain it from (default: all other usable columns)")
    add("--weights", metavar="COLUMN", help="how much each row counts; rows of weight 0 are left out")
    add("--sigma", metavar="COLUMN", help="error bars: the standard deviation of each row's target")
    add("--balance", action="store_true", help="let rows count for more where the inputs are sparse")
    add("--categories", metavar="A,B", default="", help="columns whose numbers are codes, not amounts")
    add(
        "--derive",
        metavar="NAME=FORMULA",
        action="append",
        default=[],
        help="add a column, as in 'ratio=a/b', or with lag(x, 2), diff(x) or cumsum(x); may be repeated",
    )
    for flag, does in (("--keep", "use only"), ("--leave-out", "leave out")):
        add(
            flag,
            metavar="COLUMN=LOW..HIGH",
            action="append",
            default=[],
            help=f"{does} the rows in a range, ends included; either end may be blank; may be repeated",
        )
    add("--time", metavar="COLUMN", help="the rows are series in time, whose ends are held out")
    add("--series", metavar="COLUMN", help="what tells several series apart; '--split groups' holds some out")
    if not validation:
        parser.set_defaults(rates=None, order=None)
        parser.set_defaults(targets=None, lags=0, validation=0, split=Split.RANDOM, group=None, extremes=None)
        return
    add(
        "--lags",
        metavar="N",
        type=int,
        default=0,
        help="offer N earlier values of the target and of each input as inputs, such as x_lag1",
    )
    add("--rates", metavar="A,B", help="find the differential equations of these states; inputs drive them")
    add("--order", type=int, choices=(1, 2), help="2 if those are positions alone (default: from the rows)")
    add(
        "--validation",
        metavar="SHARE",
        type=float,
        help="the share of rows to hold out, 0 for none (default: 0.2, or none for a tiny table)",
    )
    add("--split", choices=list(map(str, Split)), default=Split.RANDOM, help="which rows to hold out")
    add("--group", metavar="COLUMN", help="hold out whole groups of rows that share a value in this column")
    add("--extremes", metavar="COLUMN", help="hold out this column's lowest and highest values")


def recipe_from(options: argparse.Namespace) -> Recipe:
    from srcore.problem.tasks import with_task_of  # help need not wait for it

    targets = listed_names(options.targets or "")
    if options.targets is not None and (not targets or options.target is not None):
        raise UserError("Name either one column with --target, or several with --targets A,B.")
    if options.rates is not None and not listed_names(options.rates):
        raise UserError("Name at least one state with --rates A,B.")
    recipe = Recipe(
        rates=listed_names(options.rates or ""),
        order=options.order,
        targets=targets,
        time=options.time,
        series=options.series,
        lags=options.lags,
        target=options.target,
        inputs=None if options.inputs is None else listed_names(options.inputs),
        weights=options.weights,
        validation=options.validation,
        split=Split(options.split),
        group=options.group,
        extremes=options.extremes,
        categories=listed_names(options.categories),
        derived=tuple(map(_derived, options.derive)),
        ranges=(
            *(_range(text, keep=True) for text in options.keep),
            *(_range(text, keep=False) for text in options.leave_out),
        ),
        task=options.task and Task(options.task),
        positive=options.positive,
        balance=options.balance,
        sigma=options.sigma,
    )
    log_target = getattr(options, "log_target", False)
    loss = getattr(options, "loss", Loss.AUTO)
    return with_task_of(loss, log_target, recipe) if loss != Loss.AUTO or log_target else recipe


def _derived(text: str) -> Derived:
    name, equals, formula = text.partition("=")
    if not equals:
        raise UserError(f"--derive takes a name and a formula, as in 'ratio=a/b', not {text[:60]!r}.")
    return Derived(name.strip(), formula.strip())


def _range(text: str, keep: bool) -> RowRange:
    column, equals, bounds = text.rpartition("=")
    if not (equals and (ends := typed_ends(bounds))):
        raise UserError(f"Write a range as 'speed=0.5..10', 'speed=..10' or 'speed=0.5..', not {text!r}.")
    return RowRange(column.strip(), *ends, keep)
