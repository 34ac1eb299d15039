"""Reading whether a row is on sale, and between which dates its sale price counts."""

import re
from datetime import datetime, timedelta
from functools import lru_cache

from dateutil import parser

from core.catalogue.variants import NO_SALE, Sale
from core.errors import RackmatchError
from core.fields import number

_HIDDEN = re.compile(
    "draft|archived|private|hidden|unlisted|unpublished|inactive|disabled|staging|pending|trash"
    r"|deleted|false|falsch|faux|falso|no|(?:0|-1)(?:\.0)?"
)
_SHOWN = re.compile(
    "active|publish(?:ed)?|visible|enabled|live|catalog|search"
    r"|true|wahr|vrai|verdadero|yes|1(?:\.0)?"
)
_DATE = re.compile(r"(?i)\d{4}[-/.]\d\d?[-/.]\d|\d\d?[-/.]\d\d?[-/.]\d\d|\d{8}T|.*[a-z]{3}.*\d{4}")


@lru_cache(1024)
def is_hidden(*cells: str) -> bool | None:
    """By a row's status, its visibility and whether it is published. None if they do not say."""
    words = [cell.casefold() for cell in cells]
    if any(map(_HIDDEN.fullmatch, words)):
        return True
    return False if any(map(_SHOWN.fullmatch, words)) else None


def sale(price: str, starts: str = "", ends: str = "", period: str = "") -> Sale:
    """`period` is Merchant Center's START/END. A date without a time counts whole."""
    if not number(price, money=True):
        return NO_SALE
    if period:
        if period.count("/") != 1:
            raise RackmatchError(f'The sale\'s dates "{period}" are not START/END.')
        starts, ends = (part.strip() for part in period.split("/"))
    last = timedelta(seconds=1) if ":" in ends else timedelta(days=1)
    return Sale(price, _moment(starts, timedelta()), _moment(ends, last))


@lru_cache(1024)
def _moment(text: str, later: timedelta) -> float | None:
    """A time without a zone is this computer's."""
    if not text:
        return None
    try:
        readings = _readings(text) if _DATE.match(text) else set()
        if len(readings) == 1:
            return (readings.pop() + later).timestamp()
    except (ValueError, OverflowError, OSError):
        readings = set()
    cause = "may start with the day or with the month" if readings else "is not a date"
    raise RackmatchError(f'The sale\'s date "{text[:50]}" {cause}. Write it as 2030-11-27.')


def _readings(text: str) -> set[datetime]:
    """A date with points starts with the day. One with slashes may start with either."""
    if re.match(r"\d{4}", text):
        return {parser.parse(text)}
    orders = [True] if re.match(r"\d+\.", text) else [True, False]
    return {parser.parse(text, dayfirst=order) for order in orders}
