"""Zips, which may be hostile: they write only plain files, into their own folder, up to a limit."""

import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from core.errors import RackmatchError
from core.jobs import Progress, silent, tracked
from core.sources import limits
from core.sources.folders import is_clutter
from core.sources.text import ZIP_NAME_ENCODINGS, to_text

ENCRYPTED, UTF8_NAME = 0x1, 0x800
# Python's reader holds these two to the size that a file declares, and no others.
BOUNDED_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)


@contextmanager
def opened(path: Path, max_bytes: int) -> Iterator[zipfile.ZipFile]:
    """The zip, once its list of files shows that it is safe to read."""
    try:
        with zipfile.ZipFile(path) as archive:
            files = archive.infolist()
            limits.check(len(files), limits.ZIP_FILES, path.name, "files")
            size = sum(file.file_size for file in files)
            limits.check(size, max_bytes, f"{path.name}, unpacked,", "bytes")
            if any(
                f.flag_bits & ENCRYPTED or f.compress_type not in BOUNDED_METHODS for f in files
            ):
                raise RackmatchError(
                    f"{path.name} has a password or an unusual compression. Unpack it first."
                )
            yield archive
    except (zipfile.BadZipFile, zlib.error, EOFError, UnicodeError, NotImplementedError) as error:
        raise RackmatchError(
            f"{path.name} is damaged or incomplete ({error}). Save or copy it again."
        ) from None


def unpack(path: Path, folder: Path, progress: Progress = silent) -> None:
    max_bytes = limits.ZIP_EXPANSION * path.stat().st_size + limits.ZIP_ALLOWANCE
    with opened(path, max_bytes) as archive:
        files = zip(archive.infolist(), _names(archive), strict=True)
        for file, name in tracked(files, len(archive.infolist()), "Unpacking", progress):
            if target := new_file(folder, name, path.name):
                with archive.open(file) as packed, target.open("wb") as unpacked:
                    shutil.copyfileobj(packed, unpacked)


def new_file(folder: Path, name: str, sender: str) -> Path | None:
    """Where in `folder` to write a file that a stranger named; None for folders and clutter."""
    *parents, last = name.replace("\\", "/").split("/")
    parts = [part for part in [*parents, last] if part not in ("", ".")]
    target = folder.joinpath(*parts)
    if ".." in parts or "\0" in name or not target.resolve().is_relative_to(folder.resolve()):
        raise RackmatchError(f'{sender} holds "{name}", a path out of its folder. Leave it out.')
    if not last or not parts or any(map(is_clutter, parts)):
        return None
    if target.exists() or any(parent.is_file() for parent in target.parents):
        raise RackmatchError(f'{sender} holds "{name}" twice. Rename or leave out one.')
    target.parent.mkdir(parents=True, exist_ok=True)
    return target


def _names(archive: zipfile.ZipFile) -> list[str]:
    """macOS and Windows do not say how they encode names, and Python then assumes cp437."""
    files = archive.infolist()
    unmarked = [file.orig_filename for file in files if not file.flag_bits & UTF8_NAME]
    text = to_text("\n".join(unmarked).encode("cp437"), ZIP_NAME_ENCODINGS) or ""
    decoded = text.split("\n")
    spellings = dict(zip(unmarked, decoded, strict=True)) if len(decoded) == len(unmarked) else {}
    return [spellings.get(file.orig_filename, file.filename) for file in files]
