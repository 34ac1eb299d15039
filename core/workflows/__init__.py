"""Whole jobs, as the library, the command and the pages offer them."""
