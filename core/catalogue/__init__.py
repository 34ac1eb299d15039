"""The catalogue store."""
