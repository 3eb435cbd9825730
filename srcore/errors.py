"""The one error type that reaches users as a message."""


class UserError(Exception):
    """Something the user can mend. The message says what is wrong, where, and what to do."""
