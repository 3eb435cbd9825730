"""One canonical form for each formula."""
