"""64-bit keys, which stand for ids and photo hashes where a million strings would be too slow."""

import hashlib
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

Keys = NDArray[np.int64]
Positions = NDArray[np.intp]


def key_of(text: str) -> int:
    digest = hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)


def keys_of(texts: Iterable[str]) -> Keys:
    return np.fromiter(map(key_of, texts), np.int64)


class KeyFinder:
    """Says where keys stand in an array, which may hold a key more than once."""

    def __init__(self, keys: Keys) -> None:
        self.order = np.argsort(keys)
        self.sorted = keys[self.order]

    def first(self, keys: Keys) -> Positions:
        """A position for each key, or -1. Many keys are found far faster if they are sorted."""
        if not len(self.sorted):
            return np.full(len(keys), -1)
        at = np.minimum(np.searchsorted(self.sorted, keys), len(self.sorted) - 1)
        return np.where(self.sorted[at] == keys, self.order[at], -1)

    def every(self, keys: Keys) -> Positions:
        """All the positions of all the keys."""
        starts, ends = (np.searchsorted(self.sorted, keys, side) for side in ("left", "right"))
        return self.order[runs(starts, ends - starts)]

    def distinct(self) -> Positions:
        """One position for each key. Keys are hashes, so their order is a fixed random one."""
        is_new = np.ones(len(self.sorted), bool)
        is_new[1:] = self.sorted[1:] != self.sorted[:-1]
        return self.order[is_new]


def runs(starts: Positions, lengths: Positions) -> Positions:
    """The ranges with these starts and lengths, one after another."""
    return np.repeat(starts - np.cumsum(lengths) + lengths, lengths) + np.arange(lengths.sum())
