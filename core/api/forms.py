"""Reading the fields that several requests share."""

from collections.abc import Sequence

from fastapi import UploadFile

from core.errors import RackmatchError
from core.photos.photo import Photo


def photo_in(upload: UploadFile) -> Photo:
    return Photo(upload.file.read(), (upload.filename or "The photo")[:100])


def pairs_in(values: Sequence[str]) -> list[tuple[str, str]]:
    """Each FIELD=VALUE as a pair. A form's blank entries are left out."""
    pairs = [value.partition("=") for value in values if value]
    if malformed := ["".join(parts) for parts in pairs if not (parts[0].strip() and parts[1])]:
        raise RackmatchError(f'"{malformed[0][:100]}" is not FIELD=VALUE.')
    return [(field.strip(), value) for field, _, value in pairs]
