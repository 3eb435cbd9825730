"""Which models of a front to put forward, and what to say of them."""
