"""The products of a catalogue at one moment."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, partial

import numpy as np
from numpy.typing import NDArray

from core.catalogue.block import Block, BlockColumns
from core.catalogue.field_column import Mask
from core.catalogue.keys import KeyFinder, Keys, Positions, runs
from core.catalogue.records import Product
from core.catalogue.selection import Selection, facet
from core.errors import RackmatchError
from core.fields import field_key
from core.filters import Bound, Condition, Where, conditions
from core.memo import Memo

FILTERS_KEPT = 8
UNCOUNTED = ("description", "link")

Facets = dict[str, dict[str, int]]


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
    def text_keys(self) -> Keys:
        """The keys of the products' `SearchText`."""
        return self._column(lambda columns: columns.texts)[self._rows]

    @cached_property
    def main_photos(self) -> Positions:
        """For each product, the position of its first photo in `photos`."""
        return np.flatnonzero(np.diff(self.owners, prepend=-1))

    @cached_property
    def fields(self) -> dict[str, Counter[str]]:
        """How many products have each value of each field."""
        counts: dict[str, Counter[str]] = {name: Counter() for name in self.field_names}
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

    def matching(self, where: Where | None) -> Mask:
        """Which products have a variant that meets all the conditions."""
        return np.concatenate([each.passing for each in self._selections(where)])[self._rows]

    def facets(
        self,
        names: Iterable[str],
        where: Where | None = None,
        among: Mask | None = None,
        *,
        containing: str = "",
    ) -> Facets:
        """For each field, how many of the products that pass have each value, the commonest first.

        Up to `MAX_FACET_VALUES` are given, of those `containing` some text.
        """
        names = [names] if isinstance(names, str) else filter(None, names)
        asked = {self._spelled(name): name for name in names}
        if long := [name for name in asked if field_key(name) in UNCOUNTED]:
            raise RackmatchError(f'Products do not share a "{long[0]}". Count another field.')
        rows = self._listed
        if asked and among is not None:
            rows = [np.append(among, False)[positions] for _, positions in self._placed]
        return {
            name: facet(self._selections(where), rows, spelled, containing)
            for spelled, name in asked.items()
        }

    def value_count(self, name: str) -> int:
        """About how many distinct texts a field has. Unlike `facets`, it reads none of them."""
        return max(block.field(name).count for block in self._blocks)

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
    def _listed(self) -> list[Mask]:
        return [positions >= 0 for _, positions in self._placed]

    @cached_property
    def field_names(self) -> list[str]:
        names = (
            name
            for block, listed in zip(self._blocks, self._listed, strict=True)
            for name, field in block.columns.fields.items()
            if listed[field.rows[:1]].any() or listed[field.rows].any()
        )
        return list(dict.fromkeys(names))

    def _spelled(self, name: str) -> str:
        """Stock is always a field, since what has none can be ordered."""
        spellings = {field_key(known): known for known in ["stock", *self.field_names]}
        if (known := spellings.get(field_key(name[:1000]))) is None:
            listed = ", ".join(self.field_names) or "none"
            raise RackmatchError(f'No product has a field "{name[:100]}". The fields: {listed}.')
        return known

    @cached_property
    def _filters(self) -> Memo:
        return Memo(FILTERS_KEPT)

    def _selections(self, where: Where | None) -> list[Selection]:
        asked = conditions(where)
        return self._filters.get(asked, (), partial(self._select, asked))

    def _select(self, asked: Sequence[Condition]) -> list[Selection]:
        by_field = defaultdict(list)
        for condition in asked:
            by_field[name := self._spelled(condition.field)].append(condition)
            fields = (block.field(name) for block in self._blocks)
            if isinstance(condition, Bound) and not any(field.has_numbers for field in fields):
                raise RackmatchError(f'The field "{name}" holds no numbers. Filter it with =.')
        return [Selection(block, by_field) for block in self._blocks]
