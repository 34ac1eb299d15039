"""Which of a catalogue's products an entry is about, where the source calls it something else."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from core.catalogue.records import Product
from core.catalogue.variants import Fields, Variant
from core.fields import COLOUR, SIZE, SKU, field_key, folded, members, value_of
from core.sources.entries import Contents, Entry


class KnownProducts:
    """`read` gives all the products. It is called only if the ids alone do not settle it."""

    def __init__(self, ids: Collection[str], read: Callable[[], Iterable[Product]]) -> None:
        self._ids, self._read = ids, read

    def identify(self, contents: Contents) -> list[Entry]:
        """The entries, each under the id of its product."""
        if not self._ids or contents.verbatim:
            return list(contents.entries)
        taken = {entry.id for entry in contents.entries}
        found: dict[str, Entry] = {}
        for entry in contents.entries:
            if entry.partial:
                parts = list(self._routed(entry, taken, contents.ids_are_skus))
            else:
                parts = [entry if entry.id in self._ids else self._renamed(entry, taken)]
            for part in parts:
                earlier = found.setdefault(part.id, part)
                if earlier is not part:
                    variants = (*earlier.variants, *part.variants)
                    fields = {**earlier.fields, **part.fields}
                    found[part.id] = replace(earlier, fields=fields, variants=variants)
        return list(found.values())

    def _renamed(self, entry: Entry, taken: set[str]) -> Entry:
        """An id changes with the style's other colours, or when the size that gave it sells out."""
        style, colour = entry.fields.get("style") or entry.id, _colour(entry.product.fields)
        skus = {folded(sku) for sku in (entry.id, *(v.sku for v in entry.variants)) if sku}
        for old in [*self._by_style.get(style, ()), *map(self._by_sku.get, sorted(skus))]:
            if old is None or old.id in taken or entry.standalone:
                continue
            own_skus = {folded(variant.sku) for variant in old.variants}
            if old.style == style or old.id == entry.alias:
                has_colour = colour in map(folded, old.fields.values()) and bool(colour)
                is_alias = old.id == entry.alias and colour == _colour(old.fields)
                is_same = is_alias or (has_colour and bool(entry.alias)) or bool(skus & own_skus)
            else:
                is_same = folded(old.id) in own_skus
            if is_same:
                taken.add(old.id)
                return replace(entry, id=old.id)
        return entry

    def _routed(self, entry: Entry, listed: set[str], ids_are_skus: bool) -> Iterator[Entry]:
        """A table of prices or stock may go by SKU, or by a style and its options."""
        is_known = entry.id in self._ids
        if is_known and not entry.variants:
            yield entry
            return
        owner = self._by_sku.get(folded(entry.id))
        if owner and not any(row.sku or row.size for row in entry.variants if is_known):
            others = {variant.sku for variant in owner.variants} - {entry.id}
            if not is_known or ids_are_skus or others & listed:
                name = next(n for n in owner.fields if field_key(n) in SKU)
                rows = [Variant({**row.fields, name: entry.id}, row.sale) for row in entry.variants]
                selling = None if others else entry.selling
                yield replace(entry, id=owner.id, name="", variants=tuple(rows), selling=selling)
                return
        colourways = [each for each in self._by_style.get(entry.id, ()) if each.id != entry.id]
        names_colours = any(_colour({**entry.fields, **row.fields}) for row in entry.variants)
        if not colourways or (is_known and not names_colours):
            yield entry
            return
        fields = {k: v for k, v in entry.fields.items() if field_key(k) not in COLOUR}
        for product in self._by_style[entry.id]:
            rows = [row for row in entry.variants if self._is_of(row, entry.fields, product)]
            if rows or not entry.variants:
                yield replace(entry, id=product.id, fields=fields, variants=tuple(rows))

    def _is_of(self, row: Variant, general: Fields, product: Product) -> bool:
        if owner := self._by_sku.get(folded(row.sku)):
            return owner.id == product.id
        colour, own = _colour({**general, **row.fields}), value_of(product.fields, COLOUR)
        if colour:
            return colour in map(folded, [own, *members("colour", own)])
        sizes = members("size", value_of(product.fields, SIZE))
        return not row.size or folded(row.size) in map(folded, sizes)

    @cached_property
    def _products(self) -> Sequence[Product]:
        return list(self._read())

    @cached_property
    def _by_sku(self) -> Mapping[str, Product]:
        return {folded(sku): p for p in self._products for v in p.variants if (sku := v.sku)}

    @cached_property
    def _by_style(self) -> Mapping[str, Sequence[Product]]:
        by_style = defaultdict(list)
        for product in self._products:
            by_style[product.style].append(product)
        return by_style


def _colour(fields: Fields) -> str:
    return folded(value_of(fields, COLOUR))
