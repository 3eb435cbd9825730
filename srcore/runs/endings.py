"""The words for each way in which a search ends."""

SENTENCES = {
    "time": "The time is up.",
    "guesses": "All the guesses asked for are made.",
    "exact": "A formula fits exactly, and no simpler one turned up.",
    "exhausted": "The limits leave no more formulas to try.",
    "validation": "More terms no longer lower the error on the validation rows.",
    "noise": "No further term stands out from the noise.",
    "full": "The sum has as many terms as it can hold.",
    "target": "A model has reached the target error.",
    "stall": "The front has stopped improving.",
}
NOTHING_OBEYS = "No formula obeys all the rules yet. Search for longer, or drop one."
