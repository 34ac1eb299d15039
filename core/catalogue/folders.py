"""Folders of photos, and the rules that give each photo its product."""

import re
from collections.abc import Callable
from pathlib import Path

from core.catalogue.entries import Entry
from core.errors import RackmatchError
from core.photos import photo

MOST_VIEWS = 12

ID_RULES: dict[str, Callable[[Path], str]] = {
    "stem": lambda path: path.stem,
    "folder": lambda path: path.parent.name,
    "prefix": lambda path: re.sub(r"(?<=.)[-_ ][^-_ ]*$", "", path.stem),
}


def is_clutter(name: str) -> bool:
    return name.startswith(".") or name.casefold() in {"__macosx", "thumbs.db", "desktop.ini"}


def photo_files(folder: Path) -> list[Path]:
    return sorted(
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in photo.SUFFIXES
        and path.is_file()
        and not any(map(is_clutter, path.relative_to(folder).parts))
    )


def read_folder(folder: Path, ids: str | None = None) -> list[Entry]:
    paths = photo_files(folder.resolve())
    if not paths:
        raise RackmatchError(f'"{folder.name}" holds no photos and no product table.')
    readings = {name: _grouped(paths, rule) for name, rule in ID_RULES.items()}
    if ids is not None and ids not in readings:
        raise RackmatchError(f'No id rule "{ids}". The rules: {", ".join(ID_RULES)}.')
    return readings[ids or _evident_rule(paths, readings)]


def _grouped(paths: list[Path], rule: Callable[[Path], str]) -> list[Entry]:
    entries: dict[str, Entry] = {}
    for path in paths:
        entries.setdefault(rule(path), Entry(rule(path), path.name)).photos.append(path)
    return list(entries.values())


def _evident_rule(paths: list[Path], readings: dict[str, list[Entry]]) -> str:
    if len({path.parent for path in paths}) == 1:
        return "stem"
    # Names such as front.jpg, found in many folders, are views and cannot be ids.
    views = any(len({path.parent for path in entry.photos}) > 1 for entry in readings["stem"])
    by_folder = [entry.photos for entry in readings["folder"]]
    if views and all(
        len(photos) <= MOST_VIEWS and len({path.parent for path in photos}) == 1
        for photos in by_folder
    ):
        return "folder"
    choices = "\n".join(
        f"  --ids {name}: {len(entries)} products ({', '.join(e.id for e in entries[:3])})"
        for name, entries in readings.items()
    )
    raise RackmatchError(
        f"The photos lie in several folders, which can be read in three ways. Pick one:\n{choices}"
    )
