"""JSON as the commands print it."""

import json
from typing import Any


def json_text(document: Any) -> str:
    """A number that is not finite is written as null."""
    return json.dumps(json.loads(json.dumps(document), parse_constant=lambda _: None), indent=2)
