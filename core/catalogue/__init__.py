"""The catalogue store."""

from core.catalogue.listing import Listing
from core.catalogue.records import LabelledQuery, Product, Skipped
from core.catalogue.store import TRAINED, Catalogue, Change

__all__ = ["TRAINED", "Catalogue", "Change", "LabelledQuery", "Listing", "Product", "Skipped"]
