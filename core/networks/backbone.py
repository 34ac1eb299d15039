"""The image and text network behind search, with all that depends on which one it is."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from core.networks.weights import Weights


@dataclass(frozen=True)
class Calibration:
    """What was fitted to one backbone's outputs, and holds for no other."""

    cue_weights: Mapping[str, float]
    """They sum to 1, so that a score lies between 0 and 1."""
    baseline: Mapping[str, float]
    """The cues of an unrelated product."""
    verdict_weights: Mapping[str, tuple[float, float]]
    """Log-odds of another colour, and of another style, against a match in a half-stocked shop."""
    match_threshold: float
    words_weight: float
    """Cosines with words differ far less from product to product than those between photos."""
    keyword_weight: float
    """The cosine that it is worth to have all of a search's words as labels."""
    min_words_lead: tuple[float, float]
    """For words to describe a lone product, and what each tenfold of products adds by chance."""
    adapter_shrinkage: float
    adapter_blend: tuple[float, float, float]
    """A constant, and the weights of the plain and the adapted cosine."""
    parser: Path
    """The weights of the clothes parser's head."""
    probes: Path
    """The vectors of fixed words, such as the nouns for kinds, so that they need no text model."""


@dataclass(frozen=True)
class Backbone:
    """A checkpoint of the SigLIP family. Sides are in pixels, and blocks count from 1."""

    weights: Weights
    tokenizer: Weights
    side: int
    patch: int
    width: int
    heads: int
    depth: int
    patch_block: int
    summary_blocks: tuple[int, ...]
    parser_blocks: tuple[int, ...]
    thumbnail_grid: int
    text_tokens: int
    logit_scale: float
    calibration: Calibration

    @property
    def grid(self) -> int:
        """The patches along a side."""
        return self.side // self.patch


_WEIGHTS = Weights(
    "google/siglip2-base-patch16-224",
    revision="75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2",
    sha256="612923381c76ec5a9bed335d1c48827e3f2e506ac31b044b63b2031fadee6a0b",
    megabytes=1501,
)
BACKBONE = Backbone(
    weights=_WEIGHTS,
    tokenizer=replace(
        _WEIGHTS,
        file="tokenizer.json",
        sha256="cb9140fae3ac5122c972d37adf83e1248471a38147ad76f8215c8872c6fd8322",
        megabytes=34,
    ),
    side=224,
    patch=16,
    width=768,
    heads=12,
    depth=12,
    # The last two blocks trade a patch's own detail for the meaning of the whole photo.
    patch_block=10,
    summary_blocks=(4, 8, 12),
    parser_blocks=(2, 5, 10, 12),
    # A thumbnail has no more to show at the full size, which takes 2.4 times as long.
    thumbnail_grid=9,
    text_tokens=64,
    logit_scale=112.67,
    # benchmarks/tune_match.py fits the weights and the threshold, and finder_probes.py the probes.
    calibration=Calibration(
        cue_weights={
            "pooled": 0.28,
            "colour": 0.09,
            "coverage": 0.12,
            "mutual": 0.13,
            "explained": 0.26,
            "votes": 0.07,
            "distinct": 0.05,
        },
        baseline={
            "pooled": 0.62,
            "colour": 0.3,
            "coverage": 0.33,
            "mutual": 0.07,
            "explained": 0.33,
            "total": 0.3,
        },
        verdict_weights={
            "constant": (-14.48, 12.5),
            "size": (-0.12, -0.09),
            "pooled": (7.55, -8.93),
            "pooled lead": (-12.08, -7.09),
            "colour lead": (2.75, -1.1),
            "coverage": (-4.68, -2.57),
            "coverage lead": (-9.01, 1.76),
            "mutual": (-3.45, 11.36),
            "mutual lead": (6.87, -14.62),
            "explained": (4.92, -8.54),
            "explained lead": (12.71, -7.44),
            "lead": (-20.26, -25.04),
            "distinct": (-3.2, 1.64),
            "lightness gap": (0.35, 0.34),
            "hue gap": (1.24, 1.15),
            "colour gap": (13.75, 3.71),
            "one shot": (8.52, -2.17),
            "colour gap in one shot": (2.28, 8.41),
        },
        # On the tuning set, 3.5% of unstocked garments reach it.
        match_threshold=0.70,
        words_weight=12.0,
        # benchmarks/keywords.py --tune tries several weights, and checks the lead as it is set.
        keyword_weight=0.4,
        min_words_lead=(0.043, 0.0045),
        # Fitted on the tuning set, by cross-validation.
        adapter_shrinkage=3.0,
        adapter_blend=(0.3, 0.2, 0.65),
        parser=Path(__file__).with_name("parser.safetensors"),
        probes=Path(__file__).with_name("probes.safetensors"),
    ),
)
