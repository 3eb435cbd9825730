"""Editing a stored model, predicting with it, and gathering it for export."""
