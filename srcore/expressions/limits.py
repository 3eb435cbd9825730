"""Limits on formulas that the kernels and the pages share."""

MAX_COMPLEXITY = 4095
