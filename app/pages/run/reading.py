"""How a panel's callback reads its model, and ends if there is none."""

from dash.exceptions import PreventUpdate

from srcore.errors import UserError

from ...views.subject import Subject, open_subject


def subject(run_id: str, model_id: str | None) -> Subject:
    """Ends the callback if no model is selected yet."""
    if model_id is None:
        raise PreventUpdate
    return open_subject(run_id, model_id)


def leave_as_it_is(error: Exception) -> None:
    """For a panel whose run was deleted or is damaged. The page's head says so."""
    if not isinstance(error, UserError):
        raise error
