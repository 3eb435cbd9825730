"""Writing a file that the user names, whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from srcore.errors import UserError


@contextmanager
def whole_file(path: Path, if_exists: str | None = None) -> Iterator[BinaryIO]:
    """The file takes its name when the block ends well. Until then it is a draft, `*.part`, beside it.

    An existing file is replaced, unless `if_exists` gives the message with which to refuse.
    """

    def refuse_existing() -> None:
        if if_exists and os.path.lexists(path):
            raise UserError(if_exists)

    try:
        if path.is_fifo() or path.is_char_device():  # such as /dev/stdout, which holds nothing to lose
            with path.open("wb") as file:
                yield file
            return
        refuse_existing()
        final = Path(os.path.realpath(path))
        draft = final.with_name(f"{final.name[:40]}.{secrets.token_hex(4)}.part")
        file = draft.open("xb")
        try:
            with file:
                if final.exists():
                    final.open("ab").close()  # renaming alone would replace what is read-only
                    shutil.copymode(final, draft)
                yield file
                file.flush()
                os.fsync(file.fileno())
            refuse_existing()
            draft.replace(final)
        finally:
            draft.unlink(missing_ok=True)
    except BrokenPipeError:
        raise
    except OSError as problem:
        raise UserError(f"Cannot write {path}: {problem.strerror or problem}.") from problem
