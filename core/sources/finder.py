"""Finding the photos that a table names, without leaving the folders that it may read."""

import os
import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote, urljoin

from core.sources import addresses, folders
from core.sources.entries import PhotoRef

CLOUD_STORAGE = "https://storage.googleapis.com/"
_HOST = re.compile(r"(?://(?=[^/]+[.:][^/]+/)|(?=www\.[^/]+\.[^/]+/))([^/]+)", re.IGNORECASE)
_CELL_ERROR = re.compile(r"#[A-Z/0]+[!?]?|=.*", re.DOTALL)


@dataclass
class PhotoFinder:
    """Paths start from `base`. With `roots`, no file outside them is ever looked at.

    `nearby` lists the photos that may be meant by a bare file name or a product's id.
    `advice` ends the message for a missing photo. In a feed from a `url`, paths start there.
    """

    base: Path
    roots: Sequence[Path] | None = None
    nearby: Callable[[], Sequence[Path]] = tuple
    advice: str = ""
    url: str = ""

    def __post_init__(self) -> None:
        self.roots = None if self.roots is None else [root.resolve() for root in self.roots]
        self._listings: dict[Path, dict[str, list[str]]] = {}
        self._groups: dict[str, dict[str, list[Path]]] = {}
        self._claims: dict[Path, str] = {}

    def find(self, written: str, alt: str = "") -> PhotoRef:
        if addresses.is_url(written):
            return PhotoRef(written, url=written, alt=alt)
        if host := _HOST.match(written):
            # A browser would take the page's scheme. A port of its own seldom has a certificate.
            scheme = "http" if re.search(r":(?!8?443$)\d+$", host[1]) else "https"
            return PhotoRef(written, url=f"{scheme}://{written.removeprefix('//')}", alt=alt)
        try:
            path = self._file(written)
        except (OSError, ValueError, RuntimeError):  # Too long, a null byte, or a loop of links.
            path = None
        if path:
            return PhotoRef(written, path, alt=alt)
        if written.startswith("gs://"):
            return PhotoRef(written, url=CLOUD_STORAGE + written.removeprefix("gs://"))
        if _CELL_ERROR.fullmatch(written):
            fault = f"The cell has {written[:50]}, a picture placed in it or a formula."
            return PhotoRef(written, fault=f"{fault} Give the photo's address or file name.")
        if self.url and not re.search(r"[:\[]", written):
            return PhotoRef(written, url=urljoin(self.url, written), alt=alt)
        return PhotoRef(written, fault=f'No photo at "{written}". {self.advice}'.strip())

    def named_by(self, product_id: str, rule: str | None) -> list[PhotoRef]:
        """The nearby photos that have this id, under the rule, or else as their name or folder."""
        for tried in [rule] if rule else ["stem", "folder"]:
            if tried not in self._groups:
                self._groups[tried] = folders.grouped(self._nearby, tried)
            if paths := self._groups[tried].get(product_id):
                return [self.refer(path) for path in paths]
        return []

    def refer(self, path: Path) -> PhotoRef:
        name = folders.printable(str(path).removeprefix(f"{self.base}{os.sep}"))
        if self._may_read(path):
            return PhotoRef(name, path)
        return PhotoRef(name, fault=f'"{name}" is a link out of its folder. Use the photo itself.')

    def _file(self, written: str) -> Path | None:
        text = unquote(written[len("file://") :]) if written.startswith("file://") else written
        text = text.replace("\\", "/")
        exact = self.base / text
        if self._may_read(exact) and exact.is_file():
            return exact
        # A path from another computer ends as ours does, but perhaps in another case.
        parts = [part for part in _folded(text).split("/") if part not in ("", ".")]
        found = next(filter(None, (self._below(parts[i:]) for i in range(len(parts)))), None)
        if found is None and len(parts) == 1 and len(alike := self._by_name.get(parts[0], [])) == 1:
            found = alike[0]
        # red/front.jpg and blue/front.jpg cannot both be the one front.jpg.
        if found and self._claims.setdefault(found, "/".join(parts)) == "/".join(parts):
            return found if self._may_read(found) else None
        return None

    def _below(self, parts: Sequence[str]) -> Path | None:
        path = self.base
        for part in parts:
            if len(names := self._listing(path).get(part, [])) != 1:
                return None
            path /= names[0]
        return path if self._may_read(path) and path.is_file() else None

    def _listing(self, folder: Path) -> dict[str, list[str]]:
        if folder not in self._listings:
            listing = self._listings[folder] = {}
            for path in folder.iterdir() if self._may_read(folder) and folder.is_dir() else ():
                listing.setdefault(_folded(path.name), []).append(path.name)
        return self._listings[folder]

    @cached_property
    def _nearby(self) -> Sequence[Path]:
        return self.nearby()

    @cached_property
    def _by_name(self) -> dict[str, list[Path]]:
        by_name: dict[str, list[Path]] = {}
        for path in self._nearby:
            by_name.setdefault(_folded(path.name), []).append(path)
        return by_name

    def _may_read(self, path: Path) -> bool:
        # As written first: on Windows, merely resolving //host/share would contact that host.
        return self.roots is None or any(
            Path(os.path.normpath(path)).is_relative_to(root)
            and path.resolve().is_relative_to(root)
            for root in self.roots
        )


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
