"""Folders of photos, and the rules that give each photo its product."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

from core.catalogue import Catalogue
from core.errors import RackmatchError, one_of
from core.photos import photo
from core.sources.entries import Entry, PhotoRef

MAX_VIEWS = 12
CLUTTER = ("__macosx", "thumbs.db", "desktop.ini")

ID_RULES: dict[str, Callable[[Path], str]] = {
    "stem": lambda path: path.stem,
    "folder": lambda path: path.parent.name,
    "prefix": lambda path: re.sub(r"(?<=.)[-_ ][^-_ ]*$", "", path.stem),
}


class AmbiguousFolderError(RackmatchError):
    """`readings` describes the products that each id rule would give."""

    def __init__(self, readings: Mapping[str, str]) -> None:
        self.readings = readings
        choices = "".join(f"\n  --ids {rule}: {text}" for rule, text in readings.items())
        super().__init__(
            f"The photos lie in several folders, and can be read in three ways. Pick one:{choices}"
        )


def is_clutter(name: str) -> bool:
    """Whether an operating system or Office left the file there."""
    return name.startswith((".", "~$")) or name.casefold() in CLUTTER


def contents(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if not is_clutter(path.name))


def photo_files(folder: Path) -> list[Path]:
    """The photos at any depth, but for those that a stored catalogue keeps."""
    return sorted(_walk(folder), key=lambda path: path.parts)


def _walk(folder: Path) -> Iterator[Path]:
    for name, subfolders, files in os.walk(folder):
        here = Path(name)
        subfolders[:] = [s for s in subfolders if not (is_clutter(s) or Catalogue.exists(here / s))]
        yield from (here / file for file in files if is_photo_name(file) and not is_clutter(file))


def is_photo_name(name: str) -> bool:
    return name[name.rfind(".") :].lower() in photo.SUFFIXES


def grouped(paths: Sequence[Path], rule: str) -> dict[str, list[Path]]:
    """Each product id's photos."""
    groups, id_of = defaultdict(list), ID_RULES[one_of(rule, ID_RULES, "id rule")]
    for path in paths:
        groups[unicodedata.normalize("NFC", printable(id_of(path))).strip()].append(path)
    return dict(groups)


def printable(name: str) -> str:
    """A file's name may hold bytes that are no text, which SQLite would refuse."""
    return os.fsencode(name).decode(errors="backslashreplace")


def read_photos(
    paths: Sequence[Path], rule: str | None, refer: Callable[[Path], PhotoRef]
) -> list[Entry]:
    entries = []
    for product_id, files in grouped(paths, rule or _evident_rule(paths)).items():
        photos = tuple(map(refer, files))
        entries.append(Entry(product_id, photos[0].name, photos))
    return entries


def _evident_rule(paths: Sequence[Path]) -> str:
    if _folders(paths) <= 1:
        return "stem"
    readings = {rule: grouped(paths, rule) for rule in ID_RULES}
    # Names such as front.jpg, found in many folders, are views and cannot be ids.
    views = any(_folders(photos) > 1 for photos in readings["stem"].values())
    if views and all(len(p) <= MAX_VIEWS and _folders(p) == 1 for p in readings["folder"].values()):
        return "folder"
    raise AmbiguousFolderError(
        {rule: f"{len(ids):,} products ({', '.join([*ids][:3])})" for rule, ids in readings.items()}
    )


def _folders(paths: Sequence[Path]) -> int:
    return len({path.parent for path in paths})
