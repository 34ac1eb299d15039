"""The catalogue store."""

from core.catalogue.listing import Listing
from core.catalogue.merging import Change, Clash
from core.catalogue.records import LabelledQuery, Product, Skipped
from core.catalogue.store import TRAINED, Catalogue

__all__ = [
    "TRAINED",
    "Catalogue",
    "Change",
    "Clash",
    "LabelledQuery",
    "Listing",
    "Product",
    "Skipped",
]
