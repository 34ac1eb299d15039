"""The methods by name."""

from collections.abc import Mapping
from typing import Any

from core.errors import RackmatchError
from core.retrieval.match import Match
from core.retrieval.method import Method
from core.retrieval.pooled import Pooled

DEFAULT_METHOD = "match"
METHODS: dict[str, type[Method]] = {method.name: method for method in (Match, Pooled)}


def make_method(name: str, settings: Mapping[str, Any] | None = None) -> Method:
    """An unfitted method. Settings may be text, as typed on a command line."""
    if name not in METHODS:
        raise RackmatchError(f'No method "{name}". The methods: {", ".join(METHODS)}.')
    return METHODS[name](**{k: int(v) for k, v in (settings or {}).items()})
