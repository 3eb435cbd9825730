"""The ids that Dash knows on a run's page."""

STEERED = "run-steered"
"""Writing anything new to it has the page look at the run at once, even at one that had ended."""
ADD_TIME, CHANGE, RESUME = "add-time", "change", "resume"
"""The buttons that open the steering dialog."""
