"""The one table reader: every cell comes back as the text that the user typed."""

import csv
import io
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import charset_normalizer

from core.errors import RackmatchError

SUFFIXES = frozenset({".csv", ".tsv", ".txt"})
DELIMITERS = ",;\t|"
HEADER_SEARCH_ROWS = 20


@dataclass(frozen=True)
class Row:
    """`place` names the file and the row as a spreadsheet numbers it."""

    place: str
    cells: Mapping[str, str]

    def __getitem__(self, column: str | None) -> str:
        return self.cells.get(column or "", "")


@dataclass(frozen=True)
class Table:
    path: Path
    columns: tuple[str, ...]
    rows: tuple[Row, ...]

    def column(self, *names: str) -> str | None:
        """The table's own spelling of the first of these plain names that it has."""
        spellings = {plain(column): column for column in self.columns}
        return next((spellings[name] for name in names if name in spellings), None)


def plain(header: str) -> str:
    """A header without its case, spacing or punctuation."""
    return re.sub(r"[\W_]", "", header.casefold())


def read_table(path: Path, known: Collection[str]) -> Table:
    """The header is the early row with the most `known` plain names, under any delimiter."""
    if not path.is_file():
        raise RackmatchError(f'No table at "{path}".')
    text = charset_normalizer.from_path(path).best()
    if text is None:
        raise RackmatchError(f"{path.name} is not a text table. Save it as CSV.")

    def lines(delimiter: str) -> Iterator[list[str]]:
        try:
            for line in csv.reader(io.StringIO(str(text), newline=""), delimiter=delimiter):
                yield [cell.strip() for cell in line]
        except csv.Error as error:
            raise RackmatchError(f"{path.name} is not a readable table: {error}.") from None

    candidates = [
        (sum(plain(cell) in known for cell in line), -number, len(line), delimiter)
        for delimiter in DELIMITERS
        for number, line in zip(range(HEADER_SEARCH_ROWS), lines(delimiter), strict=False)
        if any(line)
    ]
    if not candidates:
        raise RackmatchError(f"{path.name} is empty.")
    _, above, _, delimiter = max(candidates)
    header, *body = list(lines(delimiter))[-above:]
    rows = (
        Row(f"{path.name}, row {number}", dict(zip(header, line, strict=False)))
        for number, line in enumerate(body, 2 - above)
        if any(line)
    )
    return Table(path, tuple(filter(None, header)), tuple(rows))
