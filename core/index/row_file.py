"""A file of checksummed records at known places.

A large index is not all in memory, and a database would fetch a query's few hundred rows from the
disk one after another. Here they are all asked for at once.
"""

import os
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

Place = tuple[int, int, int]
"""A record's key, its start and its length."""


def sealed(key: int, body: bytes) -> bytes:
    """The checksum covers the key, so that no record can pass for another's."""
    return _checksum(key, body) + body


def read(path: Path, places: Sequence[Place]) -> dict[int, bytes]:
    """The body of each record that is whole, by its key."""
    found = {}
    with path.open("rb", buffering=0) as file:
        for _, start, length in places:
            _announce(file, start, length)
        for key, start, length in places:
            file.seek(start)
            record = file.read(length)
            if _checksum(key, body := record[4:]) == record[:4]:
                found[key] = body
    return found


def prefetch(path: Path) -> None:
    """Starts the system reading any file into its cache."""
    with path.open("rb", buffering=0) as file:
        for start in range(0, path.stat().st_size, 2**17):
            _announce(file, start, 2**17)


@contextmanager
def writing(path: Path) -> Iterator[BinaryIO]:
    with path.open("r+b") as file:
        yield file
        file.flush()
        os.fsync(file.fileno())


def _announce(file: BinaryIO, start: int, length: int) -> None:
    if hasattr(os, "posix_fadvise"):
        os.posix_fadvise(file.fileno(), start, length, os.POSIX_FADV_WILLNEED)


def _checksum(key: int, body: bytes) -> bytes:
    return zlib.crc32(body, key % 2**32).to_bytes(4)
