"""Differential equations from series in time: smoothing, shooting, choosing and simulating."""
