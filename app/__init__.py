"""The paretoscope dashboard and command line."""
