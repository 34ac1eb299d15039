"""What a source says, before any photo is read."""

from dataclasses import dataclass, field
from pathlib import Path


@dataclass
class Entry:
    """One product of a source. `place` says where it is described, for messages."""

    id: str
    place: str
    photos: list[Path] = field(default_factory=list)
    name: str = ""
    fields: dict[str, str] = field(default_factory=dict)
