"""What to make of a model, in plain words."""
