"""Symbolic regression by ParetoGP: everything but the screens."""
