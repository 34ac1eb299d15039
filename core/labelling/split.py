"""Dividing photos into parts by their content, so that twins never fall on both sides."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.errors import RackmatchError

SPLITS = ("80:20", "70:30", "50:50")
FIT, TUNE, TEST = range(3)
TUNE_SHARE = 0.1


@dataclass(frozen=True)
class Split:
    """`training` percent of the photos are for training, and a tenth of those for tuning."""

    training: int = 80
    seed: int = 0

    @classmethod
    def parse(cls, text: str) -> "Split":
        match = re.fullmatch(r"([1-9]\d\d?):(\d\d?)", text.strip())
        if not match or int(match[1]) + int(match[2]) != 100:
            raise RackmatchError(
                f'"{text}" is not a split. Give two shares that make 100, such as 80:20.'
            )
        return cls(int(match[1]))

    def __str__(self) -> str:
        return f"{self.training}:{100 - self.training}"

    def parts(self, digests: Sequence[str]) -> np.ndarray:
        """FIT, TUNE or TEST for each photo. Labels and the photos' order play no part."""
        shuffled = sorted(set(digests), key=self._lot)
        training = max(round(len(shuffled) * self.training / 100), 1)
        bounds = [training - round(training * TUNE_SHARE), training]
        places = {digest: place for place, digest in enumerate(shuffled)}
        return np.digitize([places[digest] for digest in digests], bounds).astype(np.int8)

    def _lot(self, digest: str) -> bytes:
        return hashlib.sha256(f"{self.seed}/{digest}".encode()).digest()
