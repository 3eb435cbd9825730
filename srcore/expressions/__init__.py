"""Trees of operators, literals and parameters: parsing, printing, algebra and derivatives."""
