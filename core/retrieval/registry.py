"""The methods by name."""

from collections.abc import Mapping, Sequence
from dataclasses import fields
from typing import Any

from core.errors import RackmatchError
from core.retrieval.bow import BagOfWords
from core.retrieval.forest import ForestAverage, ForestVote
from core.retrieval.fully_connected import FullyConnectedAverage, FullyConnectedVote
from core.retrieval.kdrp import KeypointDensityVote
from core.retrieval.knnmaj import NearestWindowVote
from core.retrieval.match import Match
from core.retrieval.memvec import MemoryVectors
from core.retrieval.method import Method
from core.retrieval.parts import Parts
from core.retrieval.pooled import Pooled
from core.retrieval.takeall import TakeAll
from core.retrieval.texture import Texture

# In the order that a comparison runs them: the quickest to show a result come first.
_METHODS: tuple[type[Method], ...] = (
    Match,
    Pooled,
    BagOfWords,
    TakeAll,
    NearestWindowVote,
    MemoryVectors,
    FullyConnectedVote,
    FullyConnectedAverage,
    ForestVote,
    ForestAverage,
    Texture,
    Parts,
    KeypointDensityVote,
)
METHODS = {method.name: method for method in _METHODS}
DEFAULT_METHOD = "match"
PRESETS = ("tuned", "paper")


def make_method(name: str, settings: Mapping[str, Any] | None = None) -> Method:
    return make_methods([name], settings)[0]


def make_methods(names: Sequence[str], settings: Mapping[str, Any] | None = None) -> list[Method]:
    """Unfitted methods. Each takes the `preset`, then those of the other settings that it has."""
    if unknown := [name for name in names if name.lower() not in METHODS]:
        raise RackmatchError(f'No method "{unknown[0]}". The methods: {", ".join(METHODS)}.')
    settings = dict(settings or {})
    if (preset := settings.pop("preset", PRESETS[0])) not in PRESETS:
        raise RackmatchError(f'No preset "{preset}". The presets: {", ".join(PRESETS)}.')
    keys = {METHODS[n.lower()]: [field.name for field in fields(METHODS[n.lower()])] for n in names}
    known = dict.fromkeys(["preset", *(key for own in keys.values() for key in own)])
    if unknown := [key for key in settings if key not in known]:
        raise RackmatchError(
            f'There is no setting "{unknown[0]}" for {" or ".join(names)}. '
            f"The settings: {', '.join(known)}."
        )
    return [
        kind(
            **{
                **(kind.paper if preset == "paper" else {}),
                **{k: settings[k] for k in own if k in settings},
            }
        )
        for kind, own in keys.items()
    ]
