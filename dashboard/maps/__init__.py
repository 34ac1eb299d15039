"""The pieces of the two map pages."""
