"""Reading each format of product table as rows, and those as products."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from operator import and_

from core.catalogue.records import Skipped
from core.errors import RackmatchError
from core.fields import OFFER, OUT_OF_STOCK, SIZE, SKU, field_key, value_of
from core.kinds import near
from core.sources import formats
from core.sources.columns import Columns
from core.sources.entries import Contents, Entry
from core.sources.finder import PhotoFinder
from core.sources.grouping import ProductRow, grouped, to_entries
from core.sources.row_reader import RowReader
from core.sources.shopify import read_shopify
from core.sources.tables import Row
from core.sources.woocommerce import read_woocommerce

ROUNDED_ID = re.compile(r"\d[.,]\d+E\+\d+")
CUT_OFF = "The file ends in the middle of this row. If the row is whole, add a line break after it."
MAX_COLOURWAYS = 30


def read_products(columns: Columns, finder: PhotoFinder, ids: str | None = None) -> Contents:
    """With no photo column, a product's photos are those named by its id, under the rule `ids`."""
    table = columns.table
    if not columns.roles["id"]:
        raise RackmatchError(
            f'{table.path.name} has no "id" column. Map one of its columns to id (--map id=COLUMN)'
            f": {', '.join(table.columns)}."
        )
    reader = RowReader(columns, finder, ids)
    other_ids = table.matching("id|parent") if columns.format is formats.WOOCOMMERCE else []
    faults = [(row, _fault(row, columns.cell(row, "id"), other_ids)) for row in table.rows]
    rows = [row for row, fault in faults if not fault]
    read = READERS[columns.format.title](reader, rows)
    if table.matching(formats.STATUS):
        _fill_statuses(read, from_first_row=columns.format is formats.PLAIN)
    if not columns.roles["photo"]:
        _withdraw_sizes(read)
    entries, repeated = to_entries(read)
    if _styles_are_words(entries, columns):
        entries = [replace(entry, standalone=True) for entry in entries]
    if not columns.roles["photo"]:
        is_price_list = bool(columns.fields.keys() & OFFER) and not columns.roles["name"]
        entries = [_as_partial(e) if is_price_list or not e.photos else e for e in entries]
    return Contents(
        entries,
        [
            *(Skipped(row.place, fault) for row, fault in faults if fault),
            *repeated,
            *reader.skipped,
        ],
        unread=frozenset(cell for row, fault in faults if fault for cell in row.cells.values()),
        cut_off=next((row.place for row in table.rows if row.is_cut_off), ""),
        ids_are_skus=table.headers[columns.roles["id"][0]] in SKU,
    )


def _fill_statuses(rows: Sequence[ProductRow], *, from_first_row: bool) -> None:
    """Feeds leave "active" out. People give a status once, in the first of a product's rows."""
    for group in grouped(rows).values():
        for row in group if any(row.photos for row in group) else ():
            if row.hidden is None:
                row.hidden = from_first_row and bool(group[0].hidden)


def _withdraw_sizes(rows: Sequence[ProductRow]) -> None:
    """In a table that may not list them all, a size that is not on sale only cannot be ordered."""
    for row in rows:
        if row.hidden and not row.photos and value_of(row.fields, SIZE):
            row.fields = {k: v for k, v in row.fields.items() if field_key(k) != "status"}
            row.fields["stock"], row.hidden = OUT_OF_STOCK, None


def _as_partial(entry: Entry) -> Entry:
    """For a table that updates products, and does not describe them whole."""
    selling = None if entry.selling == "listed" else entry.selling
    return replace(entry, partial=True, selling=selling)


def _fault(row: Row, product_id: str, other_ids: Sequence[str]) -> str:
    if row.fault or row.is_cut_off:
        return row.fault or CUT_OFF
    if ROUNDED_ID.fullmatch(product_id):
        return f"A spreadsheet rounded the id to {product_id}. Format the column as text."
    return (
        "" if product_id or any(row[each] for each in other_ids) else "The row has no product id."
    )


def _styles_are_words(entries: Sequence[Entry], columns: Columns) -> bool:
    """Whether the column holds words such as "casual", and not codes that link colourways."""
    if columns.format is formats.VISION:
        return True
    if columns.table.headers.get(columns.fields.get("style", "")) != "style":
        return False
    by_style = defaultdict(list)
    for entry in entries:
        if (style := entry.fields.get("style")) and not re.search(r"\d", style):
            by_style[style].append(entry)

    def is_mixed(its_entries: Sequence[Entry]) -> bool:
        kinds = [near(kinds) for entry in its_entries if (kinds := entry.product.kinds)]
        return bool(kinds) and not reduce(and_, kinds)

    return any(len(each) > MAX_COLOURWAYS or is_mixed(each) for each in by_style.values())


def _plain(reader: RowReader, rows: Sequence[Row]) -> list[ProductRow]:
    """Sizes with ids of their own are one product, under the first id, if all else is the same."""
    first_ids: dict[object, str] = {}
    read = [reader.read(row) for row in rows]
    own_ids = {id(each): each.group for each in read}
    for row, each in zip(rows, read, strict=True):
        if (size := reader.columns.cell(row, "size")) and each.photos:
            words = [w for w in re.findall(r"\w+", each.name) if w not in re.findall(r"\w+", size)]
            same = (reader.columns.cell(row, "style"), *words, each.look, each.photos)
            each.group = first_ids.setdefault(same, each.group)
    for group in grouped(read).values() if first_ids else ():
        if len({own_ids[id(each)] for each in group}) > 1:
            for each in (each for each in group if not value_of(each.fields, SKU)):
                each.fields["sku"] = own_ids[id(each)]
    return read


def _merchant(reader: RowReader, rows: Sequence[Row]) -> list[ProductRow]:
    pattern, read = reader.getter("g?pattern"), _plain(reader, rows)
    first_ids: dict[object, str] = {}
    for row, each in zip(rows, read, strict=True):
        if not value_of(each.fields, SKU):
            each.fields["sku"] = reader.columns.cell(row, "id")
        if style := reader.columns.cell(row, "style"):
            look = f"{each.look} {pattern(row)}".strip()
            each.look = look or first_ids.setdefault((style, each.photos[:1]), each.group)
            each.group = style
    return read


def _vision(reader: RowReader, rows: Sequence[Row]) -> list[ProductRow]:
    labels, outline = reader.getter("labels"), reader.getter("boundingpoly")
    read = [reader.read(row) for row in rows]
    for row, each in zip(rows, read, strict=True):
        fields = defaultdict(list)
        for key, _, value in (label.partition("=") for label in labels(row).split(",")):
            if key.strip() and value.strip():
                fields[key.strip()].append(value.strip())
        each.fields |= {key: ", ".join(values) for key, values in fields.items()}
        each.photos = tuple(replace(photo, outline=outline(row)) for photo in each.photos)
    return read


READERS = {
    formats.SHOPIFY.title: read_shopify,
    formats.WOOCOMMERCE.title: read_woocommerce,
    formats.MERCHANT.title: _merchant,
    formats.VISION.title: _vision,
    formats.PLAIN.title: _plain,
}
