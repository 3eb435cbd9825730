"""The loop that joins a search to the store."""
