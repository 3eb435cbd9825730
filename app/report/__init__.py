"""The report: one HTML file about a run, to send to a colleague."""
