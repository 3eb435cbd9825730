"""A model in other languages, usable by someone who has only the export and the raw columns."""
