"""The rows of Shopify's product export."""

from collections.abc import Sequence

from core.fields import IN_STOCK, OFFER, ON_BACK_ORDER, can_be_ordered
from core.sources.grouping import ProductRow
from core.sources.options import apply_options
from core.sources.row_reader import RowReader
from core.sources.tables import Row

_OF_A_VARIANT = (*OFFER, "sku", "barcode")
_TRACKER = ("variantinventorytracker", "inventorytracker")


def read_shopify(reader: RowReader, rows: Sequence[Row]) -> list[ProductRow]:
    """A row may hold a variant and one of the gallery's photos, which are unrelated."""
    own_photo, alt = reader.getter("variantimage", "variantimageurl"), reader.getter("imagealttext")
    options = [(reader.getter(f"option{n}name"), reader.getter(f"option{n}value")) for n in "123"]
    tracker, table = reader.getter(*_TRACKER), reader.columns.table
    policy = reader.getter("variantinventorypolicy", "continuesellingwhenoutofstock")
    says_tracked, has_options = table.column(*_TRACKER), table.column("option1name")
    names: dict[str, list[str]] = {}
    read = []
    for row in rows:
        whole = reader.read(row, alt(row))
        fields = {key: whole.fields.pop(key) for key in _OF_A_VARIANT if key in whole.fields}
        if is_first := whole.group not in names:
            names[whole.group] = [name(row) for name, _ in options]
        whole.general = True
        read += [whole] * (is_first or bool(whole.photos) or any(whole.fields.values()))
        values = [value(row) for _, value in options]
        if not (any(values) or any(fields.values()) or own_photo(row)):
            continue
        if says_tracked and not tracker(row):
            fields["stock"] = IN_STOCK
        elif policy(row).casefold() in ("continue", "true", "yes"):
            fields |= {} if can_be_ordered(fields.get("stock", "")) else {"stock": ON_BACK_ORDER}
        # Shopify puts an apostrophe before codes, so that spreadsheets keep their zeros.
        fields |= {
            key: fields[key].removeprefix("'") for key in ("sku", "barcode") if key in fields
        }
        fields |= {"size": ""} if has_options else {}
        chosen = zip(names[whole.group], values, strict=True)
        variant = ProductRow(whole.group, row.place, "", whole.look, reader.photos(own_photo(row)))
        variant.fields = fields
        variant.options = {n: v for n, v in chosen if n and v and v != "Default Title"}
        read.append(variant)
    apply_options(read)
    return read
