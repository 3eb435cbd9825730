"""From a user's file to the numbers that a search fits."""
