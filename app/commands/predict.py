"""Predict each row of a file with one of a run's models.

Prints CSV: the file's columns as they were read, then 'outside_training_range', and last 'prediction'.
Before it, an ensemble gives 'lowest_member' and 'highest_member', and a model of classes 'probability'.
"""

import argparse
import io
import sys
from pathlib import Path

from srcore.runs.prediction import predict
from srcore.runs.prediction_csv import omissions, write_csv
from srcore.store.catalog import open_run

from .output import note, print_file
from .reading_options import add_reading_options, reading_from


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s RUN FILE [options]"
    parser.add_argument("run", metavar="RUN", help="the run's id, such as brisk-otter")
    parser.add_argument(
        "file", metavar="FILE", type=Path, help="a table with the columns that the model uses"
    )
    parser.add_argument(
        "--model", metavar="ID", help="such as m41, g7-12 or e1 (default: the recommended one)"
    )
    parser.add_argument(
        "--threshold", metavar="P", type=float, help="for classes: the probability to exceed (default: 0.5)"
    )
    add_reading_options(parser)


def main(options: argparse.Namespace) -> None:
    prediction = predict(
        open_run(options.run), options.file, reading_from(options), options.model, options.threshold
    )
    for line in (*prediction.notes, *omissions(prediction)):
        note(line)
    if sys.stdout.isatty():
        write_csv(prediction, text := io.BytesIO())
        print_file(text.getvalue())
    else:
        write_csv(prediction, sys.stdout.buffer)
