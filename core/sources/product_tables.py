"""Reading the rows of each format of product table as variants, and those as products."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from core.catalogue.records import Skipped, whole_number
from core.errors import RackmatchError
from core.sources import formats
from core.sources.columns import Columns
from core.sources.entries import Contents, PhotoRef
from core.sources.finder import PhotoFinder
from core.sources.folders import is_photo_name
from core.sources.tables import Row, plain
from core.sources.variants import Variant, merge

ROUNDED_ID = re.compile(r"\d[.,]\d+E\+\d+")
IN_STOCK: dict[int | None, str] = {1: "in stock", 0: "out of stock"}
URL = re.compile(r"\s*(?:https?|gs)://", re.IGNORECASE)


def read_products(columns: Columns, finder: PhotoFinder, ids: str | None = None) -> Contents:
    """With no photo column, a product's photos are those named by its id, under the rule `ids`."""
    table = columns.table
    if not columns.roles["id"]:
        raise RackmatchError(
            f'{table.path.name} has no "id" column. Map one of its columns to id (--map id=COLUMN)'
            f": {', '.join(table.columns)}."
        )
    reader = _Reader(columns, finder, ids)
    faults = [(row, reader.fault(row)) for row in table.rows]
    rows = [row for row, fault in faults if not fault]
    entries, unplaced = merge(READERS[columns.format.title](reader, rows))
    return Contents(
        entries,
        [*(Skipped(row.place, fault) for row, fault in faults if fault), *unplaced],
        unread=frozenset(cell for row, fault in faults if fault for cell in row.cells.values()),
    )


def split_photos(cell: str) -> list[str]:
    """File names and URLs may hold commas, so a list splits only where one evidently ends."""
    first, *rest = re.split(r"([,;|\n]|\s(?=https?://))", cell)
    photos = [first]
    for separator, piece in zip(rest[::2], rest[1::2], strict=True):
        if is_photo_name(photos[-1].strip()) or URL.match(piece) or not piece.strip():
            photos.append(piece)
        else:
            photos[-1] += separator + piece
    return [photo.strip(" \t\n,;|") for photo in photos if photo.strip(" \t\n,;|")]


@dataclass(frozen=True)
class _Reader:
    """What all formats read alike."""

    columns: Columns
    finder: PhotoFinder
    ids: str | None

    def getter(self, *names: str) -> Callable[[Row], str]:
        column = self.columns.table.column(*names)
        return lambda row: row[column]

    def fault(self, row: Row) -> str:
        product_id = self.columns.cell(row, "id")
        if row.fault:
            return row.fault
        if ROUNDED_ID.fullmatch(product_id):
            return f"A spreadsheet rounded the id to {product_id}. Format the column as text."
        if product_id or (
            self.columns.format is formats.WOOCOMMERCE
            and any(row[column] for column in self.columns.table.matching("id|parent"))
        ):
            return ""
        return "The row has no product id."

    def photos(self, *cells: str) -> tuple[PhotoRef, ...]:
        return tuple(self.finder.find(name) for cell in cells for name in split_photos(cell))

    def variant(self, row: Row) -> Variant:
        product_id = self.columns.cell(row, "id")
        if photo_columns := self.columns.roles["photo"]:
            photos = self.photos(*(row[column] for column in photo_columns))
        else:
            photos = tuple(self.finder.named_by(product_id, self.ids))
        fields = {name: row[column] for name, column in self.columns.fields.items()}
        name, colour = self.columns.cell(row, "name"), self.columns.cell(row, "colour")
        return Variant(product_id, row.place, name, colour, photos, fields)


def _plain(reader: _Reader, rows: Sequence[Row]) -> Iterator[Variant]:
    """Sizes with ids of their own are one product, under the first id, if all else is the same."""
    first_ids: dict[object, str] = {}
    for row in rows:
        variant = reader.variant(row)
        if (size := reader.columns.cell(row, "size")) and variant.photos:
            words = [
                w for w in re.findall(r"\w+", variant.name) if w not in re.findall(r"\w+", size)
            ]
            style = reader.columns.cell(row, "style")
            same = (style, *words, variant.look, variant.photos)
            variant = replace(variant, group=first_ids.setdefault(same, variant.group))
        yield variant


def _merchant(reader: _Reader, rows: Sequence[Row]) -> Iterator[Variant]:
    sale_price, pattern = reader.getter("g?saleprice"), reader.getter("g?pattern")
    first_ids: dict[object, str] = {}
    for row, variant in zip(rows, _plain(reader, rows), strict=True):
        if style := reader.columns.cell(row, "style"):
            look = f"{variant.look} {pattern(row)}".strip()
            look = look or first_ids.setdefault((style, variant.photos[:1]), variant.group)
            variant = replace(variant, group=style, look=look)
        yield _with_fields(variant, {"price": sale_price(row)})


def _shopify(reader: _Reader, rows: Sequence[Row]) -> Iterator[Variant]:
    """A row may hold a variant and one of the gallery's photos, which are unrelated."""
    own_photo = reader.getter("variantimage", "variantimageurl")
    options = [(reader.getter(f"option{n}name"), reader.getter(f"option{n}value")) for n in "123"]
    first_rows: dict[str, Row] = {}
    for row in rows:
        whole = reader.variant(row)
        first = first_rows.setdefault(whole.group, row)
        chosen = {
            name(first): value(row) for name, value in options if value(row) != "Default Title"
        }
        offer = {key: whole.fields.get(key, "") for key in ("price", "stock")}
        yield replace(whole, general=True)
        if any([*chosen.values(), *offer.values(), own_photo(row)]):
            photos = reader.photos(own_photo(row))
            yield _with_options(replace(whole, name="", photos=photos, fields=offer), chosen)


def _woocommerce(reader: _Reader, rows: Sequence[Row]) -> Iterator[Variant]:
    """A variation names its parent by SKU, or as `id:12`."""
    number, sku, parent = reader.getter("id"), reader.getter("sku"), reader.getter("parent")
    sale_price, in_stock = reader.getter("saleprice"), reader.getter("instock")
    attributes = [
        (reader.getter(f"attribute{n}name"), reader.getter(f"attribute{n}values?"))
        for n in range(1, len(reader.columns.table.matching(r"attribute\d+name")) + 1)
    ]
    ids = {
        reference: reader.columns.cell(row, "id") or number(row)
        for row in rows
        for reference in (f"id:{whole_number(number(row))}", sku(row))
        if reference
    }
    for row in rows:
        variant = reader.variant(row)
        group = ids.get(parent(row), parent(row).removeprefix("id:"))
        stock = IN_STOCK.get(whole_number(in_stock(row)), in_stock(row))
        offer = {"price": sale_price(row), "stock": variant.fields.get("stock") or stock}
        variant = replace(variant, group=group or variant.group or number(row), general=not group)
        chosen = {name(row): value(row) for name, value in attributes}
        yield _with_options(_with_fields(variant, offer), chosen)


def _vision(reader: _Reader, rows: Sequence[Row]) -> Iterator[Variant]:
    labels, outline = reader.getter("labels"), reader.getter("boundingpoly")
    for row in rows:
        variant = reader.variant(row)
        fields: dict[str, str] = {}
        for key, _, value in (label.partition("=") for label in labels(row).split(",")):
            fields[key.strip()] = ", ".join(filter(None, [fields.get(key.strip()), value.strip()]))
        photos = tuple(replace(photo, outline=outline(row)) for photo in variant.photos)
        yield _with_fields(replace(variant, photos=photos), fields)


def _with_fields(variant: Variant, fields: Mapping[str, str]) -> Variant:
    return replace(
        variant, fields={**variant.fields, **{k: v for k, v in fields.items() if k and v}}
    )


def _with_options(variant: Variant, options: Mapping[str, str]) -> Variant:
    """Options become fields. The look is the colour, or else every option but the size."""
    canonical = dict.fromkeys(formats.COLOUR, "colour") | dict.fromkeys(formats.SIZE, "size")
    fields = {canonical.get(plain(name), name.lower()): value for name, value in options.items()}
    others = " ".join(value for name, value in fields.items() if name != "size").strip()
    look = variant.look or fields.get("colour") or others
    return _with_fields(replace(variant, look=look), fields)


READERS = {
    formats.SHOPIFY.title: _shopify,
    formats.WOOCOMMERCE.title: _woocommerce,
    formats.MERCHANT.title: _merchant,
    formats.VISION.title: _vision,
    formats.PLAIN.title: _plain,
}
