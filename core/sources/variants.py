"""Merging a table's rows into products: sizes merge, and colourways with own photos stay apart."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from core.catalogue.records import Skipped, whole_number
from core.sources import formats
from core.sources.entries import Entry, PhotoRef
from core.sources.tables import plain


@dataclass(frozen=True)
class Variant:
    """A row. Those of one `group` are one product, unless they differ in `look` and `photos`.

    `look` is the colour, or what else sets a variant's photos apart. A row that is `general`
    describes the whole group: its photos are a gallery that may show any of the colours.
    """

    group: str
    place: str
    name: str = ""
    look: str = ""
    photos: tuple[PhotoRef, ...] = ()
    fields: Mapping[str, str] = field(default_factory=dict)
    general: bool = False


def merge(variants: Iterable[Variant]) -> tuple[list[Entry], list[Skipped]]:
    groups = defaultdict(list)
    for variant in variants:
        groups[variant.group].append(variant)
    entries: dict[str, Entry] = {}
    skipped: list[Skipped] = []
    for rows in groups.values():
        products, unplaced = _products(rows)
        skipped += unplaced
        for entry in products:
            if entry.id in entries:
                earlier = entries[entry.id].place
                reason = f'The id "{entry.id}" is also that of {earlier}. Change one.'
                skipped.append(Skipped(entry.place, reason))
            entries.setdefault(entry.id, entry)
    return list(entries.values()), skipped


def _products(rows: Sequence[Variant]) -> tuple[list[Entry], list[Skipped]]:
    group = rows[0].group
    general = [row for row in rows if row.general or not row.look]
    colourways = _colourways([row for row in rows if row.look and not row.general])
    if len(colourways) < 2:
        specific_first = sorted(rows, key=lambda row: row.general)
        alias = _colourway_id(colourways[0]) if colourways else ""
        return [replace(_entry(group, specific_first, _photos(rows)), alias=alias)], []
    photos = [_photos(colourway) for colourway in colourways]
    own = {photo for each in photos for photo in each}
    bare = next((i for i, each in enumerate(photos) if not each), None)
    unplaced = []
    for photo in (photo for photo in _photos(general) if photo not in own):
        owner = next(iter(_named_in(photo, colourways)), bare)
        if owner is None:
            reason = f'{photo.name} may show any colour of "{group}". Put the colour in its name.'
            unplaced.append(Skipped(rows[0].place, reason))
        else:
            photos[owner].append(photo)
    style = [Variant(group, "", fields={"style": group}, general=True)]
    return [
        replace(_entry(_colourway_id(each), [*each, *general, *style], its_photos), alias=group)
        for each, its_photos in zip(colourways, photos, strict=True)
    ], unplaced


def _colourways(rows: Sequence[Variant]) -> list[list[Variant]]:
    """Rows by look. Looks with the same photos, or with none, cannot be told apart and merge."""
    looks = defaultdict(list)
    for row in rows:
        looks[_slug(row.look)].append(row)
    by_photos: dict[frozenset[PhotoRef], list[Variant]] = defaultdict(list)
    for look in looks.values():
        by_photos[frozenset(_photos(look))] += look
    return list(by_photos.values())


def _named_in(photo: PhotoRef, colourways: Sequence[Sequence[Variant]]) -> list[int]:
    """The colourway whose look is in the photo's name, beside the group's own; if there is one."""
    file_name = _slug(photo.name.partition("?")[0].rpartition("/")[2])
    words = f"-{file_name}-".replace(f"-{_slug(colourways[0][0].group)}-", "-")
    looks = {_slug(row.look): i for i, rows in enumerate(colourways) for row in rows}
    found = [look for look in looks if f"-{look}-" in words]
    longest = max(found, key=len, default="")
    return [looks[longest]] if found and all(look in longest for look in found) else []


def _colourway_id(rows: Sequence[Variant]) -> str:
    return f"{rows[0].group}-{min(_slug(row.look) for row in rows)}"


def _slug(text: str) -> str:
    return re.sub(r"[\W_]+", "-", text.casefold()).strip("-") or text


def _photos(rows: Iterable[Variant]) -> list[PhotoRef]:
    return list(dict.fromkeys(photo for row in rows for photo in row.photos))


def _entry(product_id: str, rows: Sequence[Variant], photos: Sequence[PhotoRef]) -> Entry:
    """What the general rows say counts only where the others are silent, but for the name."""
    name = next((row.name for row in sorted(rows, key=lambda r: not r.general) if row.name), "")
    fields = dict(rows[0].fields)
    for key in dict.fromkeys(key for row in rows for key in row.fields) if rows[1:] else ():
        given = [row for row in rows if row.fields.get(key)]
        values = [row.fields[key] for row in given if row.general == given[0].general]
        fields[key] = _merged(key, values) if values else ""
    return Entry(product_id, rows[0].place, tuple(photos), name, fields)


def _merged(key: str, values: Sequence[str]) -> str:
    distinct = list(dict.fromkeys(values))
    if key == "stock":
        return _total_stock(values)
    if key == "price" and len(distinct) > 1:
        return f"{min(distinct, key=_amount)} – {max(distinct, key=_amount)}"
    return ", ".join(distinct) if plain(key) in (*formats.COLOUR, *formats.SIZE) else values[0]


def _total_stock(values: Sequence[str]) -> str:
    counts = [max(count, 0) for count in map(whole_number, values) if count is not None]
    available = [value for value in values if plain(value) in ("instock", "yes", "true")]
    if len(counts) == len(values):
        return str(sum(counts))
    return available[0] if available else " / ".join(dict.fromkeys(values))


def _amount(price: str) -> float:
    """Only to order one product's prices, which are shown as they were written."""
    number = re.sub(r"[^\d.,]", "", price).strip(".,")
    whole, *cents = re.split(r"[.,](?=\d\d?$)", number)
    return float(f"0{re.sub('[.,]', '', whole)}.{''.join(cents)}")
