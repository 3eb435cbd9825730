"""Several runs on one table: pooling their models, races, ensembles, and what keeps turning up."""
