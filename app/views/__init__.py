"""What to show of a run, as plain records and words. The pages, the report and the terminal share them."""
