"""`paretoscope predict`."""

import argparse

from srcore.store.catalog import open_answer
from srcore.workbench.prediction import predict_each
from srcore.workbench.prediction_csv import write_csv

from .output import destination, note
from .reading_options import reading_from


def main(options: argparse.Namespace) -> None:
    run, reading = open_answer(options.run), reading_from(options)
    predictions = predict_each(
        run, options.file, reading, options.model, options.threshold, options.free_run, options.fit_on
    )
    for line in dict.fromkeys(line for each in predictions for line in each.notes):
        note(line)
    with destination(options.output, options.force) as file:
        write_csv(predictions, file)
