"""Rows with more cells than the header has, because a delimiter in some text was not quoted."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

from core.sources.lines import Line

FREE_TEXT = re.compile(r"(name|title|description|notes?)$", re.IGNORECASE)


def rejoined(lines: Sequence[Line], header: Sequence[str], delimiter: str) -> list[Line]:
    """Mends the rows where it is evidently the last column that was split, and marks the rest."""
    width = len(header)
    whole = [line.cells for line in lines if len(line.cells) == width > 1]
    usual = {cells[-2] for cells in whole} if FREE_TEXT.search(header[-1]) else set()

    def mended(line: Line) -> Line:
        if line.fault or len(line.cells) <= width:
            return line
        first, pieces = line.cells[: width - 1], line.cells[width - 1 :]
        if _is_last_column(first, pieces, usual):
            return replace(line, cells=[*first, delimiter.join(pieces)])
        fault = (
            f"The row has {len(line.cells)} cells and the header {width}. "
            f"Put quotes round any cell that holds {delimiter!r}."
        )
        return replace(line, fault=fault)

    return [mended(line) for line in lines]


def _is_last_column(first: list[str], pieces: list[str], usual: Collection[str]) -> bool:
    """`usual` holds the values seen just before a last column of free text.

    People type a space after a comma, so a cell that starts with one continues the cell before it.
    """
    if any(cell.startswith(" ") for cell in [*first, pieces[0]]):
        return False
    if all(piece.startswith(" ") for piece in pieces[1:]):
        return True
    return (
        bool(first) and first[-1] in usual and pieces[0] not in usual and pieces[0].count(" ") > 1
    )
