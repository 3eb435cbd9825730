"""Numbers that help a person judge models."""
