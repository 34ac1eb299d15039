"""Checking settings and manifests against their types.

Pydantic is imported on first use, so that a search with the default settings does not wait for it.
"""

from dataclasses import fields
from functools import cache
from typing import Any, TypeVar

import numpy as np

from core.errors import RackmatchError

T = TypeVar("T")

_NOUNS = {"integer": "a whole number", "number": "a number", "boolean": "true or false"}


def setting(name: str, value: object, kind: Any, *, strict: bool = False) -> Any:
    """The value in the annotated type `kind`. Unless `strict`, it may be given as text."""
    try:
        return _adapter(kind).validate_python(value, strict=strict)
    except ValueError:
        wanted = _described(_adapter(kind).json_schema())
        raise RackmatchError(f"The setting {name}={value!r} is not valid. Use {wanted}.") from None


def check_settings(settings: Any) -> None:
    """Holds each field of a dataclass to its annotated type."""
    for field in fields(settings):
        value = getattr(settings, field.name)
        value = value.item() if isinstance(value, np.generic) else value
        setting(field.name, value, field.type, strict=field.type is not bool)


def manifest(kind: type[T], data: object) -> T:
    """Parsed JSON as the dataclass `kind`. The ValueError names the first place that is wrong."""
    from pydantic import ValidationError

    try:
        return _adapter(kind).validate_python(data)  # type: ignore[arg-type]
    except ValidationError as error:
        fault = error.errors()[0]
        raise ValueError(f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}") from None


@cache
def _adapter(kind: Any) -> Any:
    from pydantic import TypeAdapter

    return TypeAdapter(kind)


def _described(schema: dict[str, Any]) -> str:
    if "enum" in schema:
        return f"one of: {', '.join(schema['enum'])}"
    if "items" in schema:
        return f"a list of up to {schema['maxItems']}, each {_described(schema['items'])}"
    limits = f" from {schema['minimum']:,} to {schema['maximum']:,}" if "minimum" in schema else ""
    return _NOUNS[schema["type"]] + limits
