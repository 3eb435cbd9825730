"""Fitting one formula's parameters with SciPy, and saying how well the data pin them down."""
