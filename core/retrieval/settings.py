"""Declaring a method's settings, and reading them as people type them."""

from dataclasses import Field, field
from typing import Any, TypeVar

from core.errors import RackmatchError

T = TypeVar("T")

TRUTHS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
MOST_LISTED = 4


def setting(default: T, *allowed: Any) -> T:
    """`allowed` is the choices for text, or the least and the greatest for numbers."""
    return field(default=default, metadata={"allowed": allowed})


def read_setting(declared: Field[Any], value: Any) -> Any:
    """The value in the type of the setting's default, checked against what is allowed."""
    default, allowed = declared.default, declared.metadata["allowed"]
    text = str(value).strip().lower()
    read: Any
    if isinstance(default, bool):
        wanted, read = "true or false", TRUTHS.get(text)
    elif isinstance(default, str):
        wanted, read = " or ".join(allowed), text if text in allowed else None
    elif isinstance(default, tuple):
        wanted = f"up to {MOST_LISTED} numbers from {allowed[0]} to {allowed[1]}"
        numbers = tuple(_number(part, float, *allowed) for part in text.strip("()[],").split(","))
        read = numbers if None not in numbers and len(numbers) <= MOST_LISTED else None
    else:
        kind = int if isinstance(default, int) else float
        wanted = f"a {'whole ' * (kind is int)}number from {allowed[0]} to {allowed[1]}"
        read = _number(text, kind, *allowed)
    if read is None:
        raise RackmatchError(f'The setting "{declared.name}" takes {wanted}, not "{value}".')
    return read


def _number(text: str, kind: type, least: float, greatest: float) -> float | None:
    try:
        number = kind(text)
    except ValueError:
        return None
    return number if least <= number <= greatest else None
