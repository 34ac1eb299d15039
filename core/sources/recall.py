"""Knowing, without fetching it, that a source's photo is one that the catalogue has seen."""

import os
import time
from collections.abc import Callable
from pathlib import Path

from core.catalogue import Catalogue
from core.catalogue.keys import key_of
from core.catalogue.photo_sources import Fetched, PhotoSources, read_sources
from core.collector import collector_paused
from core.sources.changes import Plan, shared_photos
from core.sources.entries import PhotoRef
from core.sources.scratch import scratch_root
from core.sources.staging import Staged, StagedPhoto, file_version

# A shop may put a new photo at an old address. Each import asks about those checked longest ago.
RECHECK_SECONDS = 20 * 3600
MAX_RECHECKS = 500


@collector_paused()
def recalled(plan: Plan, catalogue: Catalogue) -> dict[PhotoRef, StagedPhoto]:
    """The URLs that were fetched before, and the files that have not changed since.

    Each is one that the catalogue still holds, or else one that would be left out again.
    """
    photos = dict.fromkeys(plan.photos)
    with catalogue.reading() as db:
        sources = read_sources(db) if photos else {}
    found = {}
    for photo in photos if sources else ():
        earlier = sources.get(_key(photo))
        if earlier and (not photo.path or earlier.version == _checked(photo.path, file_version)):
            path = catalogue.photo_path(earlier.digest)
            is_stored = _checked(path, lambda status: status.st_size) == earlier.size
            found[photo] = StagedPhoto(path, *earlier, is_stored)
    if all(each.is_stored for each in found.values()):
        return found
    shared = shared_photos(plan.entries, found)
    return {p: each for p, each in found.items() if each.is_stored or each.digest in shared}


def due(known: dict[PhotoRef, StagedPhoto]) -> dict[PhotoRef, StagedPhoto]:
    """The URLs whose servers can say, without sending them, whether they have changed."""
    before = time.time() - RECHECK_SECONDS
    asked = (p for p, each in known.items() if p.url and each.version and each.is_stored)
    old = [photo for photo in asked if known[photo].checked < before]
    return {p: known[p] for p in sorted(old, key=lambda p: known[p].checked)[:MAX_RECHECKS]}


def to_remember(staged: Staged) -> PhotoSources:
    """The files of a zip or an upload are never at the same path again."""
    scratch = str(scratch_root().resolve())
    return {
        _key(photo): Fetched(each.digest, each.size, each.version, each.checked)
        for photo, each in staged.items()
        if isinstance(each, StagedPhoto) and (photo.url or not str(photo.path).startswith(scratch))
    }


def _checked(path: Path, read: Callable[[os.stat_result], object]) -> object:
    try:
        return read(path.stat())
    except OSError:
        return None


def _key(photo: PhotoRef) -> int:
    return key_of(f"{photo.url or photo.path}\0{photo.outline}")
