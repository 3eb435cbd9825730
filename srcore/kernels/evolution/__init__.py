"""Selection, variation, the trial of a guess, and the main loops."""
