"""Splitting CSV and TSV text into cells, without guessing where a row is broken."""

import csv
import re
from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path

from core.errors import RackmatchError
from core.sources import limits
from core.sources.lines import HEADER_SEARCH_ROWS, Line
from core.sources.text import table_encodings, to_text

DELIMITERS = ",;\t|"
MAX_CELLS_PER_LINE = 100_000
MAX_BROKEN_QUOTES = 100
BROKEN_QUOTE = 'A quote (") is not closed where its cell ends. Remove it, or quote the whole cell.'
# A shop's descriptions can hold whole photos as text.
csv.field_size_limit(limits.TABLE_BYTES)


def readings(path: Path) -> dict[str, Iterator[Line]]:
    """The file's lines under each delimiter."""
    text = to_text(data := path.read_bytes(), table_encodings(data))
    if text is None:
        raise RackmatchError(f'{path.name} is not a text table. Save it as "CSV UTF-8" or xlsx.')
    limits.check(sum(map(text.count, DELIMITERS)), limits.TABLE_CELLS, path.name, "cells")
    # A cell may hold line breaks, so there can be many more lines than rows.
    limits.check(max(map(text.count, "\r\n")), 10 * limits.TABLE_ROWS, path.name, "lines")
    physical = re.findall(r"[^\r\n]*(?:\r*\n|\r)|[^\r\n]+", re.sub(r"\r+", "\r", text))
    return {delimiter: _lines(physical, delimiter, path.name) for delimiter in DELIMITERS}


def _lines(physical: Sequence[str], delimiter: str, name: str) -> Iterator[Line]:
    """After a broken quote, reading goes on at the next line, so that it swallows no rows."""
    start = broken = width = 0
    for number in count(1):
        if start == len(physical):
            return
        # A long description may hold many commas too, so this is only a bound on memory.
        limits.check(physical[start].count(delimiter), MAX_CELLS_PER_LINE, name, "cells in a row")
        reader = csv.reader(
            map(physical.__getitem__, range(start, len(physical))),
            delimiter=delimiter,
            strict=True,
            skipinitialspace=_is_spaced(physical[start], delimiter),
        )
        try:
            cells, is_open = next(reader), False
        except csv.Error as error:
            cells, is_open = None, "end of data" in str(error)
        taken = physical[start : start + reader.line_num] if cells is not None else ()
        if cells is None or _are_rows(taken, delimiter, width):
            taken, cells = physical[start : start + 1], _literal(physical[start], delimiter, width)
        start += len(taken)
        if cells is not None:
            width = max(width, len(cells)) if number <= HEADER_SEARCH_ROWS else width
            yield Line(number, cells, unended=not taken[-1].endswith(("\r", "\n")))
        elif (broken := broken + 1) > MAX_BROKEN_QUOTES:
            raise RackmatchError(f"{name}, row {number}, and many before it: {BROKEN_QUOTE}")
        else:
            yield Line(number, taken[0].replace('"', "").split(delimiter), BROKEN_QUOTE, is_open)


def _literal(line: str, delimiter: str, width: int) -> list[str] | None:
    """The cells of a whole row whose quotes are its own text, as in a feed that quotes nothing."""
    cells = line.rstrip("\r\n").split(delimiter)
    are_paired = not any(cell.count('"') % 2 for cell in cells)
    if len(cells) == width > 1 and (are_paired or (delimiter == "\t" and line[-1] in "\r\n")):
        return [re.sub(r'^"([^"]*)"$', r"\1", cell) for cell in cells]
    return None


def _is_spaced(line: str, delimiter: str) -> bool:
    """Whether it was typed as `a, "b, c"`. In any other line, a space marks a split text."""
    return line.partition(delimiter)[2].startswith(" ") and f'{delimiter} "' in line


def _are_rows(lines: Sequence[str], delimiter: str, width: int) -> bool:
    """Whether a stray quote, and an inch mark further down, have made one cell of whole rows."""
    if len(lines) < 2 or lines[0].count('"') > 1:
        return False
    rows = [line for line in lines if line.strip()]
    are_whole = all(line.count(delimiter) == width - 1 > 0 for line in rows)
    return are_whole and (len(rows) > 2 or delimiter == "\t" or bool(re.search(r'\d"', rows[-1])))
