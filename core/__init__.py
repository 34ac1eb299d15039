"""Rackmatch: find the exact product that a person is wearing."""

import lazy_loader

# The names in __init__.pyi are imported on first use, so a search does not wait for scikit-learn.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
