"""Recognising WooCommerce's columns under translated headers.

It translates every header, but neither the order of the columns nor values such as `variable`. An
export may hold any of the columns, so they are aligned with the whole list by what they contain.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import cache

from core.sources.tables import Table

SAMPLE_ROWS = 2000
_TYPE = r"(?:simple|variable|variation|grouped|external)(?:, ?(?:downloadable|virtual))*"
_AMOUNT = r"\d+(?:[.,]\d+)?"
_DATE = r"\d+[-/.]\d+[-/.]\d.*"
_BRANDS = r"(?i)brands?|marken?|marques?|marcas?|marchi|merken|marki|varumärken|ブランド|бренды"


@dataclass(frozen=True)
class _Column:
    header: str
    values: Sequence[str]
    rows: int
    next_header: str

    def share(self, pattern: str) -> float:
        """Of its filled cells. An empty column could hold anything."""
        found = [bool(re.fullmatch(pattern, value, re.DOTALL | re.I)) for value in self.values]
        return sum(found) / len(found) if found else 1

    @property
    def filled(self) -> float:
        return len(self.values) / self.rows

    @property
    def asks(self) -> bool:
        return bool(re.search("[?\uff1f\u061f]", self.header))

    @property
    def has_unit(self) -> bool:
        return bool(re.search(r"[(\uff08].+[)\uff09]$", self.header))

    @property
    def is_like_next(self) -> bool:
        """Both prices have the word for "price" in their headers."""
        one, other = self.header.casefold(), self.next_header.casefold()
        shared = SequenceMatcher(None, one, other).find_longest_match().size
        return shared >= (2 if one >= "\u3040" else 4)


Score = Callable[[_Column], float]
"""How well a column fits: 0 for not at all, 1 for possibly, and more for probably."""


def _of(pattern: str, weight: float = 1, *, full: bool = False) -> Score:
    return lambda c: weight * (c.share(pattern) > 0.9 and not c.has_unit and c.filled >= full / 2)


def _text(weight: float = 1) -> Score:
    return lambda c: weight * (not c.values or c.share(f"-?{_AMOUNT}|{_DATE}") < 0.5)


def _measure(c: _Column) -> float:
    return 2 * (c.has_unit and c.share(r"[\d.,]+") == 1)


_FLAG = _of("[01]", full=True)
_COLUMNS: Sequence[tuple[str, Score]] = (
    ("id", _of(r"\d+", 2, full=True)),
    ("type", lambda c: 9 * (c.filled > 0.5 and c.share(_TYPE) > 0.5)),
    ("sku", lambda c: (len({*c.values}) > 0.9 * len(c.values) - 1) * (0.5 + c.share(r"\S+"))),
    ("gtin", lambda c: _of(r"[\d-]{8,}[\dX]?")(c) * (3 if "GTIN" in c.header else 0.5)),
    ("name", lambda c: 2 * (c.filled > 0.6 and c.share(f"-?{_AMOUNT}|.{{200,}}") < 0.5)),
    ("published", lambda c: _of("-1|0|1", 1.5, full=True)(c) * (not c.asks)),
    ("isfeatured", lambda c: _FLAG(c) * (1 + c.share("0") / 2)),
    ("visibilityincatalog", _of("visible|catalog|search|hidden", 3, full=True)),
    ("shortdescription", _text()),
    ("description", _text(1.1)),
    ("datesalepricestarts", _of(_DATE, 1.3)),
    ("datesalepriceends", _of(_DATE, 1.3)),
    ("taxstatus", _of("taxable|shipping|none", 3, full=True)),
    ("taxclass", _of(r"[a-z-]+")),
    ("instock", lambda c: _of("0|1|backorder", full=True)(c) * (1.6 - c.share("0") / 2)),
    ("stock", lambda c: _of(r"-?\d+|parent")(c) * (0.7 if _FLAG(c) else 1.3) * (not c.asks)),
    ("lowstockamount", _of(r"\d+", 0.8)),
    ("backordersallowed", _of("0|1|notify", full=True)),
    ("soldindividually", _FLAG),
    *((name, _measure) for name in ("weight", "length", "width", "height")),
    ("allowcustomerreviews", _FLAG),
    ("purchasenote", _text(0.9)),
    ("saleprice", lambda c: _of(_AMOUNT)(c) * (2 if c.is_like_next else 0.7)),
    ("regularprice", lambda c: _of(_AMOUNT, 2.5)(c) * (0 < c.share("[01]") < 1 or _is_priced(c))),
    ("categories", _text(1.2)),
    ("tags", _text(1.1)),
    ("shippingclass", _text(0.9)),
    ("images", lambda c: 9 * (bool(c.values) and c.share(r"\S*(?://.*|\.\w{3,4})") > 0.5)),
    ("downloadlimit", _of(r"-?\d+")),
    ("downloadexpirydays", _of(r"-?\d+")),
    ("parent", lambda c: 1.2 + 0.5 * bool(c.values) if c.filled < 1 else 0),
    *((name, _text(0.9)) for name in ("groupedproducts", "upsells", "crosssells")),
    ("externalurl", lambda c: _of("https?://.*")(c) * bool(c.values)),
    ("buttontext", _text(0.9)),
    ("position", _of(r"-?\d+", full=True)),
    ("brands", lambda c: 3 * bool(re.fullmatch(_BRANDS, c.header))),
)


def _is_priced(column: _Column) -> bool:
    return bool(column.values) and column.share("[01]") == 0


def in_english(table: Table) -> Table:
    """With the plain names of an English export, if it is WooCommerce's in another language."""
    if table.matching("type") and table.matching("images") and table.matching("name"):
        return table
    sample = [row for row in table.rows[:SAMPLE_ROWS] if not row.fault]
    rows = [r for r in sample if any(re.fullmatch(_TYPE, r[h].lower()) for h in table.columns[:2])]
    if len(rows) <= len(sample) / 2:
        return table

    def column(header: str, next_header: str) -> _Column:
        values = [row[header].removesuffix(".0") for row in rows if row[header]]
        return _Column(header, values, len(rows), next_header)

    fixed = [header for header in table.columns if not re.search(r"\d|:", header)]
    names = _aligned([*map(column, fixed, [*fixed[1:], ""])])
    if "images" not in names.values():
        return table
    names |= _attributes([header for header in table.columns if header not in fixed])
    return replace(table, headers={header: names.get(header, "") for header in table.columns})


def _aligned(columns: Sequence[_Column]) -> dict[str, str]:
    """The names, in their order, that fit the columns best."""

    @cache
    def best(i: int, j: int) -> tuple[float, tuple[tuple[str, str], ...]]:
        if i == len(columns) or j == len(_COLUMNS):
            return 0, ()
        (name, score), (total, pairs) = _COLUMNS[j], best(i + 1, j + 1)
        fit = score(columns[i])
        paired = [(total + fit, ((columns[i].header, name), *pairs))] * (fit > 0)
        return max([*paired, best(i, j + 1), best(i + 1, j)], key=lambda choice: choice[0])

    columns = columns[: 2 * len(_COLUMNS)]
    return dict(best(0, 0)[1])


def _attributes(headers: Sequence[str]) -> dict[str, str]:
    """An attribute's name and its values are the first two columns that carry its number."""
    downloads = [header for header in headers if "url" in header.casefold()]
    by_number = defaultdict(list)
    for position, header in enumerate(headers):
        # A download has an id, a name and a URL, in that order.
        is_download = any(
            other in downloads and SequenceMatcher(None, header, other).ratio() > 0.6
            for other in headers[position : position + 3]
        )
        if not is_download and ":" not in header:
            by_number[int(re.findall(r"\d+", header)[0])].append(header)
    return {
        header: f"attribute{number}{part}"
        for number, its_headers in by_number.items()
        for header, part in zip(its_headers, ("name", "values"), strict=False)
    }
