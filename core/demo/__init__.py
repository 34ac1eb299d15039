"""A seeded, synthetic shop, so that the first run needs no data."""
