"""Typed values as named arrays, which is the only form in which they are stored."""

from dataclasses import fields, is_dataclass
from itertools import count, takewhile
from types import UnionType
from typing import Any, get_args, get_origin

import numpy as np

Arrays = dict[str, np.ndarray]


def flatten(value: Any, name: str = "") -> Arrays:
    """Takes a number, a text, an array, a list of arrays, or a dataclass or dict of those.

    Nested names are joined by dots, and the items of a list are numbered: "weights.kernel0".
    """
    if isinstance(value, list):
        return flatten({f"{name}{i}": array for i, array in enumerate(value)})
    if is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in fields(value)}
    if isinstance(value, str):
        value = np.frombuffer(value.encode(), np.uint8)
    if not isinstance(value, dict):
        return {} if value is None else {name: np.asarray(value, order="C")}
    members = (flatten(member, _joined(name, key)) for key, member in value.items())
    return {key: array for member in members for key, array in member.items()}


def restore(kind: Any, arrays: Arrays, name: str = "") -> Any:
    """The value that `flatten` was given. Raises KeyError if the arrays are of another kind."""
    origin, prefix = get_origin(kind) or kind, _joined(name, "")
    if origin is UnionType:  # X | None
        is_present = name in arrays or any(key.startswith(prefix) for key in arrays)
        return restore(get_args(kind)[0], arrays, name) if is_present else None
    if origin is list:
        return [arrays[f"{name}{i}"] for i in takewhile(lambda i: f"{name}{i}" in arrays, count())]
    if origin is dict:
        return {key.removeprefix(prefix): arrays[key] for key in arrays if key.startswith(prefix)}
    if origin is str:
        return arrays[name].tobytes().decode()
    if not hasattr(origin, "__dataclass_fields__"):
        return arrays[name] if origin is np.ndarray else origin(arrays[name])
    generics = dict(zip(getattr(origin, "__parameters__", ()), get_args(kind), strict=True))
    members = {f.name: generics.get(f.type, f.type) for f in fields(origin)}
    return origin(**{key: restore(members[key], arrays, prefix + key) for key in members})


def _joined(outer: str, inner: str) -> str:
    return f"{outer}.{inner}" if outer else inner
