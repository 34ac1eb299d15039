"""What the rows of every format of product table are read for alike."""

import html
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

from core.catalogue.records import Skipped
from core.catalogue.variants import NO_SALE
from core.errors import RackmatchError
from core.sources import formats, offers
from core.sources.columns import Columns
from core.sources.entries import PhotoRef
from core.sources.finder import PhotoFinder
from core.sources.grouping import ProductRow
from core.sources.photo_cells import split_photos
from core.sources.tables import Row

Getter = Callable[[Row], str]

_UNSHOWN = re.compile(r"<(script|style)\b.*?(?:</\1>|\Z)|<!--.*?(?:-->|\Z)", re.I | re.DOTALL)
_BREAK = re.compile(r"</?(?:p|br|div|li|tr|h\d)\b[^<>]*>|\\n", re.IGNORECASE)
_TAG = re.compile(r"</?[a-z][^<>]*>", re.IGNORECASE)


@dataclass
class RowReader:
    """With no photo column, a product's photos are those named by its id, under the rule `ids`."""

    columns: Columns
    finder: PhotoFinder
    ids: str | None
    skipped: list[Skipped] = field(default_factory=list)

    def getter(self, *names: str) -> Getter:
        column = self.columns.table.column(*names) or ""
        return lambda row: row.cells.get(column, "")

    def photos(self, *cells: str, alt: str = "") -> tuple[PhotoRef, ...]:
        if not any(cells):
            return ()
        return tuple(self.finder.find(name, alt) for cell in cells for name in split_photos(cell))

    def read(self, row: Row, alt: str = "") -> ProductRow:
        columns, cells = self.columns, row.cells
        product_id = columns.cell(row, "id")
        if photo_columns := columns.roles["photo"]:
            photos = self.photos(*map(row.target, photo_columns), alt=alt)
        else:
            photos = tuple(self.finder.named_by(product_id, self.ids))
        fields = {name: cells.get(column, "") for name, column in columns.fields.items()}
        if "link" in fields:
            fields["link"] = row.target(columns.fields["link"])
        if fields.get("description") and columns.format is not formats.PLAIN:
            fields["description"] = without_markup(fields["description"])
        name, colour = columns.cell(row, "name"), columns.cell(row, "colour")
        hidden = offers.is_hidden(*[cells[each] for each in self._statuses if each in cells])
        read = ProductRow(product_id, row.place, name, colour, photos, fields, hidden=hidden)
        read.sale = NO_SALE if self._sale[0] else None
        if self._sale[0] in cells:
            try:
                read.sale = offers.sale(*(row[column] for column in self._sale))
            except RackmatchError as error:
                self.skipped.append(Skipped(row.place, f"{error} The regular price counts."))
        return read

    @cached_property
    def _statuses(self) -> list[str]:
        return self.columns.table.matching(formats.STATUS)

    @cached_property
    def _sale(self) -> list[str | None]:
        price, *dates = map(self.columns.table.column, formats.SALE)
        return [None if price in self.columns.roles["price"] else price, *dates]


def without_markup(text: str) -> str:
    text = html.unescape(_TAG.sub("", _BREAK.sub("\n", _UNSHOWN.sub("", text))))
    return "\n".join(filter(None, map(str.strip, text.splitlines())))
