"""Reading the fields that several requests share."""

from collections.abc import Callable
from typing import Any

from fastapi import UploadFile

from core.photos import Photo


def listed(kind: Callable[..., Any], description: str) -> Any:
    """A repeatable `Form` or `File`. With no stated default, the docs page fills in "string"."""
    return kind(default_factory=list, json_schema_extra={"default": []}, description=description)


def repeated(field: str) -> dict[str, Any]:
    """What tells the docs page to send each of a list's values apart, and not joined by commas."""
    encoding = {field: {"style": "form", "explode": True}}
    return {"requestBody": {"content": {"multipart/form-data": {"encoding": encoding}}}}


def photo_in(upload: UploadFile) -> Photo:
    return Photo(upload.file.read(), (upload.filename or "The photo")[:100])
