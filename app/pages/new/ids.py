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
CHOICES = "column-choices"
"""A store with the fields of `Choices`."""
VALIDATION = "validation"
SPLIT = "split"
EXTREMES = "extremes"
LAGS = "lags"
ORDER = "order"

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
