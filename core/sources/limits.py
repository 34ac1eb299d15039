"""Limits on what a source may hold, set well above real use."""

from core.errors import RackmatchError

MB = 10**6

TABLE_BYTES = 200 * MB
TABLE_ROWS = 500_000
TABLE_COLUMNS = 2_000
TABLE_CELLS = 20_000_000
WORKBOOK_BYTES = 500 * MB
ZIP_FILES = 500_000
# Photos hardly compress at all, so only the tables in a zip need the allowance.
ZIP_EXPANSION = 10
ZIP_ALLOWANCE = 250 * MB


def check(count: int, most: int, name: str, unit: str) -> None:
    if count > most:
        limit = f"{most // MB:,} MB" if unit == "bytes" else f"{most:,} {unit}"
        raise RackmatchError(f"{name} holds more than {limit}. Split it into smaller files.")
