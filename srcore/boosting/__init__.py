"""Gradient boosting of small formulas. Only `search` and `candidates` load the kernels."""
