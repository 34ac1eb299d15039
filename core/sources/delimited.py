"""Splitting CSV and TSV text into cells, without guessing where a row is broken."""

import csv
import re
from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path

from core.errors import RackmatchError
from core.sources import limits
from core.sources.lines import Line
from core.sources.text import TABLE_ENCODINGS, to_text

DELIMITERS = ",;\t|"
MAX_CELLS_PER_LINE = 100_000
MAX_BROKEN_QUOTES = 100
BROKEN_QUOTE = 'A quote (") is not closed where its cell ends. Remove it, or quote the whole cell.'
# A shop's descriptions can hold whole photos as text.
csv.field_size_limit(limits.TABLE_BYTES)


def readings(path: Path) -> dict[str, Iterator[Line]]:
    """The file's lines under each delimiter."""
    text = to_text(path.read_bytes(), TABLE_ENCODINGS)
    if text is None:
        raise RackmatchError(f'{path.name} is not a text table. Save it as "CSV UTF-8" or xlsx.')
    limits.check(sum(map(text.count, DELIMITERS)), limits.TABLE_CELLS, path.name, "cells")
    # A cell may hold line breaks, so there can be many more lines than rows.
    limits.check(max(map(text.count, "\r\n")), 10 * limits.TABLE_ROWS, path.name, "lines")
    physical = re.findall(r"[^\r\n]*(?:\r*\n|\r)|[^\r\n]+", re.sub(r"\r+", "\r", text))
    return {delimiter: _lines(physical, delimiter, path.name) for delimiter in DELIMITERS}


def _lines(physical: Sequence[str], delimiter: str, name: str) -> Iterator[Line]:
    """After a broken quote, reading goes on at the next line, so that it swallows no rows."""
    start = broken = 0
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
            cells = next(reader)
        except csv.Error:
            cells = None
        if cells is None or _are_rows(physical[start : start + reader.line_num], delimiter):
            if (broken := broken + 1) > MAX_BROKEN_QUOTES:
                raise RackmatchError(f"{name}, row {number}, and many before it: {BROKEN_QUOTE}")
            yield Line(number, physical[start].replace('"', "").split(delimiter), BROKEN_QUOTE)
            start += 1
        else:
            yield Line(number, cells)
            start += reader.line_num


def _is_spaced(line: str, delimiter: str) -> bool:
    """Whether it was typed as `a, "b, c"`. In any other line, a space marks a split text."""
    return line.partition(delimiter)[2].startswith(" ") and f'{delimiter} "' in line


def _are_rows(lines: Sequence[str], delimiter: str) -> bool:
    """Whether a stray quote, and an inch mark further down, have made one cell of whole rows."""
    widths = {line.count(delimiter) for line in lines if line.strip()}
    return len(lines) > 1 and len(widths) == 1 and widths != {0} and bool(lines[-1].strip('"\r\n'))
