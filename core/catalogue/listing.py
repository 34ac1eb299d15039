"""The products of a catalogue at one moment."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, partial

import numpy as np
from numpy.typing import NDArray

from core.catalogue.block import Block, BlockColumns
from core.catalogue.keys import KeyFinder, Keys, Positions, runs
from core.catalogue.records import Product
from core.errors import RackmatchError
from core.filters import Where
from core.memo import Memo

FILTERS_KEPT = 16


class Listing:
    """Products in a fixed order, which arrays of scores follow.

    They are the `_rows` of `_blocks` laid end to end, so a changed listing shares most of its work.
    """

    def __init__(self, products: Iterable[Product]) -> None:
        self.products: Sequence[Product] = tuple(products)
        self._blocks: Sequence[Block] = [Block(self.products)]
        self._rows: Positions = np.arange(len(self.products))

    def __len__(self) -> int:
        return len(self._rows)

    def __iter__(self) -> Iterator[Product]:
        return iter(self.products)

    def __contains__(self, product_id: str) -> bool:
        return product_id in self.positions

    def __getitem__(self, product_id: str) -> Product:
        if product_id not in self:
            raise RackmatchError(f'The catalogue has no product "{product_id}".')
        return self.products[self.positions[product_id]]

    @cached_property
    def positions(self) -> Mapping[str, int]:
        return {product.id: i for i, product in enumerate(self.products)}

    @cached_property
    def identity(self) -> str:
        """Changes with the products, their order, their photos or their `kinds`."""
        return hashlib.sha256(
            self._column(lambda columns: columns.contents)[self._rows].data
        ).hexdigest()

    @cached_property
    def photos(self) -> Sequence[str]:
        """Every product's photos, product by product."""
        return [photo for product in self for photo in product.photos]

    @cached_property
    def owners(self) -> Positions:
        """For each of `photos`, the position of its product."""
        return np.repeat(np.arange(len(self)), self._photo_counts[self._rows])

    @cached_property
    def photo_keys(self) -> Keys:
        counts, keys = self._photo_counts, self._column(lambda columns: columns.photos)
        starts = np.cumsum(counts) - counts
        return keys[runs(starts[self._rows], counts[self._rows])]

    @cached_property
    def photo_kinds(self) -> NDArray[np.int64]:
        """For each of `photos`, its product's `kinds`."""
        return self._column(lambda columns: columns.kinds)[self._rows][self.owners]

    @cached_property
    def row_keys(self) -> Keys:
        """The photos' keys in the index. One outfit's photo has a row for each kind on sale."""
        return self.photo_keys ^ self.photo_kinds

    @cached_property
    def row_finder(self) -> KeyFinder:
        return KeyFinder(self.row_keys)

    @cached_property
    def main_photos(self) -> Positions:
        """For each product, the position of its first photo in `photos`."""
        return np.flatnonzero(np.diff(self.owners, prepend=-1))

    @cached_property
    def fields(self) -> dict[str, Counter[str]]:
        """How many products have each value of each field."""
        counts: dict[str, Counter[str]] = {name: Counter() for name in self._field_names}
        for block, positions in self._placed:
            for name in counts.keys() & block.columns.fields:
                field = block.columns.fields[name]
                tally = np.bincount(field.codes[positions[field.rows] >= 0]).tolist()
                counts[name].update({v: n for v, n in zip(field.values, tally, strict=False) if n})
        return counts

    def same_style(self, product: Product) -> list[Product]:
        """The product's other colourways."""
        found = np.concatenate([at[block.of_style(product.style)] for block, at in self._placed])
        others = self._at(np.sort(found[found >= 0]))
        return [each for each in others if each.style == product.style and each.id != product.id]

    def matching(self, where: Where | None) -> NDArray[np.bool_]:
        """Which products have one of the wanted values in every named field, in any case."""
        allowed = np.ones(len(self), bool)
        for name, wanted in (where or {}).items():
            values = [wanted] if isinstance(wanted, str | int | float) else wanted
            folded = frozenset(str(value).strip().casefold() for value in values)
            key = (self._spelled(name), folded)
            allowed &= self._filters.get(key, (), partial(self._passing, *key))
        return allowed

    def find(self, words: str, where: Where | None = None) -> Sequence[Product]:
        """The products that pass `where`, and whose id, name and fields hold all the words."""
        passing = self.matching(where)
        for word in words.casefold().split():
            holds = [word in text for block in self._blocks for text in block.texts]
            passing &= np.array(holds, bool)[self._rows]
        return self._at(np.flatnonzero(passing))

    def _at(self, positions: Positions) -> Sequence[Product]:
        return [self.products[i] for i in positions.tolist()]

    def _column(self, pick: Callable[[BlockColumns], Keys]) -> Keys:
        return np.concatenate([pick(block.columns) for block in self._blocks])

    @property
    def _photo_counts(self) -> NDArray[np.int64]:
        return self._column(lambda columns: columns.photo_counts)

    @cached_property
    def _placed(self) -> list[tuple[Block, Positions]]:
        """Each block, with the position of each of its rows, or -1 for one that is not listed."""
        ends = np.cumsum([len(block) for block in self._blocks])
        positions = np.full(ends[-1], -1)
        positions[self._rows] = np.arange(len(self))
        return list(zip(self._blocks, np.split(positions, ends[:-1]), strict=True))

    @cached_property
    def _field_names(self) -> dict[str, None]:
        return {
            name: None
            for block, positions in self._placed
            for name, field in block.columns.fields.items()
            if (positions[field.rows] >= 0).any()
        }

    def _spelled(self, name: str) -> str:
        names = self._field_names
        spellings = {known.casefold(): known for known in names}
        known = name if name in names else spellings.get(name.strip().casefold())
        if known is None:
            raise RackmatchError(
                f'No product has a field "{name}". The fields: {", ".join(names) or "none"}.'
            )
        return known

    @cached_property
    def _filters(self) -> Memo:
        return Memo(FILTERS_KEPT)

    def _passing(self, name: str, folded: frozenset[str]) -> NDArray[np.bool_]:
        return np.concatenate([block.matching(name, folded) for block in self._blocks])[self._rows]
