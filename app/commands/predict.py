"""Predict each row of a file with one of a run's models.

Prints CSV: the file's columns as they were written, then 'far_from_training_rows' and
'outside_training_range', and last 'prediction'. Before it, an ensemble gives 'lowest_member' and
'highest_member', and a model of classes 'probability'. Several targets give 'prediction_A' and so on.
"""

import argparse
from pathlib import Path

from srcore.store.catalog import open_answer
from srcore.workbench.prediction import predict_each
from srcore.workbench.prediction_csv import write_csv

from .output import add_output_options, destination, note
from .reading_options import add_reading_options, reading_from


def add_options(parser: argparse.ArgumentParser) -> None:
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


def main(options: argparse.Namespace) -> None:
    run, reading = open_answer(options.run), reading_from(options)
    predictions = predict_each(
        run, options.file, reading, options.model, options.threshold, options.free_run, options.fit_on
    )
    for line in dict.fromkeys(line for each in predictions for line in each.notes):
        note(line)
    with destination(options.output, options.force) as file:
        write_csv(predictions, file)
