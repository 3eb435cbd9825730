"""Gradient boosting of small formulas. `sums`, `outline` and `stopping` load no kernel."""
