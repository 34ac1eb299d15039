"""Which of a catalogue's products an entry is about, where the source calls it something else."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace

from core.catalogue.records import Product
from core.catalogue.variants import Fields, Variant
from core.fields import COLOUR, SIZE, SKU, field_key, folded, members, value_of
from core.sources.entries import Contents, Entry

Read = Callable[..., Sequence[Product]]
"""Gives the products that meet a condition in SQL, whose parameters are JSON lists."""

_IN = "IN (SELECT value FROM json_each(?{}))".format
_RELATED = f"""id NOT {_IN(1)} AND (
    id {_IN(2)} OR json_extract(fields, '$.style') {_IN(3)} OR ?4 != '[]' AND EXISTS (
        SELECT 1 FROM json_tree(details) WHERE type = 'text' AND lower(atom) {_IN(4)}
    )
) OR id {_IN(3)} AND id NOT {_IN(1)} AND details GLOB '*"variants"*'"""


def identify(contents: Contents, known: Collection[str], read: Read) -> list[Entry]:
    """The entries, each under the id of its product. `known` are the catalogue's ids."""
    settled = {entry.id for entry in contents.entries if entry.id in known and not entry.partial}
    open_ = [entry for entry in contents.entries if entry.id not in settled]
    if not (known and open_) or contents.verbatim:
        return list(contents.entries)
    new = [entry for entry in open_ if entry.id not in known]
    aliases = {each for entry in new for each in (entry.alias, entry.fields.get("style", ""))}
    styles = aliases | {entry.id for entry in open_}
    skus = {entry.id for entry in new} | {v.sku for entry in open_ for v in entry.variants}
    # SQLite lowers only ASCII.
    lowered = {sku.encode(errors="replace").lower().decode() for sku in skus if sku}
    return _Related(known, read(_RELATED, settled, aliases, styles, lowered)).identify(contents)


class _Related:
    """The products that some entry may be about, under another id or in some of their variants."""

    def __init__(self, known: Collection[str], products: Sequence[Product]) -> None:
        self._ids = known
        self._by_sku = {folded(sku): p for p in products for v in p.variants if (sku := v.sku)}
        self._by_style: dict[str, list[Product]] = {}
        for product in products:
            self._by_style.setdefault(product.style, []).append(product)

    def identify(self, contents: Contents) -> list[Entry]:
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


def _colour(fields: Fields) -> str:
    return folded(value_of(fields, COLOUR))
