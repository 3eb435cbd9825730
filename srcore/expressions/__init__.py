"""Operators, trees, and the ways to read and write them."""
