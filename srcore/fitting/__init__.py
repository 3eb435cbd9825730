"""Fitting the constants of one formula, in plain Python, and saying how well the data pin them down."""
