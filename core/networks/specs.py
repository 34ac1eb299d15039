"""The networks that Rackmatch runs, described without importing Keras."""

import importlib
import zlib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from core.networks.backbone import BACKBONE
from core.networks.weights import Weights

WEIGHTS = {
    "siglip": BACKBONE.weights,
    "inception": Weights(
        "timm/inception_v3.tv_in1k",
        revision="393d84cc85c467d8fbc0dc81a65c04e87a32572c",
        sha256="9c452c63a67fd03a38a78c401ba12d4be0e926df63c93403de3a29f6df20fefb",
        megabytes=96,
    ),
}
# Raise one from 1 when its outputs change: exports, features and indexes are then remade.
DEFINITIONS = {"siglip": 2}


@dataclass(frozen=True)
class NetworkSpec:
    """A network that takes (n, side, side, 3) uint8 RGB, or for text `side` tokens.

    `name` is its module in this package.
    """

    name: str
    side: int
    quantised: bool = False

    @property
    def weights(self) -> Weights:
        return WEIGHTS[self.name.split("_")[0]]

    @property
    def takes_windows(self) -> bool:
        """Whether even one query is many inputs, which then run side by side."""
        return self.name == "inception"

    @property
    def identity(self) -> str:
        precision = "int8" if self.quantised else "float"
        definition = (
            f"{DEFINITIONS.get(self.name, 1)}{_parser_identity() * (self.name == 'siglip')}"
        )
        return f"{self.name}-{self.side}-{precision}-{self.weights.identity}-{definition}"

    def build(self, weights: Path) -> Any:
        """The Keras model. This imports Keras and its backend, which takes seconds."""
        from safetensors import safe_open

        definition = importlib.import_module(f"core.networks.{self.name}")
        with safe_open(weights, "numpy") as tensors:
            return definition.build(tensors.get_tensor, self.side)


@cache
def _parser_identity() -> str:
    return f"-{zlib.crc32(BACKBONE.calibration.parser.read_bytes()):08x}"


SIGLIP = NetworkSpec("siglip", BACKBONE.side)
SIGLIP_TEXT = NetworkSpec("siglip_text", BACKBONE.text_tokens)
