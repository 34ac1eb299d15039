"""Conditions on fields, and reading FIELD=VALUE as the command and the HTTP API take it."""

import operator
import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from core.errors import RackmatchError
from core.fields import OFFER, field_key, is_number, number

COMPARISONS = {"<=": operator.le, ">=": operator.ge, "<": operator.lt, ">": operator.gt}
MAX_CONDITIONS, MAX_CHARACTERS = 1000, 2000
_CONDITION = re.compile(r"([^<>=]*)(<=|>=|[<>=])(.*)", re.DOTALL)


@dataclass(frozen=True)
class OneOf:
    field: str
    values: tuple[str, ...]

    def __str__(self) -> str:
        return f"{self.field}: {', '.join(self.values)}"


@dataclass(frozen=True)
class Bound:
    """`comparison` is one of `COMPARISONS`."""

    field: str
    comparison: str
    limit: float

    def __str__(self) -> str:
        return f"{self.field} {self.comparison} {self.limit:,.10g}"

    def holds(self, numbers: Any) -> Any:
        return COMPARISONS[self.comparison](numbers, self.limit)


Condition = OneOf | Bound
Where = Mapping[str, str | Collection[str]] | str | Collection[str | Condition]
"""The value or values that pass for each field, or conditions such as "size=M" and "price<50"."""


def conditions(where: Where | None) -> tuple[Condition, ...]:
    """A form's blank entries are left out."""
    if isinstance(where, Mapping):
        return tuple(
            OneOf(name, tuple(map(str, [each] if isinstance(each, str | int | float) else each)))
            for name, each in where.items()
        )
    listed = [where] if isinstance(where, str) else where or ()
    if len(listed) > MAX_CONDITIONS:
        raise RackmatchError(f"There are over {MAX_CONDITIONS:,} conditions. Give fewer.")
    return tuple(c if isinstance(c, Condition) else _parsed(str(c)) for c in listed if c)


def _parsed(text: str) -> Condition:
    if len(text) > MAX_CHARACTERS:
        raise RackmatchError(f'"{text[:100]}…" is over {MAX_CHARACTERS:,} characters long.')
    if not (found := _CONDITION.fullmatch(text)) or not found[1].strip():
        raise RackmatchError(
            f'"{text[:100]}" is not FIELD=VALUE, or a comparison such as price<50 or stock>0.'
        )
    field, comparison, value = found[1].strip(), found[2], found[3].strip()
    if comparison == "=":
        if field_key(field) in OFFER and value.startswith(("<", ">", "=")):
            raise RackmatchError(f'"{text[:100]}" is not a comparison. Use =, <, <=, > or >=.')
        return OneOf(field, (value,))
    if not is_number(value) or (limit := number(value)) is None:
        raise RackmatchError(f'"{text[:100]}" needs a number after {comparison}.')
    return Bound(field, comparison, limit)


def parse_pairs(texts: Iterable[str], form: str = "FIELD=VALUE") -> list[tuple[str, str]]:
    """`form` is what the error asks for. A form's blank entries are left out."""
    pairs = []
    for text in filter(None, texts):
        name, equals, value = text.partition("=")
        if not (name.strip() and equals):
            raise RackmatchError(f'"{text[:100]}" is not {form}.')
        pairs.append((name.strip(), value))
    return pairs


def parse_groups(texts: Iterable[str], form: str) -> dict[str, list[str]]:
    """The values given for each name."""
    values: dict[str, list[str]] = {}
    for name, value in parse_pairs(texts, form):
        values.setdefault(name, []).append(value)
    return values
