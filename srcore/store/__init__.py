"""What a run keeps: its data, its models and the stream of guesses."""
