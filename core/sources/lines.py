"""What the readers of CSV, Excel and XML files have in common."""

from collections.abc import Mapping
from dataclasses import dataclass, field

HEADER_SEARCH_ROWS = 30


@dataclass(slots=True)
class Line:
    """A row's cells, before any header is known. `number` is the one that a spreadsheet shows.

    A line is `unended` if the file ends before its line break or its closing quote. `links` has the
    address behind a spreadsheet's cell, by the cell's position.
    """

    number: int
    cells: list[str]
    fault: str = ""
    unended: bool = False
    links: Mapping[int, str] = field(default_factory=dict)
