"""What is to be found: the rows, the objective, the domain, the settings, and a model with its scores."""
