"""The rows of WooCommerce's product export."""

from collections.abc import Sequence

from core.fields import IN_STOCK, ON_BACK_ORDER, OUT_OF_STOCK, can_be_ordered, whole_number
from core.sources.grouping import ProductRow
from core.sources.offers import is_hidden
from core.sources.options import apply_options
from core.sources.row_reader import RowReader, without_markup
from core.sources.tables import Row


def read_woocommerce(reader: RowReader, rows: Sequence[Row]) -> list[ProductRow]:
    """A variation names its parent by SKU, or as `id:12`."""
    number, sku, parent = reader.getter("id"), reader.getter("sku"), reader.getter("parent")
    in_stock, backorders = reader.getter("instock"), reader.getter("backordersallowed")
    summary, table = reader.getter("shortdescription"), reader.columns.table
    attributes = [
        (reader.getter(f"attribute{n}name"), reader.getter(f"attribute{n}values?"))
        for n in range(1, len(table.matching(r"attribute\d+name")) + 1)
    ]
    ids = {
        reference: reader.columns.cell(row, "id") or number(row)
        for row in rows
        for reference in (f"id:{whole_number(number(row))}", sku(row))
        if reference
    }
    groups = [ids.get(parent(row), parent(row).removeprefix("id:")) for row in rows]
    has_skus, published = table.column("sku"), reader.getter("published")
    parents, says_stock, read = set(groups), table.column("instock"), []
    for row, group in zip(rows, groups, strict=True):
        each = reader.read(row)
        each.group = group or each.group or number(row)
        each.general = not group and each.group in parents
        if published(row) and is_hidden(published(row)) is None:
            each.hidden = True
        if says_stock:
            count = each.fields.get("stock", "")
            each.fields["stock"] = _stock(count, in_stock(row), backorders(row))
        if each.general:
            each.fields.pop("barcode", None)
        elif has_skus:
            each.fields["sku"] = sku(row)
        if summary(row):
            texts = [without_markup(summary(row)), each.fields.get("description", "")]
            each.fields["description"] = "\n".join(dict.fromkeys(filter(None, texts)))
        each.options = {name(row): value(row) for name, value in attributes if name(row)}
        read.append(each)
    apply_options(read)
    return read


def _stock(count: str, status: str, backorders: str) -> str:
    """Empty where it is the parent's."""
    if status.casefold() == "backorder":
        return ON_BACK_ORDER
    is_counted = whole_number(count) is not None
    if whole_number(status) == 0:
        return count if is_counted and not can_be_ordered(count) else OUT_OF_STOCK
    if is_counted:
        is_spent = backorders in ("1", "notify") and not can_be_ordered(count)
        return ON_BACK_ORDER if is_spent else count
    return "" if count == "parent" else IN_STOCK if whole_number(status) else status
