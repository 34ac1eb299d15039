"""Showing why a product matched."""
