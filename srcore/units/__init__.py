"""Units of measurement: of columns, of the numbers in a formula, and the dimensionless groups."""
