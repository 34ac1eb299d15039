"""What the retrieval methods see of a photo."""

from core.features.appearance import PRODUCT, QUERY, AppearanceFeatures
from core.features.extraction import Extractor, F, Region

__all__ = ["PRODUCT", "QUERY", "AppearanceFeatures", "Extractor", "F", "Region"]
