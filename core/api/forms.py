"""Reading the fields that several requests share."""

from collections.abc import Callable
from typing import Any

from fastapi import UploadFile

from core.photos import Photo

MAX_RESULTS, MAX_OFFSET = 1000, 10_000
WHERE = "size=M, price<50, stock>0. Repeats of one FIELD= are alternatives; all else must hold."
FACET = "A field whose values are counted over the products that pass."


def listed(kind: Callable[..., Any], description: str) -> Any:
    """A repeatable `Form` or `File`. With no stated default, the docs page fills in "string"."""
    return kind(default_factory=list, json_schema_extra={"default": []}, description=description)


def repeated(*fields: str) -> dict[str, Any]:
    """What tells the docs page to send each of a list's values apart, and not joined by commas."""
    encoding = {field: {"style": "form", "explode": True} for field in fields}
    return {"requestBody": {"content": {"multipart/form-data": {"encoding": encoding}}}}


def photo_in(upload: UploadFile) -> Photo:
    return Photo(upload.file.read(), (upload.filename or "The photo")[:100])
