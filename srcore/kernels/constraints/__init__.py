"""Whether a formula keeps within the limits, and holds over a domain."""
