"""A formula's values and derivatives on many rows at once."""
