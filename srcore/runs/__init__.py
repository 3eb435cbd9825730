"""The loop of rounds, and how a stored run is made, driven, steered and sent to a cluster."""
