"""The methods by name."""

from collections.abc import Mapping, Sequence
from dataclasses import fields
from typing import Any

from core import validation
from core.errors import RackmatchError, one_of
from core.methods.match import Match
from core.methods.method import Method
from core.methods.paper.bow import BagOfWords
from core.methods.paper.forest import ForestAverage, ForestVote
from core.methods.paper.fully_connected import FullyConnectedAverage, FullyConnectedVote
from core.methods.paper.kdrp import KeypointDensityVote
from core.methods.paper.knnmaj import NearestWindowVote
from core.methods.paper.memvec import MemoryVectors
from core.methods.paper.parts import PartMatching
from core.methods.paper.takeall import TakeAll
from core.methods.paper.texture import Texture
from core.methods.pooled import Pooled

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
    PartMatching,
    KeypointDensityVote,
)
METHODS = {method.name: method for method in _METHODS}
DEFAULT_METHOD = "match"
PRESETS = ("tuned", "paper")


def make_method(name: str, settings: Mapping[str, Any] | None = None) -> Method:
    return make_methods([name], settings)[0]


def make_methods(names: Sequence[str], settings: Mapping[str, Any] | None = None) -> list[Method]:
    """Unfitted methods. Each takes the `preset`, then those of the other settings that it has."""
    kinds = dict.fromkeys(METHODS[one_of(name.lower(), METHODS, "method")] for name in names)
    settings = dict(settings or {})
    preset = one_of(settings.pop("preset", PRESETS[0]), PRESETS, "preset")
    known = dict.fromkeys(["preset", *(field.name for kind in kinds for field in fields(kind))])
    if unknown := [key for key in settings if key not in known]:
        raise RackmatchError(
            f'There is no setting "{unknown[0]}" for {" or ".join(names)}. '
            f"The settings: {', '.join(known)}."
        )
    return [
        kind(**{**(kind.paper if preset == "paper" else {}), **_own_settings(kind, settings)})
        for kind in kinds
    ]


def _own_settings(kind: type[Method], settings: Mapping[str, Any]) -> dict[str, Any]:
    """As people type them: in any case, and a list with commas."""
    own = {}
    for field in fields(kind):
        if field.name in settings:
            text = str(settings[field.name]).strip().lower()
            value = text.strip("()[],").split(",") if isinstance(field.default, tuple) else text
            own[field.name] = validation.setting(field.name, value, field.type)
    return own
