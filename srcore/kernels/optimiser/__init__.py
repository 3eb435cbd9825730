"""Fitting a formula's parameters, and snapping them to literals."""
