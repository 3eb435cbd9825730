"""The ids on the page that starts a search. `assets/new/upload.js` knows those of the first group too."""

from typing import Any

PAGE = "new-page"
SOURCE = "source"
"""A store: the `key` of an upload, or None for the file that `serve` was given, and a `name` to show."""
CHOOSE_FILE = "choose-file"
UPLOAD_PROGRESS = "upload-progress"
READ_ERROR = "read-error"
START = "start"

OPENED = "opened"
"""A store: the source and the reading of the table on show, or None."""
FILE_NAME = "file-name"
SHAPE = "table-shape"
PREVIEW = "preview"
READ_NOTES = "read-notes"

TARGET = "target"
INPUTS = "inputs"
WEIGHTS = "weights"
SIGMA = "sigma"
CATEGORIES = "categories"
VALIDATION = "validation"
SPLIT = "split"
GROUP = "group"
DERIVED = "derived"
ADD_DERIVED = "add-derived"
RANGES = "ranges"
ADD_RANGE = "add-range"
OFFERED = "offered"
"""A store: the file's `columns`, and the `inputs` that the defaults ticked, when the form was last filled."""

CARDS = "input-cards"
CARDS_RECIPE = "cards-recipe"
"""A store: the recipe without its inputs, so that ticking one does not draw the cards again."""
CARDS_PAGE = "cards-page"
FIND_COLUMN = "find-column"
ALL_INPUTS = "all-inputs"
NO_INPUTS = "no-inputs"

REPLICATES = "replicates"
RIVALS = "rivals"

SUMMARY = "summary"
NOTES = "notes"
ERROR = "start-error"


def reading(name: str) -> str:
    return f"reading-{name}"


def setting(name: str) -> str:
    return f"setting-{name}"


def place(name: str) -> str:
    """What holds a setting that belongs to one loss or strategy."""
    return f"place-of-{name}"


def part(name: str, index: Any) -> dict[str, Any]:
    """One of many: an example's button, or a field in a row that the user added."""
    return {"part": name, "index": index}
