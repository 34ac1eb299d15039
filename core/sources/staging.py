"""Fetching and checking all of a source's photos, onto disk, before the catalogue is touched."""

import os
import re
import tempfile
import time
from collections.abc import Collection, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import BinaryIO, cast

from core.errors import RackmatchError
from core.jobs import Progress, tracked
from core.photos import Box
from core.photos.photo import MAX_BYTES, Photo, to_jpeg
from core.sources.addresses import AddressRule, is_web_page
from core.sources.entries import PhotoRef

CONNECTIONS = 8
# Decoding a phone's photo can take most of a gigabyte, and is quick beside indexing it.
DECODERS = 1


@dataclass(frozen=True)
class StagedPhoto:
    """A photo as the catalogue will store it, with what is remembered of its source."""

    path: Path
    digest: str
    size: int
    version: str
    checked: float
    is_stored: bool = False

    @property
    def data(self) -> bytes:
        return self.path.read_bytes()

    def read(self, name: str = "photo") -> Photo:
        return Photo(self.data, name)


Staged = Mapping[PhotoRef, StagedPhoto | str]
"""Each photo, or the reason why it cannot be used."""


def stage(
    photos: Collection[PhotoRef],
    folder: Path,
    allows: AddressRule,
    progress: Progress,
    earlier: Mapping[PhotoRef, StagedPhoto],
) -> Staged:
    """A URL that gave an `earlier` photo keeps it, unless its server now sends another."""
    if not photos:
        return {}
    from core.sources.downloads import Downloader

    def prepare(photo: PhotoRef) -> StagedPhoto | str:
        old = earlier.get(photo)
        try:
            with _opened(photo, folder) as file:
                if photo.url:
                    version = downloader.fetch(photo.url, file, old.version if old else "")
                else:
                    version = file_version(os.fstat(file.fileno()))
                if version is not None:
                    return decoders.submit(_stage, photo, file, folder, version).result()
        except RackmatchError as error:
            if old is None:
                return str(error)
        return replace(earlier[photo], checked=time.time())

    title = "Downloading photos" if any(photo.url for photo in photos) else "Reading photos"
    with Downloader(allows, CONNECTIONS) as downloader, ThreadPoolExecutor(DECODERS) as decoders:
        pool = ThreadPoolExecutor(CONNECTIONS)
        try:
            prepared = tracked(pool.map(prepare, photos), len(photos), title, progress)
            return dict(zip(photos, prepared, strict=True))
        finally:
            pool.shutdown(cancel_futures=True)


def file_version(status: os.stat_result) -> str:
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def _opened(photo: PhotoRef, folder: Path) -> BinaryIO:
    if photo.url:
        return cast(BinaryIO, tempfile.TemporaryFile(dir=folder))
    if photo.path is None or not photo.path.is_file():
        raise RackmatchError(photo.fault or f'No photo at "{photo.name}".')
    try:
        return photo.path.open("rb")
    except OSError as error:
        raise RackmatchError(f'Cannot read "{photo.name}": {error.strerror}.') from None


def _stage(source: PhotoRef, file: BinaryIO, folder: Path, version: str) -> StagedPhoto:
    file.seek(0)
    data = file.read(MAX_BYTES + 1)
    if source.url and is_web_page(data[:1024]):
        raise RackmatchError(
            f"{source.name} is a web page, such as a share page, and not a photo. "
            "Use the direct link to the photo itself."
        )
    photo = Photo(data, source.name)
    if source.outline:
        photo = Photo(to_jpeg(photo.pixels(_box(source, photo.size)), quality=95), photo.name)
    photo = photo.for_storage()
    with tempfile.NamedTemporaryFile(dir=folder, delete=False) as copy:
        copy.write(photo.data)
    return StagedPhoto(Path(copy.name), photo.digest, len(photo.data), version, time.time())


def _box(photo: PhotoRef, size: tuple[int, int]) -> Box:
    numbers = [float(number) for number in re.findall(r"\d{0,9}\.\d+|\d{1,9}", photo.outline)]
    if len(numbers) < 4 or len(numbers) % 2:
        raise RackmatchError(f'{photo.name}: "{photo.outline}" is no outline. Give x,y pairs.')
    width, height = size if max(numbers) <= 1 else (1, 1)
    pairs = zip(numbers[::2], numbers[1::2], strict=True)
    return Box.around([(x * width, y * height) for x, y in pairs])
