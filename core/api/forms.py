"""Reading the fields that several requests share."""

from collections.abc import Sequence
from typing import Any

from fastapi import UploadFile

from core.errors import RackmatchError
from core.photos.photo import Photo

# Without a stated default, the docs page fills a list with the word "string".
EMPTY: dict[str, Any] = {"default": []}


def repeated(field: str) -> dict[str, Any]:
    """What tells the docs page to send each of a list's values apart, and not joined by commas."""
    encoding = {field: {"style": "form", "explode": True}}
    return {"requestBody": {"content": {"multipart/form-data": {"encoding": encoding}}}}


def photo_in(upload: UploadFile) -> Photo:
    return Photo(upload.file.read(), (upload.filename or "The photo")[:100])


def pairs_in(values: Sequence[str]) -> list[tuple[str, str]]:
    """Each FIELD=VALUE as a pair. A form's blank entries are left out."""
    pairs = [value.partition("=") for value in values if value]
    if malformed := ["".join(parts) for parts in pairs if not (parts[0].strip() and parts[1])]:
        raise RackmatchError(f'"{malformed[0][:100]}" is not FIELD=VALUE.')
    return [(field.strip(), value) for field, _, value in pairs]
