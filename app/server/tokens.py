"""The secret that opens the dashboard. It outlasts the server, so that bookmarks do too."""

import os
import secrets
import tempfile
from pathlib import Path

from srcore.errors import UserError
from srcore.store.home import home


def users_token() -> str:
    path = home() / "token"  # first, so that a home which is refused stops the server either way
    if chosen := os.environ.get("PARETOSCOPE_TOKEN"):
        return chosen
    try:
        return (_is_private(path) and path.read_text("ascii", "ignore").strip()) or _renew(path)
    except OSError as problem:
        raise UserError(
            f"Cannot keep the dashboard's token in {path}: {problem.strerror}. "
            "Set PARETOSCOPE_HOME to use another folder, or PARETOSCOPE_TOKEN to choose a token."
        ) from problem


def _is_private(path: Path) -> bool:
    """On Windows the mode says nothing, and a file takes the rights of the user's profile."""
    if not path.exists():
        return False
    found = path.stat()
    return os.name != "posix" or (found.st_uid == os.geteuid() and not found.st_mode & 0o077)


def _renew(path: Path) -> str:
    token = secrets.token_urlsafe(32)
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".token-", dir=path.parent) as scratch:
        draft = Path(scratch, path.name)
        draft.touch(mode=0o600)
        draft.write_text(token, "ascii")
        draft.replace(path)
    return token
