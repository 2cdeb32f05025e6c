"""The records of a small office."""
