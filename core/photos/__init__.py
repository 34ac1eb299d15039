"""Reading photos, and the regions of them that a search looks at."""

from core.photos.box import Box
from core.photos.photo import BoxLike, Photo, PhotoLike, Pixels, data_url, read_photo, to_jpeg

__all__ = ["Box", "BoxLike", "Photo", "PhotoLike", "Pixels", "data_url", "read_photo", "to_jpeg"]
