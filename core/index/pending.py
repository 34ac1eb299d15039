"""Index rows that a large import makes before its products are saved.

The feature cache could not hold all of such an import's features until then. These rows are a
twentieth of their size, and are kept until the index has taken them, so a killed import resumes.
"""

import hashlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
from filelock import FileLock

from core import cache
from core.catalogue.keys import Keys
from core.detection.for_sale import CataloguePhoto, PhotoFeatures
from core.index.store import (
    KEYS_PER_QUERY,
    SAMPLE_PHOTOS,
    DamagedError,
    IndexStore,
    Pca,
    Row,
    file_name,
)
from core.jobs import Progress, tracked

Extract = Callable[[Sequence[CataloguePhoto]], Iterator[PhotoFeatures]]


class Pending:
    """The rows that wait for the catalogue in one folder. They are as disposable as the cache."""

    def __init__(self, folder: Path) -> None:
        place = hashlib.sha256(bytes(folder)).hexdigest()[:16]
        self._store = IndexStore(cache.folder() / "imports" / f"{place}-{file_name()}")

    def pca(self) -> Pca | None:
        with suppress(DamagedError):
            return self._store.pca() if self._store.exists() else None
        return None

    def fill(self, photos: Mapping[int, CataloguePhoto], pca: Pca | None, extract: Extract) -> None:
        """Makes a row for each photo, by its key, that has none. A PCA is fitted if need be."""
        with FileLock(self._store.path.with_suffix(".lock")):
            held = self.pca()
            if held is None or (pca and pca.name != held.name):
                sample = sorted(photos)[:SAMPLE_PHOTOS]
                held = pca or Pca.fit(np.array(sample), extract([photos[k] for k in sample]))
                self.discard()
                self._store.create()
                self._store.reset(held)
            try:
                done = set(self._store.keys().tolist())
                lacking = [photo for key, photo in photos.items() if key not in done]
                self._store.add(map(held.row, extract(lacking)))
            except DamagedError:
                self.discard()

    def copy(self, keys: Keys, pca: Pca, target: IndexStore, progress: Progress) -> Keys:
        """Gives the target those of the rows that are here, and returns the other keys."""
        if (held := self.pca()) is None or held.name != pca.name:
            return keys
        lacking = []
        parts = np.array_split(keys, len(keys) // KEYS_PER_QUERY + 1)
        for part in tracked(parts, len(parts), "Saving the index", progress):
            rows = self._rows(part)
            target.add(rows, KEYS_PER_QUERY)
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
