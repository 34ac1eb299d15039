"""The search index: derived from a catalogue's photos, kept beside them, and self-repairing."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np
from filelock import FileLock

from core.catalogue import Catalogue, Listing
from core.catalogue.keys import KeyFinder, Keys
from core.detection.for_sale import CataloguePhoto, PhotoFeatures, describe_photos
from core.errors import RackmatchError
from core.features import PRODUCT, Region
from core.files import stamp
from core.index.ann import TRAINING_PHOTOS, AnnIndex, load_ann
from core.index.pending import Pending
from core.index.projection import Projection
from core.index.rows import StoredItem, Vectors, decode_items
from core.index.store import SAMPLE_PHOTOS, Column, DamagedError, IndexStore, Pca, file_name
from core.index.view import Compared, IndexView
from core.jobs import Progress, silent, tracked
from core.memo import Memo

# Past this size a new projection would cost a pass over every photo, and gain nothing.
MAX_PHOTOS_TO_REFIT = 2000
CLOSE_ENOUGH = 0.9
MAX_PHOTOS_TO_SCAN = 20_000
"""Up to this many photos are all compared with a query. More go into FAISS."""
MAX_UNINDEXED_PHOTOS = 2000
"""New photos are compared one by one beside FAISS, until there are this many."""
MAX_REMOVED_SHARE = 0.25
GROWTH_TO_RETRAIN = 4
BATCH_SIZE = 16_384


class Index:
    """For each photo: its pooled vector, and the vectors and patches of what is for sale."""

    def __init__(self, catalogue: Catalogue) -> None:
        self.catalogue = catalogue
        self.path = catalogue.folder / "index" / file_name()
        self.store = IndexStore(self.path)
        self._ann_path = self.path.with_suffix(".faiss.npz")
        self._loaded = Memo(1)

    def update(self, progress: Progress = silent) -> None:
        """Adds the catalogue's new photos and drops its removed ones."""
        self._mend(np.zeros(0, np.int64), progress)

    def over(
        self, products: Listing, compared: Compared = "pooled", *, main_only: bool = False
    ) -> IndexView:
        """The updated index, for searching the products' photos, or only their main ones."""
        keys, owners, finder = products.row_keys, products.owners, products.row_finder
        if main_only:
            keys, owners = keys[products.main_photos], np.arange(len(products))
            finder = KeyFinder(keys)
        if ann := self._ann() if len(keys) > MAX_PHOTOS_TO_SCAN else None:
            self.store.prefetch()
        return IndexView(keys, owners, finder, self.vectors, ann, compared)

    def vectors(self, photos: Keys) -> Vectors:
        return Vectors.of(self._read("vectors", photos)[1] if len(photos) else [])

    def items(self, photos: Keys) -> tuple[Projection, list[list[StoredItem]]]:
        """Each photo's items, with the very projection that made their patches."""
        pca, rows = self._read("patches", photos)
        return pca.projection, [*map(decode_items, rows)]

    def holds(self, photos: Keys) -> bool:
        with suppress(DamagedError):
            return self.store.exists() and bool(self.store.read("vectors", photos))
        return False

    def lacking(self, photos: Keys) -> Keys:
        """Those of the keys that have no row."""
        with suppress(DamagedError):
            return np.setdiff1d(photos, self.store.keys()) if self.store.exists() else photos
        return photos

    def settled_pca(self) -> Pca | None:
        """The PCA, if the index is too large for it to change."""
        with suppress(DamagedError):
            if self.store.exists() and len(self.catalogue.products.photos) > MAX_PHOTOS_TO_REFIT:
                return self.store.pca()
        return None

    def _ann(self) -> AnnIndex | None:
        return self._loaded.get((), stamp(self._ann_path), lambda: load_ann(self._ann_path))

    def _read(self, column: Column, keys: Keys) -> tuple[Pca, list[bytes]]:
        for is_last_resort in (False, False, True):
            try:
                return self.store.read(column, keys)
            except DamagedError as damage:
                if (self.catalogue.products.row_finder.first(keys) < 0).any():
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
        wanted = products.row_keys[products.row_finder.distinct()]
        pca, ann = self.store.pca(), self._ann()
        if ann and not (pca and ann.basis == pca.name):
            ann = None
        unindexed = self.store.keys(after=ann.last_row if ann else 0)
        is_in_ann = ann.finder.first(wanted) >= 0 if ann else np.zeros(len(wanted), bool)
        new = np.setdiff1d(wanted[~is_in_ann], unindexed, assume_unique=True)
        is_gone = products.row_finder.first(unindexed) < 0
        if len(wanted) and (len(new) or is_gone.any()):
            held = len(wanted) - len(new)
            if better := self._better_pca(pca, held, wanted, products, pending, progress):
                self.store.reset(better)
                pca, ann, new = better, None, wanted
        if pca:
            damaged = damaged[products.row_finder.first(damaged) >= 0]
            self._add(np.union1d(new, damaged), pca, products, pending, progress)
            self.store.delete(unindexed[is_gone])
            self._update_ann(
                ann, wanted, wanted[~is_in_ann] if ann else wanted, pca, products, progress
            )

    def _better_pca(
        self,
        pca: Pca | None,
        held: int,
        wanted: Keys,
        products: Listing,
        pending: Pending,
        progress: Progress,
    ) -> Pca | None:
        """A new one, if the present one has drifted from what a single import would fit."""
        if pca and held > MAX_PHOTOS_TO_REFIT:
            return None
        if len(wanted) > MAX_PHOTOS_TO_REFIT and (prepared := pending.pca()):
            return None if pca and pca.name == prepared.name else prepared
        sample = wanted[:SAMPLE_PHOTOS]
        if pca:
            if np.isin(sample, pca.photos).mean() >= CLOSE_ENOUGH:
                return None
            # With the features gone from the cache, only a large drift is worth the network's time.
            is_slight = len(pca.photos) > len(sample) / 2
            if is_slight and PRODUCT.missing([p.region for p in self._photos(wanted, products)]):
                return None
        return Pca.fit(sample, self._features(sample, products, progress))

    def _add(
        self, keys: Keys, pca: Pca, products: Listing, pending: Pending, progress: Progress
    ) -> None:
        if len(keys) and len(keys := pending.copy(keys, pca, self.store, progress)):
            self.store.add(map(pca.row, self._features(keys, products, progress)))

    def _features(
        self, keys: Keys, products: Listing, progress: Progress
    ) -> Iterator[PhotoFeatures]:
        return describe_photos(self._photos(keys, products), "Indexing photos", progress)

    def _photos(self, keys: Keys, products: Listing) -> list[CataloguePhoto]:
        return [
            CataloguePhoto(
                Region.stored(self.catalogue, products.photos[i]), int(products.photo_kinds[i])
            )
            for i in products.row_finder.first(keys).tolist()
        ]

    def _update_ann(
        self,
        ann: AnnIndex | None,
        wanted: Keys,
        unindexed: Keys,
        pca: Pca,
        products: Listing,
        progress: Progress,
    ) -> None:
        """Keeps the FAISS index in step. A removed photo's row stays as long as its entry does."""

        def vectors(keys: Keys) -> Vectors:
            try:
                _, rows = self.store.read("vectors", keys)
            except DamagedError as damage:
                self._add(damage.keys, pca, products, Pending(self.catalogue.folder), progress)
                _, rows = self.store.read("vectors", keys)
            return Vectors.of(rows)

        is_large = len(wanted) > MAX_PHOTOS_TO_SCAN
        if ann:
            removed_share = 1 - (len(wanted) - len(unindexed)) / len(ann.keys)
            is_outgrown = len(wanted) > GROWTH_TO_RETRAIN * ann.trained_at
            if removed_share > MAX_REMOVED_SHARE or is_outgrown or not is_large:
                self._ann_path.unlink(missing_ok=True)
                self.store.delete(ann.keys[products.row_finder.first(ann.keys) < 0])
                ann, unindexed = None, wanted
        if not is_large or (ann and len(unindexed) <= MAX_UNINDEXED_PHOTOS):
            return
        stage = "Building the large index"
        progress(stage, 0, 0)
        if not ann:
            sample = vectors(wanted[:TRAINING_PHOTOS])
            ann = AnnIndex.trained(sample, pca.name, len(wanted))
        parts = np.array_split(unindexed, len(unindexed) // BATCH_SIZE + 1)
        batches = map(vectors, tracked(parts, len(parts), stage, progress))
        ann.grown(unindexed, batches, self.store.last_number()).save(self._ann_path)
