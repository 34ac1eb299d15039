"""Index rows that a large import makes before its products are saved.

The feature cache could not hold all of such an import's features until then. These rows are a
twentieth of their size, and are kept until the index has taken them, so a killed import resumes.
"""

import hashlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import starmap
from pathlib import Path

import numpy as np
from filelock import FileLock

from core import cache
from core.cache import Arrays
from core.catalogue.keys import Keys
from core.features.extraction import Region
from core.jobs import Progress, tracked
from core.retrieval.index_store import (
    KEYS_A_QUERY,
    SAMPLE_PHOTOS,
    Basis,
    DamagedError,
    IndexStore,
    Row,
    file_name,
)

Extract = Callable[[Sequence[Region]], Iterator[Arrays]]


class Pending:
    """The rows that wait for the catalogue in one folder. They are as disposable as the cache."""

    def __init__(self, folder: Path) -> None:
        place = hashlib.sha256(bytes(folder)).hexdigest()[:16]
        self._store = IndexStore(cache.folder() / "imports" / f"{place}-{file_name()}")

    def basis(self) -> Basis | None:
        with suppress(DamagedError):
            return self._store.basis() if self._store.exists() else None
        return None

    def fill(self, regions: Mapping[int, Region], basis: Basis | None, extract: Extract) -> None:
        """Makes a row for each photo, by its key, that has none. A basis is fitted if need be."""
        with FileLock(self._store.path.with_suffix(".lock")):
            held = self.basis()
            if held is None or (basis and basis.name != held.name):
                sample = sorted(regions)[:SAMPLE_PHOTOS]
                held = basis or Basis.fit(np.array(sample), extract([regions[k] for k in sample]))
                self.discard()
                self._store.create()
                self._store.rebase(held)
            try:
                done = set(self._store.keys().tolist())
                keys = [key for key in regions if key not in done]
                features = extract([regions[key] for key in keys])
                self._store.add(starmap(held.row, zip(keys, features, strict=True)))
            except DamagedError:
                self.discard()

    def copy(self, keys: Keys, basis: Basis, target: IndexStore, progress: Progress) -> Keys:
        """Gives the target those of the rows that are here, and returns the other keys."""
        if (held := self.basis()) is None or held.name != basis.name:
            return keys
        lacking = []
        parts = np.array_split(keys, len(keys) // KEYS_A_QUERY + 1)
        for part in tracked(parts, len(parts), "Saving the index", progress):
            rows = self._rows(part)
            target.add(rows, KEYS_A_QUERY)
            lacking.append(np.setdiff1d(part, np.array([key for key, _, _ in rows], np.int64)))
        return np.concatenate(lacking)

    def discard(self) -> None:
        for file in self._store.path.parent.glob(f"{self._store.path.name}*"):
            file.unlink(missing_ok=True)

    def _rows(self, keys: Keys) -> list[Row]:
        try:
            (_, vectors), (_, patches) = (self._store.read(c, keys) for c in ("vectors", "patches"))
        except DamagedError as damage:
            sound = np.setdiff1d(keys, damage.keys)
            return self._rows(sound) if 0 < len(sound) < len(keys) else []
        return list(zip(keys.tolist(), vectors, patches, strict=True))
