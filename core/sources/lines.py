"""What the readers of CSV and Excel files have in common."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Line:
    """A row's cells, before any header is known. `number` is the one that a spreadsheet shows."""

    number: int
    cells: list[str]
    fault: str = ""
