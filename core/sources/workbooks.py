"""Reading Excel workbooks as the text that their cells show."""

import datetime
import io
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

import openpyxl

from core.errors import RackmatchError
from core.sources import archives, limits
from core.sources.lines import Line
from core.sources.workbook_links import Links, sheet_links

EXCEL_ROWS = 2**20
# It warns of every style and extension that it leaves out.
warnings.filterwarnings("ignore", module="openpyxl")


def readings(path: Path) -> dict[str, Iterator[Line]]:
    """The lines of each visible sheet."""
    with _damage_explained(path), archives.opened(path, limits.WORKBOOK_BYTES) as archive:
        book = openpyxl.load_workbook(
            io.BytesIO(path.read_bytes()), read_only=True, data_only=True, keep_links=False
        )
        visible: list[Any] = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
        links = [sheet_links(archive, sheet._worksheet_path) for sheet in visible]
    return {s.title: _lines(s, its, path) for s, its in zip(visible, links, strict=True)}


def _lines(sheet: Any, links: Links, path: Path) -> Iterator[Line]:
    sheet.reset_dimensions()  # Many programs state a sheet's size wrongly.
    cells = 0
    with _damage_explained(path):
        for number, row in enumerate(islice(sheet.iter_rows(), EXCEL_ROWS), 1):
            limits.check(cells := cells + len(row), limits.TABLE_CELLS, path.name, "cells")
            shown, behind = [_shown(cell) for cell in row], links.get(number, {})
            shown += [""] * (max(behind, default=-1) + 1 - len(shown))
            for position, link in behind.items():
                if shown[position] in ("", "0") or shown[position].startswith("#"):
                    shown[position] = link
            yield Line(number, shown, links=behind)


def _shown(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    if isinstance(value, bool) or not isinstance(value, int | float):
        return str(value)
    whole = value == int(value)
    if whole and re.fullmatch("0+", cell.number_format):
        return str(int(value)).zfill(len(cell.number_format))
    if decimals := re.search(r"0\.(0+)(?![0%E])", cell.number_format):
        return f"{value:.{len(decimals[1])}f}"
    return str(int(value)) if whole else f"{value:.15g}"


@contextmanager
def _damage_explained(path: Path) -> Iterator[None]:
    try:
        yield
    except (RackmatchError, MemoryError):
        raise
    except Exception as error:  # openpyxl lets the errors of its parsers through, of any type.
        raise RackmatchError(
            f"{path.name} is not a readable workbook ({error}). Save it again as xlsx or CSV."
        ) from None
