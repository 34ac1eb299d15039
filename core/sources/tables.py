"""The one table reader: every cell comes back as the text that the user typed."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path

from core.errors import RackmatchError
from core.fields import plain
from core.sources import delimited, limits, xml_feeds
from core.sources.lines import HEADER_SEARCH_ROWS, Line
from core.sources.surplus import rejoined
from core.spreadsheets import link_in, unguarded

WORKBOOKS = frozenset({".xlsx", ".xlsm"})
OTHER_SPREADSHEETS = frozenset({".xls", ".xlsb", ".ods", ".numbers"})
SUFFIXES = frozenset({".csv", ".tsv", ".txt", ".xml"}) | WORKBOOKS | OTHER_SPREADSHEETS
INVISIBLE = "\ufeff\u200b\x1a\x00"

ImpliedHeader = Callable[[Sequence[str]], Sequence[str]]
"""Given a row's cells: the columns of the headerless format that it is in, or none."""


@dataclass(slots=True)
class Row:
    """`place` names the file and the row. With a `fault`, cells may be under the wrong columns.

    `is_cut_off` marks a last row that is shorter than all the others, and has no line break.
    """

    place: str
    cells: Mapping[str, str]
    fault: str = ""
    is_cut_off: bool = False
    links: Mapping[str, str] = field(default_factory=dict)

    def target(self, column: str) -> str:
        """The address in a cell, or else the one that a spreadsheet has behind it."""
        text = self[column]
        if self.links and "://" not in text:
            return self.links.get(column, text)
        return link_in(text) or text if text.startswith("=") else text

    def __getitem__(self, column: str | None) -> str:
        return self.cells.get(column or "", "")


@dataclass(frozen=True)
class Table:
    """`headers` gives each column's plain name. A repeated header gets its position added."""

    path: Path
    headers: Mapping[str, str]
    rows: tuple[Row, ...]

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(self.headers)

    def matching(self, pattern: str) -> list[str]:
        return [column for column, name in self.headers.items() if re.fullmatch(pattern, name)]

    def column(self, *names: str) -> str | None:
        """The table's own spelling of the first of these plain names that it has."""
        found = next(filter(None, map(self.matching, names)), [])
        if any(row[other] != row[found[0]] for other in found[1:] for row in self.rows):
            raise RackmatchError(
                f'{self.path.name} has the columns "{found[0]}" and "{found[1]}", which differ. '
                "Rename or remove one."
            )
        return found[0] if found else None


def read_table(path: Path, known: Collection[str], implied: ImpliedHeader = lambda _: ()) -> Table:
    """The header is the early row with the most `known` plain names, in any reading of the file."""
    readings = _readings(path)
    starts = {key: list(islice(lines, HEADER_SEARCH_ROWS)) for key, lines in readings.items()}
    candidates = [
        (_likeness(header, known), key, header)
        for key, lines in starts.items()
        for line in lines
        for header in (line, Line(0, list(implied(line.cells))))
        if any(map(_tidy, header.cells))
    ]
    if not candidates:
        raise RackmatchError(f"{path.name} is empty.")
    _, key, header = max(candidates, key=lambda candidate: candidate[0])
    if header.fault:
        raise RackmatchError(f"{path.name}, row {header.number}: {header.fault}")
    names = _trimmed([_tidy(cell) for cell in header.cells])
    limits.check(len(names), limits.TABLE_COLUMNS, path.name, "columns")
    body, cut_off = _body(chain(starts[key], readings[key]), header, path.name)
    limits.check(len(body) * len(names), limits.TABLE_CELLS, path.name, "cells")
    if path.suffix.lower() in WORKBOOKS:
        _check_one_sheet(starts, names, path.name)
    else:
        body = rejoined(body, names, key)
    columns = _distinct(names)
    headers = {column: plain(name) for column, name in zip(columns, names, strict=True) if name}
    place = f"{path.name}, {'item' if path.suffix.lower() == '.xml' else 'row'}"
    rows = (_row(line, columns, place, line.number == cut_off) for line in body)
    return Table(path, headers, tuple(row for row in rows if row.cells or row.fault))


def _readings(path: Path) -> dict[str, Iterator[Line]]:
    if not path.is_file():
        raise RackmatchError(f'No table at "{path}".')
    if path.suffix.lower() in OTHER_SPREADSHEETS:
        raise RackmatchError(
            f"{path.name} is in a format that is not read. Save it as xlsx or CSV."
        )
    limits.check(path.stat().st_size, limits.TABLE_BYTES, path.name, "bytes")
    if path.suffix.lower() in WORKBOOKS:
        from core.sources import workbooks

        return workbooks.readings(path)
    return (xml_feeds if path.suffix.lower() == ".xml" else delimited).readings(path)


def _likeness(line: Line, known: Collection[str]) -> tuple[int, bool, int, int]:
    """Orders lines by how much they look like the header. A title has one cell."""
    names = set(map(plain, line.cells)) - {""}
    return len(names.intersection(known)), len(names) > 1, -line.number, len(names)


def _body(lines: Iterator[Line], header: Line, name: str) -> tuple[list[Line], int | None]:
    """The lines under the header, but for empty ones and its repeats; and one that is cut off."""
    body, widths, repeat = [], [], _trimmed(header.cells)
    for line in lines:
        if line.number > header.number and (cells := _trimmed(line.cells)) not in ([], repeat):
            widths.append(len(line.cells))
            line.cells = cells
            body.append(line)
            limits.check(len(body), limits.TABLE_ROWS, name, "rows")
    last = next((i for i, line in enumerate(body) if line.unended), None)
    if last is None:
        return body, None
    if body[last].fault:
        # Unless whole rows follow a quote that is never closed, the rest is the text inside it.
        is_stray = not body[-1].unended and widths[-1] == len(header.cells)
        return (body, None) if is_stray else (body[: last + 1], body[last].number)
    return body, body[last].number if widths[-1] < min([len(repeat), *widths[:-1]]) else None


def _check_one_sheet(sheets: Mapping[str, list[Line]], names: list[str], name: str) -> None:
    alike = [
        title
        for title, lines in sheets.items()
        if any({*map(_tidy, line.cells), ""} == {*names, ""} for line in lines)
    ]
    if len(alike) > 1:
        raise RackmatchError(
            f'{name} has the same header on the sheets "{alike[0]}" and "{alike[1]}". '
            "Put the rows on one sheet, or hide the sheets to leave out."
        )


def _row(line: Line, columns: Sequence[str], place: str, is_cut_off: bool) -> Row:
    pairs = zip(columns, line.cells, strict=False)
    cells = {column: text for column, cell in pairs if cell and column and (text := _tidy(cell))}
    links = {columns[i]: link for i, link in line.links.items() if i < len(columns)}
    return Row(f"{place} {line.number}", cells, line.fault, is_cut_off, links)


def _distinct(names: Sequence[str]) -> list[str]:
    columns: list[str] = []
    taken: set[str] = set()
    for number, name in enumerate(names, 1):
        column = name
        while column and column in taken:
            column = f"{column} (column {number})"
        columns.append(column)
        taken.add(column)
    return columns


def _tidy(cell: str) -> str:
    if cell[:1].isalnum() and cell[-1].isalnum() and cell.isascii() and "\r" not in cell:
        return cell
    text = unguarded(cell.strip(INVISIBLE).lstrip()).strip()
    return unicodedata.normalize("NFC", text).replace("\r\n", "\n")


def _trimmed(cells: list[str]) -> list[str]:
    end = len(cells)
    while end and not cells[end - 1].strip():
        end -= 1
    return cells[:end]
