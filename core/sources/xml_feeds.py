"""Merchant Center's RSS 2.0 and Atom feeds, as the lines of a table."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from core.errors import RackmatchError
from core.sources import limits
from core.sources.lines import Line

_ITEMS = ("item", "entry")
_RENAMED = {"summary": "description", "content": "description"}
# A feed leaves these out once no item has one, which must then clear them.
_PASSING = ("sale_price", "status", *(f"custom_label_{number}" for number in range(5)))
_ROOT = re.compile(rb"<(?:\w+:)?(?:rss|feed|RDF)[\s>]")


def is_feed(path: Path) -> bool:
    with path.open("rb") as file:
        return bool(_ROOT.search(file.read(4096).replace(b"\0", b"")))


def readings(path: Path) -> dict[str, Iterator[Line]]:
    """A header, numbered 0, and then a line for each item."""
    from defusedxml.ElementTree import ParseError, iterparse

    items = []
    try:
        with path.open("rb") as file:
            for _, element in iterparse(file):
                if _local(element.tag) in _ITEMS:
                    items.append(_cells(element))
                    limits.check(len(items), limits.TABLE_ROWS, path.name, "items")
                    element.clear()
    except RackmatchError:
        raise
    except (ParseError, ValueError, LookupError) as error:
        raise RackmatchError(
            f"{path.name} is cut off, or is not well-formed XML ({error}). Export it again."
        ) from None
    header = list(dict.fromkeys([*(name for item in items for name in item), *_PASSING]))
    if not items:
        raise RackmatchError(f"{path.name} has no RSS <item> and no Atom <entry>.")
    limits.check(len(header), limits.TABLE_COLUMNS, path.name, "kinds of element")
    limits.check(len(header) * len(items), limits.TABLE_CELLS, path.name, "cells")
    lines = [header, *([item.get(name, "") for name in header] for item in items)]
    return {"": (Line(number, cells) for number, cells in enumerate(lines))}


def _cells(item: Any) -> dict[str, str]:
    """Google's own elements win over the feed's. Those with parts are left out."""
    googles, others = defaultdict[str, list[str]](list), defaultdict[str, list[str]](list)
    for child in item:
        name = _local(child.tag)
        is_page = child.get("rel", "alternate") == "alternate"
        text = (child.text or "").strip() or child.get("href", "") * is_page
        if text and not len(child):
            (googles if "google" in child.tag else others)[_RENAMED.get(name, name)].append(text)
    return {name: "\n".join(texts) for name, texts in (others | googles).items()}


def _local(tag: str) -> str:
    return tag.rpartition("}")[2]
