"""Limits on formulas that the kernels and the pages share."""

MAX_COMPLEXITY = 4095
MAX_GROUPS = 2000
MAX_OWN = 6
"""The most parameters that a search gives each group."""
MAX_PARTS = 24
"""A form's holes and named parameters."""
MAX_ARGUMENTS = 100
MAX_REQUIRED = 16
