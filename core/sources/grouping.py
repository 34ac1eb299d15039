"""Grouping a table's rows into products: sizes are variants, and colourways stay apart."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from core.catalogue.records import Skipped
from core.catalogue.variants import Fields, Sale, Variant
from core.fields import BARCODE, OFFER, SIZE, SKU, field_key
from core.sources.entries import Entry, PhotoRef

_OF_A_VARIANT = frozenset({*OFFER, *SIZE, *SKU, *BARCODE})
_OF_A_PRODUCT = frozenset({"description", "link", "style"})


@dataclass(slots=True)
class ProductRow:
    """Those of one `group` are one product, unless they differ in `look` and `photos`.

    `look` is the colour, or what else sets a variant's photos apart. A row that is `general`
    describes the whole group: its photos are a gallery that may show any of the colours.
    `hidden` is None where the row does not say whether it is on sale.
    """

    group: str
    place: str
    name: str = ""
    look: str = ""
    photos: tuple[PhotoRef, ...] = ()
    fields: dict[str, str] = field(default_factory=dict)
    general: bool = False
    hidden: bool | None = None
    sale: Sale | None = None
    options: Fields = field(default_factory=dict)


def grouped(rows: Iterable[ProductRow]) -> dict[str, list[ProductRow]]:
    groups = defaultdict(list)
    for row in rows:
        groups[row.group].append(row)
    return groups


def to_entries(rows: Iterable[ProductRow]) -> tuple[list[Entry], list[Skipped]]:
    entries: dict[str, Entry] = {}
    skipped: list[Skipped] = []
    for entry in (entry for group in grouped(rows).values() for entry in _products(group)):
        if entry.id in entries:
            reason = f'The id "{entry.id}" is also that of {entries[entry.id].place}. Change one.'
            skipped.append(Skipped(entry.place, reason))
        entries.setdefault(entry.id, entry)
    return list(entries.values()), skipped


def _products(rows: Sequence[ProductRow]) -> list[Entry]:
    group, looks = rows[0].group, defaultdict(list)
    for row in rows:
        if row.look and not row.general:
            looks[_slug(row.look)].append(row)
    general = [row for row in rows if row.general or not row.look]
    photos = {look: _photos(its_rows) for look, its_rows in looks.items()}
    own = {photo for each in photos.values() for photo in each}
    gallery = [photo for photo in _photos(general) if photo not in own] if len(looks) > 1 else []
    described = {photo: _named_in(photo.alt, group, looks) for photo in gallery}
    # Looks with the same photos, or with none, cannot be told apart and merge.
    colourways = defaultdict(list)
    for look in looks:
        its_own = photos[look] or [photo for photo in gallery if described[photo] == look]
        colourways[frozenset(its_own)].append(look)
    if len(colourways) < 2:
        alias = f"{group}-{min(looks)}" if looks else ""
        return [_entry(group, rows, _photos(rows), alias)]
    bare, unplaced = next(iter(colourways.get(frozenset(), ())), None), list[PhotoRef]()
    for photo in gallery:
        file_name = photo.name.partition("?")[0].rpartition("/")[2]
        owner = described[photo] or _named_in(file_name, group, looks) or bare
        (photos[owner] if owner else unplaced).append(photo)
    general = [*general, ProductRow(group, "", fields={"style": group}, general=True)]
    return [
        _entry(
            f"{group}-{min(each)}",
            [*(row for look in each for row in looks[look]), *general],
            [photo for look in each for photo in photos[look]],
            group,
            unplaced,
        )
        for each in colourways.values()
    ]


def _named_in(text: str, group: str, looks: Iterable[str]) -> str | None:
    """The one look that the text names, beside the group's own name."""
    if not text:
        return None
    words = f"-{_slug(text)}-".replace(f"-{_slug(group)}-", "-", 1)
    # Chinese and Japanese have no spaces.
    found = [x for x in looks if f"-{x}-" in words or (x >= "\u3040" and x in words)]
    longest = max(found, key=len, default="")
    return longest if found and all(look in longest for look in found) else None


@lru_cache(4096)
def _slug(text: str) -> str:
    return re.sub(r"[\W_]+", "-", text.casefold()).strip("-") or text


def _photos(rows: Iterable[ProductRow]) -> list[PhotoRef]:
    return list(dict.fromkeys([photo for row in rows for photo in row.photos]))


def _entry(
    product_id: str,
    rows: Sequence[ProductRow],
    photos: Sequence[PhotoRef],
    alias: str,
    gallery: Sequence[PhotoRef] = (),
) -> Entry:
    general = [row for row in rows if row.general]
    specific = [row for row in rows if not row.general]
    on_sale = [row for row in specific if not row.hidden]
    stated = any(row.hidden is not None for row in rows)
    hidden = any(row.hidden for row in general) or bool(specific and not on_sale)
    fields, variants = _fields_and_variants(general, on_sale or specific)
    return Entry(
        product_id,
        rows[0].place,
        tuple(dict.fromkeys(photos)),
        next((row.name for row in [*general, *specific] if row.name), ""),
        fields,
        variants,
        ("hidden" if hidden else "on sale") if stated else "listed" if photos else None,
        alias,
        tuple(gallery),
    )


def _fields_and_variants(
    general: Sequence[ProductRow], specific: Sequence[ProductRow]
) -> tuple[Fields, tuple[Variant, ...]]:
    """What the general rows say counts only where the others are silent."""
    fields: dict[str, str] = {}
    for row in general:
        fields |= {name: value for name, value in row.fields.items() if not fields.get(name)}
    own = []
    for name in {name: None for row in specific for name in row.fields}:
        values, key = [row.fields.get(name, "") for row in specific], field_key(name)
        differ = len({*values} - {""}) > 1
        # Tables often give the price once, in the first of a product's rows.
        is_given_once = key == "price" and not differ and not all(values) and any(values)
        if (key in _OF_A_VARIANT and not is_given_once) or (differ and key not in _OF_A_PRODUCT):
            own.append(name)
            if all(values) or not fields.get(name):
                fields.pop(name, None)
        elif not (fields.get(name) and key == "description"):
            fields[name] = next(filter(None, values), fields.get(name, ""))
    variants: list[Variant] = []
    for before, row in zip([None, *specific], specific, strict=False):
        variant = Variant({name: row.fields.get(name, "") for name in own}, row.sale)
        is_only_a_photo = before and before.photos != row.photos and variant == variants[-1]
        if not before or (any(variant.fields.values()) and not is_only_a_photo):
            variants.append(variant)
    return fields, tuple(variants) if own or any(each.sale for each in variants) else ()
