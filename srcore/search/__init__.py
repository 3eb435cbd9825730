"""Settings, islands and the front: a search, one round at a time."""
