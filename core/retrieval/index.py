"""The search index: derived from a catalogue's photos, kept beside them, and self-repairing."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import starmap

import numpy as np
from filelock import FileLock

from core.cache import Arrays
from core.catalogue.keys import Keys, keys_of
from core.catalogue.listing import Listing
from core.catalogue.store import Catalogue
from core.errors import RackmatchError
from core.features.appearance import PRODUCT
from core.features.extraction import Region
from core.jobs import Progress, silent, tracked
from core.retrieval import approximate, index_rows
from core.retrieval.approximate import Approximate
from core.retrieval.first_stage import FirstStage
from core.retrieval.index_store import (
    SAMPLE_PHOTOS,
    Basis,
    Column,
    DamagedError,
    IndexStore,
    file_name,
)
from core.retrieval.pending import Pending
from core.retrieval.projection import Projection

# Past this size a new projection would cost a pass over every photo, and gain nothing.
MOST_PHOTOS_TO_REFIT = 2000
CLOSE_ENOUGH = 0.9
MOST_PHOTOS_TO_SCAN = 20_000
"""Up to this many photos are all compared with a query. More go into FAISS."""
MOST_LOOSE_PHOTOS = 2000
"""New photos are compared one by one beside FAISS, until there are this many."""
MOST_REMOVED_SHARE = 0.25
GROWTH_TO_RETRAIN = 4
PHOTOS_A_BATCH = 16_384


class Index:
    """For each photo: its pooled and colour vectors, and its projected patches."""

    def __init__(self, catalogue: Catalogue) -> None:
        self.catalogue = catalogue
        self.path = catalogue.folder / "index" / file_name()
        self.store = IndexStore(self.path)
        self._approximate_path = self.path.with_suffix(".faiss.npz")

    def update(self, progress: Progress = silent) -> None:
        """Adds the catalogue's new photos and drops its removed ones."""
        self._mend(np.zeros(0, np.int64), progress)

    def over(self, products: Listing) -> FirstStage:
        """The updated index, for searching all or some of the catalogue's products."""
        is_large = len(products.photo_keys) > MOST_PHOTOS_TO_SCAN
        packed = approximate.load(self._approximate_path) if is_large else None
        if packed:
            self.store.prefetch()
        return FirstStage(products, self._read, packed)

    def vectors(self, photos: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """The photos' (n, 768) pooled and (n, bins) colour vectors."""
        vectors = index_rows.stacked(self._read("vectors", keys_of(photos))[1] if photos else [])
        return index_rows.pooled_of(vectors), index_rows.colours_of(vectors)

    def patches(self, photos: Sequence[str]) -> tuple[Projection, list[Arrays]]:
        """The photos' `patches` and `cells`, with the very projection that made them."""
        basis, rows = self._read("patches", keys_of(photos))
        return basis.projection, index_rows.patches_of(rows)

    def lacking(self, photos: Keys) -> Keys:
        """Those of the keys that have no row."""
        with suppress(DamagedError):
            return np.setdiff1d(photos, self.store.keys()) if self.store.exists() else photos
        return photos

    def settled_basis(self) -> Basis | None:
        """The basis, if the index is too large for it to change."""
        with suppress(DamagedError):
            if self.store.exists() and len(self.catalogue.products.photos) > MOST_PHOTOS_TO_REFIT:
                return self.store.basis()
        return None

    def _read(self, column: Column, keys: Keys) -> tuple[Basis, list[bytes]]:
        for is_last_resort in (False, False, True):
            try:
                return self.store.read(column, keys)
            except DamagedError as damage:
                if (self.catalogue.products.photo_finder.first(keys) < 0).any():
                    raise RackmatchError(
                        "The catalogue changed during the search. Search again."
                    ) from None
                self._mend(damage.keys, silent, afresh=is_last_resort)
        return self.store.read(column, keys)

    def _mend(self, damaged: Keys, progress: Progress, *, afresh: bool = False) -> None:
        with FileLock(self.path.parent / "lock"):
            if self.store.exists() and not afresh:
                with suppress(DamagedError):
                    return self._update(damaged, progress)
            for pattern in ("*.sqlite*", "*.faiss.npz"):
                for outdated in self.path.parent.glob(pattern):
                    outdated.unlink()
            self.store.create()
            return self._update(damaged, progress)

    def _update(self, damaged: Keys, progress: Progress) -> None:
        products, pending = self.catalogue.products, Pending(self.catalogue.folder)
        wanted = products.photo_keys[products.photo_finder.distinct()]
        basis, packed = self.store.basis(), approximate.load(self._approximate_path)
        if packed and not (basis and packed.basis == basis.name):
            packed = None
        loose = self.store.keys(after=packed.last_row if packed else 0)
        is_packed = packed.finder.first(wanted) >= 0 if packed else np.zeros(len(wanted), bool)
        new = np.setdiff1d(wanted[~is_packed], loose, assume_unique=True)
        is_gone = products.photo_finder.first(loose) < 0
        if len(wanted) and (len(new) or is_gone.any()):
            held = len(wanted) - len(new)
            if better := self._better_basis(basis, held, wanted, products, pending, progress):
                self.store.rebase(better)
                basis, packed, new = better, None, wanted
        if basis:
            damaged = damaged[products.photo_finder.first(damaged) >= 0]
            self._add(np.union1d(new, damaged), basis, products, pending, progress)
            self.store.delete(loose[is_gone])
            unpacked = wanted[~is_packed] if packed else wanted
            self._pack(packed, wanted, unpacked, basis, products, progress)

    def _better_basis(
        self,
        basis: Basis | None,
        held: int,
        wanted: Keys,
        products: Listing,
        pending: Pending,
        progress: Progress,
    ) -> Basis | None:
        """A new one, if the present one has drifted from what a single import would fit."""
        if basis and held > MOST_PHOTOS_TO_REFIT:
            return None
        if len(wanted) > MOST_PHOTOS_TO_REFIT and (prepared := pending.basis()):
            return None if basis and basis.name == prepared.name else prepared
        sample = wanted[:SAMPLE_PHOTOS]
        if basis:
            if np.isin(sample, basis.photos).mean() >= CLOSE_ENOUGH:
                return None
            # With the features gone from the cache, only a large drift is worth the network's time.
            is_slight = len(basis.photos) > len(sample) / 2
            if is_slight and PRODUCT.missing(self._regions(wanted, products)):
                return None
        return Basis.fit(sample, self._features(sample, products, progress))

    def _add(
        self, keys: Keys, basis: Basis, products: Listing, pending: Pending, progress: Progress
    ) -> None:
        if len(keys) and len(keys := pending.copy(keys, basis, self.store, progress)):
            features = self._features(keys, products, progress)
            self.store.add(starmap(basis.row, zip(keys.tolist(), features, strict=True)))

    def _features(self, keys: Keys, products: Listing, progress: Progress) -> Iterator[Arrays]:
        features = PRODUCT.cached(self._regions(keys, products), progress)
        return tracked(features, len(keys), "Indexing photos", progress)

    def _regions(self, keys: Keys, products: Listing) -> list[Region]:
        positions = products.photo_finder.first(keys).tolist()
        return [Region.stored(self.catalogue, products.photos[i]) for i in positions]

    def _pack(
        self,
        packed: Approximate | None,
        wanted: Keys,
        unpacked: Keys,
        basis: Basis,
        products: Listing,
        progress: Progress,
    ) -> None:
        """Keeps the FAISS index in step. A removed photo's row stays as long as its entry does."""

        def pooled(keys: Keys) -> np.ndarray:
            try:
                _, rows = self.store.read("vectors", keys)
            except DamagedError as damage:
                self._add(damage.keys, basis, products, Pending(self.catalogue.folder), progress)
                _, rows = self.store.read("vectors", keys)
            return index_rows.pooled_of(index_rows.stacked(rows))

        is_large = len(wanted) > MOST_PHOTOS_TO_SCAN
        if packed:
            removed_share = 1 - (len(wanted) - len(unpacked)) / len(packed.keys)
            is_outgrown = len(wanted) > GROWTH_TO_RETRAIN * packed.trained_at
            if removed_share > MOST_REMOVED_SHARE or is_outgrown or not is_large:
                self._approximate_path.unlink(missing_ok=True)
                self.store.delete(packed.keys[products.photo_finder.first(packed.keys) < 0])
                packed, unpacked = None, wanted
        if not is_large or (packed and len(unpacked) <= MOST_LOOSE_PHOTOS):
            return
        stage = "Building the large index"
        progress(stage, 0, 0)
        if not packed:
            sample = pooled(wanted[: approximate.TRAINING_PHOTOS])
            packed = Approximate.trained(sample, basis.name, len(wanted))
        parts = np.array_split(unpacked, len(unpacked) // PHOTOS_A_BATCH + 1)
        batches = map(pooled, tracked(parts, len(parts), stage, progress))
        packed.grown(unpacked, batches, self.store.last_number()).save(self._approximate_path)
