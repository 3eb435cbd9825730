"""The models of several runs on one table, and what keeps turning up in them."""
