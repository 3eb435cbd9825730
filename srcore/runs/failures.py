"""What to tell the user when a search ends on an error."""

import errno
import sqlite3

from srcore.errors import UserError
from srcore.store.state import Status

_FULL_DISK = "The disk is full. All that was stored before is kept. Make room, and resume the run."
# A quota or a limit on the size of files reaches SQLite as a failure to write.
_SQLITE_FULL = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_WRITE, sqlite3.SQLITE_IOERR_SHMSIZE)


class Interrupted(UserError):
    """Something outside the run was lost."""


def explained(problem: Exception) -> tuple[Status, str, bool]:
    """The run's status and message, and whether the cause is one that the user can mend."""
    if _is_full_disk(problem):
        return Status.FAILED, _FULL_DISK, True
    if isinstance(problem, UserError):
        return Status.INTERRUPTED if isinstance(problem, Interrupted) else Status.FAILED, str(problem), True
    if isinstance(problem, MemoryError):
        return Status.FAILED, "The search ran out of memory. Try fewer rows, inputs or workers.", True
    return Status.FAILED, f"The search hit a fault in paretoscope: {type(problem).__name__}: {problem}", False


def _is_full_disk(problem: BaseException | None) -> bool:
    """SQLite rolls back by itself on a full disk, so the error in front may be that of a second rollback."""
    if problem is None:
        return False
    if isinstance(problem, OSError) and problem.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return True
    return getattr(problem, "sqlite_errorcode", None) in _SQLITE_FULL or _is_full_disk(problem.__context__)
