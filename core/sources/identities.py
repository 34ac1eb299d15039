"""Which of a catalogue's products an entry is about, where the source calls it something else."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace

from core.catalogue.records import Product, Skipped
from core.catalogue.variants import Fields, Variant
from core.fields import COLOUR, OUT_OF_STOCK, SIZE, SKU, field_key, folded, members, value_of
from core.sources.entries import Contents, Entry

Read = Callable[..., Sequence[Product]]
"""Gives the products that meet a condition in SQL, whose parameters are JSON lists."""

_RELATED = """
id NOT IN (SELECT value FROM json_each(:settled)) AND (
    id IN (SELECT value FROM json_each(:aliases))
    OR id IN (SELECT value FROM json_each(:styles)) AND details GLOB '*"variants"*'
    OR json_extract(fields, '$.style') IN (SELECT value FROM json_each(:styles))
    OR :skus != '[]' AND EXISTS (
        SELECT 1 FROM json_tree(details) WHERE lower(atom) IN (SELECT value FROM json_each(:skus))
    )
)
"""


def identify(
    contents: Contents, known: Collection[str], read: Read
) -> tuple[list[Entry], list[Skipped]]:
    """The entries under their products' ids, and the rows that fit none of the `known` ids."""
    settled = {entry.id for entry in contents.entries if entry.id in known and not entry.partial}
    open_ = [entry for entry in contents.entries if entry.id not in settled]
    if not (known and open_) or contents.verbatim:
        return list(contents.entries), []
    aliases = {each for e in open_ if e.id not in known for each in (e.alias, _group(e))}
    skus = {entry.id for entry in open_ if entry.id not in known or contents.ids_are_skus}
    skus |= {variant.sku for entry in open_ for variant in entry.variants}
    products = read(
        _RELATED,
        settled=settled,
        aliases=aliases,
        styles=aliases | {entry.id for entry in open_},
        skus={sku.encode(errors="replace").lower().decode() for sku in skus if sku},  # As SQLite.
    )
    related, found = _Related(contents, known, products), dict[str, Entry]()
    for entry in contents.entries:
        for part in related.routed(entry) if entry.partial else [related.renamed(entry)]:
            if (earlier := found.setdefault(part.id, part)) is not part:
                fields, rows = {**earlier.fields, **part.fields}, earlier.variants + part.variants
                found[part.id] = replace(earlier, fields=fields, variants=rows)
    return list(found.values()), related.skipped


class _Related:
    """The products that some entry may be about, under another id or in some of their variants."""

    def __init__(
        self, contents: Contents, known: Collection[str], products: Sequence[Product]
    ) -> None:
        self._known, self._ids_are_skus = known, contents.ids_are_skus
        self._photos_asked = contents.photos_asked
        self._listed = {entry.id for entry in contents.entries}
        self._by_id = {product.id: product for product in products}
        self._by_sku, self._by_style = defaultdict(list), defaultdict(list)
        self.skipped: list[Skipped] = []
        for product in products:
            self._by_style[product.style].append(product)
            for sku in _skus(product.variants):
                self._by_sku[sku].append(product)

    def renamed(self, entry: Entry) -> Entry:
        """An id changes with the style's other colours, or when the size that gave it sells out."""
        for old in () if entry.id in self._known else self._earlier(entry):
            if old.id not in self._listed:
                self._listed.add(old.id)
                return replace(entry, id=old.id)
        return entry

    def _earlier(self, entry: Entry) -> Iterator[Product]:
        colour, skus = _colour(entry.product.fields), _skus(entry.variants)
        if (old := self._by_id.get(entry.alias)) and colour == _colour(old.fields):
            yield old
        for old in self._by_style[_group(entry)] if entry.alias else ():
            if skus & _skus(old.variants) or (
                colour and colour in map(folded, old.fields.values())
            ):
                yield old
        for sku in sorted({folded(entry.id), *skus}):
            yield from (old for old in self._by_sku[sku] if folded(old.id) in _skus(old.variants))

    def routed(self, entry: Entry) -> list[Entry]:
        """A table of prices or stock may go by SKU, or by a style and its options."""
        is_known = entry.id in self._known
        if is_known and not self._photos_asked:
            entry = replace(entry, photos=(), gallery=())
        if owners := [p for p in self._by_sku[folded(entry.id)] if self._is_sku(entry, p)]:
            return [_for_one_variant(entry, owner) for owner in owners]
        colourways = self._by_style[entry.id]
        names_colours = any(_colour({**entry.fields, **row.fields}) for row in entry.variants)
        if all(each.id == entry.id for each in colourways) or (is_known and not names_colours):
            return [entry]
        rows = {p.id: [r for r in entry.variants if _fits(r, entry.fields, p)] for p in colourways}
        placed = {id(row) for each in rows.values() for row in each}
        for row in (row for row in entry.variants if id(row) not in placed):
            named = " ".join(filter(None, [_colour({**entry.fields, **row.fields}), row.size]))
            reason = f'No colourway of "{entry.id}" comes in "{named}". Name one by its own id.'
            self.skipped.append(Skipped(entry.place, reason))
        fields = {k: v for k, v in entry.fields.items() if field_key(k) not in COLOUR}
        return [
            replace(entry, id=product_id, fields=fields, variants=tuple(its_rows))
            for product_id, its_rows in rows.items()
            if its_rows or not entry.variants
        ]

    def _is_sku(self, entry: Entry, owner: Product) -> bool:
        """Whether its id, which may be a product's too, stands for a variant of the owner."""
        if entry.id not in self._known:
            return True
        if any(row.sku or row.size for row in entry.variants):
            return False
        siblings = {variant.sku for variant in owner.variants} - {entry.id}
        return self._ids_are_skus or bool(entry.variants and siblings & self._listed)


def _for_one_variant(entry: Entry, owner: Product) -> Entry:
    """Of several variants, one's name and status are not the product's."""
    sku = {next(name for name in owner.fields if field_key(name) in SKU): entry.id}
    rows = [Variant({**row.fields, **sku}, row.sale) for row in entry.variants]
    if len(owner.variants) > 1:
        if entry.selling == "hidden":
            rows.append(Variant({**sku, "stock": OUT_OF_STOCK}))
        fields = {k: v for k, v in entry.fields.items() if field_key(k) != "status"}
        entry = replace(entry, name="", fields=fields, selling=None)
    return replace(entry, id=owner.id, variants=tuple(rows))


def _fits(row: Variant, general: Fields, colourway: Product) -> bool:
    if folded(row.sku) in _skus(colourway.variants):
        return True
    if colour := _colour({**general, **row.fields}):
        own = value_of(colourway.fields, COLOUR)
        return colour in map(folded, [own, *members("colour", own)])
    sizes = map(folded, members("size", value_of(colourway.fields, SIZE)))
    return not (row.sku and _skus(colourway.variants)) and (
        not row.size or folded(row.size) in sizes
    )


def _group(entry: Entry) -> str:
    """The id that the source gave its rows. A colourway's own is made from that."""
    return entry.alias if entry.id.startswith(f"{entry.alias}-") else entry.id


def _skus(variants: Sequence[Variant]) -> set[str]:
    return {folded(sku) for variant in variants if (sku := variant.sku)}


def _colour(fields: Fields) -> str:
    return folded(value_of(fields, COLOUR))
