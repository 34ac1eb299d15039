"""Tables for people to open in a spreadsheet."""

import csv
import io
import re
from collections.abc import Mapping, Sequence

# Apostrophes already in front count too, so that `unguarded` can tell ours from the user's.
FORMULA = re.compile(r"'*(?:\s*[=+\-@\uff1d\uff0b\uff0d\uff20]|[\t\r\n])")
_LINK = re.compile(r'(?:IMAGE|HYPERLINK)\(\s*"+([^"]+)"+\s*[,;)]', re.IGNORECASE)


def to_csv(rows: Sequence[Mapping[str, object]]) -> bytes:
    """A CSV file that Excel opens as UTF-8, and in which no text can run as a formula.

    The columns are the rows' keys, in order of first use. None is an empty cell.
    """
    columns = list(dict.fromkeys(column for row in rows for column in row))
    text = io.StringIO()
    # With text in quotes, a spreadsheet set to another delimiter cannot split a formula out of it.
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    if columns:
        writer.writerow(map(_guarded, columns))
        writer.writerows([_guarded(row.get(column)) for column in columns] for row in rows)
    return text.getvalue().encode("utf-8-sig")


def unguarded(cell: str) -> str:
    """The text as it was before `to_csv` put an apostrophe in front of it."""
    return cell[1:] if cell.startswith("'") and FORMULA.match(cell) else cell


def link_in(formula: str) -> str:
    """The address in =IMAGE("…") or in =HYPERLINK("…"), or nothing. A picture's comes first."""
    return next(reversed(_LINK.findall(formula)), "")


def _guarded(value: object) -> object:
    return f"'{value}" if isinstance(value, str) and FORMULA.match(value) else value
