"""Reading FIELD=VALUE, as the command and the HTTP API take it."""

from collections.abc import Collection, Iterable, Mapping

from core.errors import RackmatchError

Where = Mapping[str, str | Collection[str]]
"""For each field, the value or the values that pass."""


def parse_pairs(texts: Iterable[str], form: str = "FIELD=VALUE") -> list[tuple[str, str]]:
    """`form` is what the error asks for. A form's blank entries are left out."""
    pairs = []
    for text in filter(None, texts):
        name, equals, value = text.partition("=")
        if not (name.strip() and equals):
            raise RackmatchError(f'"{text[:100]}" is not {form}.')
        pairs.append((name.strip(), value))
    return pairs


def parse_filters(texts: Iterable[str], form: str = "FIELD=VALUE") -> dict[str, list[str]]:
    """The values given for each field, which are alternatives."""
    values: dict[str, list[str]] = {}
    for name, value in parse_pairs(texts, form):
        values.setdefault(name, []).append(value)
    return values
