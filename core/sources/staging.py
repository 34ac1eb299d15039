"""Fetching and checking all of a source's photos, onto disk, before the catalogue is touched."""

import re
import tempfile
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, cast

from core.errors import RackmatchError
from core.jobs import Progress, tracked
from core.photos import Box
from core.photos.photo import MAX_BYTES, Photo, to_jpeg
from core.sources.addresses import AddressRule
from core.sources.entries import PhotoRef

CONNECTIONS = 8
# Decoding a phone's photo can take most of a gigabyte, and is quick beside indexing it.
DECODERS = 1


@dataclass(frozen=True)
class StagedPhoto:
    """A photo as the catalogue will store it."""

    digest: str
    path: Path

    def read(self, name: str = "photo") -> Photo:
        return Photo(self.path.read_bytes(), name)


Staged = dict[PhotoRef, StagedPhoto | str]
"""Each photo, or the reason why it cannot be used."""


def stage(
    photos: Collection[PhotoRef], folder: Path, allows: AddressRule, progress: Progress
) -> Staged:
    from core.sources.downloads import Downloader

    def prepare(photo: PhotoRef) -> StagedPhoto | str:
        try:
            with _opened(photo, folder) as file:
                if photo.url:
                    downloader.fetch(photo.url, file)
                return decoders.submit(_stage, photo, file, folder).result()
        except RackmatchError as error:
            return str(error)

    title = "Downloading photos" if any(photo.url for photo in photos) else "Reading photos"
    with Downloader(allows, CONNECTIONS) as downloader, ThreadPoolExecutor(DECODERS) as decoders:
        pool = ThreadPoolExecutor(CONNECTIONS)
        try:
            prepared = tracked(pool.map(prepare, photos), len(photos), title, progress)
            return dict(zip(photos, prepared, strict=True))
        finally:
            pool.shutdown(cancel_futures=True)


def _opened(photo: PhotoRef, folder: Path) -> BinaryIO:
    if photo.url:
        return cast(BinaryIO, tempfile.TemporaryFile(dir=folder))
    if photo.path is None or not photo.path.is_file():
        raise RackmatchError(photo.fault or f'No photo at "{photo.name}".')
    try:
        return photo.path.open("rb")
    except OSError as error:
        raise RackmatchError(f'Cannot read "{photo.name}": {error.strerror}.') from None


def _stage(source: PhotoRef, file: BinaryIO, folder: Path) -> StagedPhoto:
    file.seek(0)
    photo = Photo(file.read(MAX_BYTES + 1), source.name)
    if source.outline:
        photo = Photo(to_jpeg(photo.pixels(_box(source, photo.size)), quality=95), photo.name)
    photo = photo.for_storage()
    with tempfile.NamedTemporaryFile(dir=folder, delete=False) as copy:
        copy.write(photo.data)
    return StagedPhoto(photo.digest, Path(copy.name))


def _box(photo: PhotoRef, size: tuple[int, int]) -> Box:
    numbers = [float(number) for number in re.findall(r"\d{0,9}\.\d+|\d{1,9}", photo.outline)]
    if len(numbers) < 4 or len(numbers) % 2:
        raise RackmatchError(f'{photo.name}: "{photo.outline}" is no outline. Give x,y pairs.')
    width, height = size if max(numbers) <= 1 else (1, 1)
    pairs = zip(numbers[::2], numbers[1::2], strict=True)
    return Box.around([(x * width, y * height) for x, y in pairs])
