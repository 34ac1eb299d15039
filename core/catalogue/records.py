"""What a catalogue holds."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from core.photos.box import Box


@dataclass(frozen=True)
class Product:
    """One style in one colour. `photos` are content hashes, the main photo first."""

    id: str
    name: str
    photos: tuple[str, ...]
    fields: Mapping[str, str] = field(default_factory=dict, hash=False)


@dataclass(frozen=True)
class LabelledQuery:
    """A stored photo of a known product, with what a reviewer has noted about it."""

    name: str
    photo: str
    product: str
    box: Box | None = None
    adjusted_box: Box | None = None
    tags: tuple[str, ...] = ()


@dataclass(frozen=True)
class Skipped:
    """A row or photo that was left out, and why."""

    source: str
    reason: str
