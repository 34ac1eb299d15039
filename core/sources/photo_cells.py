"""The photos that one cell names."""

import re

from core.sources.folders import is_photo_name

URL = re.compile(r"\s*(?:(?:https?|gs):)?//", re.IGNORECASE)
_ESCAPED_COMMA = "\\,"


def split_photos(cell: str) -> list[str]:
    """File names and URLs may hold commas, so a list splits only where one evidently ends."""
    first, *rest = re.split(r"((?<!\\),|[;|\n]|\s(?=https?://))", cell)
    photos = [first]
    for separator, piece in zip(rest[::2], rest[1::2], strict=True):
        if is_photo_name(photos[-1].strip()) or URL.match(piece) or not piece.strip():
            photos.append(piece)
        else:
            photos[-1] += separator + piece
    stripped = (photo.strip(" \t\n,;|").replace(_ESCAPED_COMMA, ",") for photo in photos)
    return list(filter(None, stripped))
