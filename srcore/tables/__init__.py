"""From a user's file to columns of numbers: reading, derived columns, encoding and the split."""
