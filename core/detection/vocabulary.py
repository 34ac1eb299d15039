"""What is looked for in a photo: the parser's kinds, and words as directions among patches."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property, reduce
from operator import or_

import numpy as np
from safetensors import safe_open
from safetensors.numpy import load_file

from core.arrays import Arrays
from core.errors import RackmatchError
from core.features import words as text
from core.kinds import KINDS, OTHER, Kinds, kinds_in
from core.networks.backbone import BACKBONE
from core.vectors import unit

APPAREL = ", ".join(KINDS)
JEWELLERY = ("necklace", "earring", "bracelet", "bangle", "pendant", "ring", "watch")
CLOTH = ("shirt", "blouse", "sweater", "jacket", "dress", "trousers", "skirt", "shoes", "handbag")
BODY = ("face", "hair", "arm", "hand")
SCENERY = (
    *("wall", "sky", "plant", "floor", "building", "water", "furniture", "rock", "window"),
    *("grass", "car", "flower", "background", "text"),
)
MAX_WORDS = 60
BACKDROP = "[plain backdrop]"


@dataclass(frozen=True)
class FinderVocabulary:
    """Kinds of thing to find. Each is a tuple of words, and the first is its name."""

    kinds: tuple[tuple[str, ...], ...]

    @classmethod
    def parse(cls, typed: str) -> "FinderVocabulary":
        """Commas separate the kinds, and slashes separate the synonyms of one kind."""
        kinds = [
            tuple(filter(None, (text.checked(word).lower() for word in kind.split("/"))))
            for kind in typed.replace("\n", ",").replace(";", ",").split(",")
        ]
        if not 0 < (count := sum(map(len, kinds))) <= MAX_WORDS:
            raise RackmatchError(
                f"The finder takes 1 to {MAX_WORDS} words, not {count}. "
                'Give them as "sofa/couch, chair, lamp".'
            )
        return cls(tuple(dict.fromkeys(filter(None, kinds))))

    def __str__(self) -> str:
        return ", ".join("/".join(kind) for kind in self.kinds)

    @cached_property
    def parsed(self) -> Kinds:
        """The kinds that the parser finds."""
        return reduce(or_, map(_parsers_kinds, self.kinds))

    @cached_property
    def own(self) -> "FinderVocabulary | None":
        """The rest, for the word finder."""
        kinds = tuple(kind for kind in self.kinds if not _parsers_kinds(kind))
        return FinderVocabulary(kinds) if kinds else None

    def prepare(self) -> None:
        """Does ahead what the first use of new words would have to."""
        _ = self.own and self.own._probes

    def scores(self, patches: np.ndarray) -> tuple[list[np.ndarray], np.ndarray, np.ndarray]:
        """(n_patches, n_words) scores in standard deviations: by kind, for body and for scenery."""
        ends = np.cumsum([len(group) for group in self._groups])[:-1]
        *kinds, body, scenery = np.split(patches @ self._probes.T, ends, axis=1)
        return kinds, body, scenery

    @cached_property
    def _groups(self) -> list[tuple[str, ...]]:
        wanted = {word for kind in self.kinds for word in kind}
        others = [tuple(w for w in group if w not in wanted) for group in (BODY, SCENERY)]
        return [*self.kinds, *(group or ("background",) for group in others)]

    @cached_property
    def _probes(self) -> np.ndarray:
        words = [word for group in self._groups for word in group]
        known = shipped() | directions([word for word in words if word not in shipped()])
        probes = np.array([known[word] for word in words], np.float32)
        return unit(probes - probes.mean(axis=0)) * probes.shape[1] ** 0.5


def _parsers_kinds(words: tuple[str, ...]) -> Kinds:
    """None unless the first word is the parser's own name for a kind."""
    return reduce(or_, map(kinds_in, words)) & ~OTHER if words[0] in KINDS else 0


def backdrop_logits(patches: np.ndarray) -> np.ndarray:
    """A plain backdrop's patches echo the whole photo's meaning, so no word tells them apart."""
    probe = shipped()[BACKDROP].astype(np.float32)
    return patches @ probe[:-1] + probe[-1]


def directions(words: Sequence[str]) -> Arrays:
    """Each word's vector, carried back through the pooling head."""
    if not words:
        return {}
    vectors = text.embed(words)
    with safe_open(BACKBONE.weights.fetch(), "numpy") as tensors:
        gain, projections, output = (
            tensors.get_tensor(f"vision_model.{name}")
            for name in (
                "post_layernorm.weight",
                "head.attention.in_proj_weight",
                "head.attention.out_proj.weight",
            )
        )
    probes = vectors @ output @ np.split(projections, 3)[2] * gain
    probes -= probes.mean(axis=1, keepdims=True)
    return dict(zip(words, probes, strict=True))


@cache
def shipped() -> Arrays:
    return load_file(BACKBONE.calibration.probes)
