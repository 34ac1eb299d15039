"""Which of a shop's own options is the colour, and which the size, in any language."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache

from core.fields import COLOUR, SIZE, STANDARD, plain
from core.sources.grouping import ProductRow, grouped

_COLOUR_WORD = re.compile(r"colou?r|farbe|couleur|kleur")
_SIZE_WORD = re.compile("|".join(SIZE))
_NEITHER = re.compile(
    "material|fabric|style|pattern|print|design|length|inseam|width|fit|type|model|amount|pack"
    "|quantity|denomination|title|gender|sleeve|cup"
)
_A_SIZE = re.compile(r"\d?x*[sml]|(?:[a-z]{1,2} ?)?\d[\d.,/ -]*[a-z]?|one size", re.IGNORECASE)


def apply_options(rows: Sequence[ProductRow]) -> None:
    """Options become fields. The look is the colour, or else every option but the size."""
    groups = list(grouped(row for row in rows if row.options).values())
    changes_photo: Counter[str] = Counter()
    for group in groups:
        changes_photo.update(_votes(group))
    for group in groups:
        names = _field_names(group, changes_photo)
        for row in group:
            looks = []
            for option, value in row.options.items():
                if value:
                    row.fields |= dict.fromkeys(names[option], value)
                    looks += [value] * ("size" not in names[option])
            row.look = row.look or row.fields.get("colour") or " ".join(looks)


def _votes(group: Sequence[ProductRow]) -> dict[str, int]:
    """1 for an option whose value decides the photo, and -1 for one that varies under one photo."""
    rows = [row for row in group if row.photos and not row.general]
    votes = {}
    for option in rows[0].options if len(rows) > 1 else ():
        photos = defaultdict(set)
        for row in rows:
            photos[row.options.get(option)].add(row.photos[0])
        decides = all(len(each) == 1 for each in photos.values())
        is_distinct = len({photo for each in photos.values() for photo in each}) == len(photos)
        if len(photos) > 1:
            votes[option] = 1 if decides and is_distinct else -1
    return votes


def _field_names(
    group: Sequence[ProductRow], changes_photo: Mapping[str, int]
) -> dict[str, list[str]]:
    """The fields that each option fills: its own name, and its role where that is another."""
    options = list({option: None for row in group for option in row.options})
    names = {option: [_own_name(option)] for option in options}
    open_ = [o for o in options if names[o][0] not in ("colour", "size")]
    open_ = [o for o in open_ if not _NEITHER.search(plain(o))]

    def assign(role: str, candidates: list[str]) -> None:
        if candidates and not any(role in each for each in names.values()):
            names[candidates[0]].append(role)
            open_.remove(candidates[0])

    def holds_sizes(option: str) -> bool:
        values = [row.options.get(option, "") for row in group if not row.general]
        return sum(bool(_A_SIZE.fullmatch(value)) for value in values) > len(values) / 2

    assign("colour", [o for o in open_ if _COLOUR_WORD.search(plain(o))])
    assign("size", [o for o in open_ if _SIZE_WORD.search(plain(o))])
    assign("colour", [o for o in open_ if changes_photo[o] > 0 and not holds_sizes(o)])
    assign("size", [o for o in open_ if holds_sizes(o)])
    assign("colour", [o for o in open_ if changes_photo[o] > 0])
    if any("colour" in each for each in names.values()) and len(open_) == 1:
        assign("size", [o for o in open_ if changes_photo[o] < 0])
    return names


@lru_cache(1024)
def _own_name(option: str) -> str:
    name = plain(option)
    if name in (*COLOUR, *SIZE):
        return "colour" if name in COLOUR else "size"
    return f"{option.lower()} (option)" if name in STANDARD else option.lower()
