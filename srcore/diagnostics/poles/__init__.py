"""Where a formula is undefined or unbounded."""

from srcore.diagnostics.poles.among_data import has_pole_among_data

__all__ = ["has_pole_among_data"]
