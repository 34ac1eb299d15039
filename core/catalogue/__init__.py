"""The catalogue store."""

from core.catalogue.listing import Listing
from core.catalogue.records import LabelledQuery, Product, Skipped
from core.catalogue.store import Catalogue

__all__ = ["Catalogue", "LabelledQuery", "Listing", "Product", "Skipped"]
