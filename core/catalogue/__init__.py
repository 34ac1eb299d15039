"""The catalogue store, and readers of the files that shops bring."""
