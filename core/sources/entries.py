"""What a source says, before any photo is read."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from core.catalogue import Change, Product, Skipped
from core.catalogue.merging import NewPhoto, Selling, merge
from core.catalogue.stored import Mark
from core.catalogue.variants import Variant
from core.errors import RackmatchError
from core.photos import Box


@dataclass(frozen=True)
class PhotoRef:
    """A photo as the source names it: a file, a URL, or else the `fault` that says why neither.

    `outline` holds the x, y pairs round the product, in pixels or as fractions of the photo. `alt`
    is the text that the shop shows in its place.
    """

    name: str
    path: Path | None = None
    url: str = ""
    fault: str = ""
    outline: str = ""
    alt: str = field(default="", compare=False)


@dataclass(frozen=True)
class Entry:
    """One product of a source. `place` says where it is described, for messages.

    A colourway's id changes when its style gains or loses its other colours: `alias` is the other.
    The photos of the `gallery` each show one of the style's colourways, but it is not said which.
    The rest is as in a `Change`.
    """

    id: str
    place: str
    photos: tuple[PhotoRef, ...] = ()
    name: str = ""
    fields: Mapping[str, str] = field(default_factory=dict)
    variants: tuple[Variant, ...] = ()
    selling: Selling | None = "listed"
    alias: str = ""
    gallery: tuple[PhotoRef, ...] = ()
    partial: bool = False
    standalone: bool | None = None
    marks: Mapping[str, Mark] = field(default_factory=dict)
    withdrawn: bool = False

    def change(self, photos: Sequence[NewPhoto | str] = (), **options: Any) -> Change:
        return Change(
            self.id,
            photos,
            self.name,
            self.fields,
            self.variants,
            selling=self.selling,
            partial=self.partial,
            standalone=self.standalone,
            marks=self.marks,
            withdrawn=self.withdrawn,
            **options,
        )

    @property
    def product(self) -> Product:
        """As it would be in a new catalogue, but for its photos."""
        return merge(None, self.change(), now := time.time())[0].at(now)

    @property
    def photos_found(self) -> int:
        return sum(not photo.fault for photo in self.photos)


@dataclass(frozen=True)
class QueryRow:
    """One query of a source. `place` says where it is described, for messages."""

    place: str
    photo: PhotoRef
    product: str = ""
    edges: tuple[str, ...] = ()
    adjusted_box: Box | None = None
    tags: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return self.photo.name

    @property
    def path(self) -> Path:
        if self.photo.path is None:
            raise RackmatchError(self.photo.fault or f"{self.name} is a URL. Download it first.")
        return self.photo.path

    @property
    def box(self) -> Box | None:
        return Box.parse(self.edges) if any(self.edges) else None


@dataclass(frozen=True)
class Contents:
    """All that a source holds.

    `unread` are the cells of rows that could not be read: a sync spares the products they may name.
    `verbatim` marks a catalogue's export, which is restored as it was, with its `models`.
    `cut_off` is the place where a table ends in the middle of a row. Without `photos_asked`, the
    photos of a price list merely lay beside it, and serve only for new products.
    """

    entries: Sequence[Entry] = ()
    skipped: Sequence[Skipped] = ()
    query_sets: Mapping[str, Sequence[QueryRow]] = field(default_factory=dict)
    settings: Mapping[str, Any] = field(default_factory=dict)
    unread: frozenset[str] = frozenset()
    verbatim: bool = False
    models: Sequence[Path] = ()
    cut_off: str = ""
    ids_are_skus: bool = False
    photos_asked: bool = True

    @property
    def faults(self) -> list[Skipped]:
        """What is already known to be left out."""
        missing = [Skipped(e.place, p.fault) for e in self.entries for p in e.photos if p.fault]
        return [*self.skipped, *missing]
