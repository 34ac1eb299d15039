"""The disposable cache: models, and arrays that can be computed again."""

import os
import shutil
import sqlite3
import zlib
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import diskcache
import platformdirs
import safetensors.numpy

from core.arrays import flatten, restore

T = TypeVar("T")

CHECKOUT = Path(__file__).resolve().parents[1]
SIZE_LIMIT = 20 * 10**9

_lookups: Counter[bool] = Counter()


@dataclass(frozen=True)
class Usage:
    """Hits and misses count from the start of this process."""

    bytes: int
    entries: int
    hits: int
    misses: int


def folder() -> Path:
    if named := os.environ.get("RACKMATCH_CACHE"):
        return Path(named).expanduser().resolve()
    if (CHECKOUT / "cache" / "README.md").exists():
        return CHECKOUT / "cache"
    return platformdirs.user_cache_path("rackmatch")


def pack(value: object) -> bytes:
    """The value's raw arrays behind a checksum. Nothing here is ever pickled."""
    body = safetensors.numpy.save(flatten(value))
    return zlib.crc32(body).to_bytes(4) + body


def unpack(data: bytes | None, kind: type[T]) -> T | None:
    """The value that `pack` was given, or None if it is missing, damaged or of another kind."""
    if isinstance(data, bytes) and (body := data[4:]) and zlib.crc32(body).to_bytes(4) == data[:4]:
        with suppress(KeyError):
            return restore(kind, safetensors.numpy.load(body))
    return None


def load(key: str, kind: type[T]) -> T | None:
    value = unpack(_using_store(lambda store: store.get(key)), kind)
    _lookups[value is not None] += 1
    return value


def save(key: str, value: object) -> None:
    _using_store(lambda store: store.set(key, pack(value)))


def holds(key: str) -> bool:
    return bool(_using_store(lambda store: key in store))


def cached(key: str, kind: type[T], compute: Callable[[], T]) -> T:
    if (value := load(key, kind)) is None:
        save(key, value := compute())
    return value


def usage() -> Usage:
    size, entries = _using_store(lambda store: (store.volume(), len(store))) or (0, 0)
    return Usage(size, entries, hits=_lookups[True], misses=_lookups[False])


def clear() -> None:
    """Empties the array cache. Models stay."""
    _using_store(lambda store: store.clear())


class _BytesOnly(diskcache.Disk):  # type: ignore[misc]
    """diskcache unpickles any row that asks for it (CVE-2025-69872); here such a row is a miss."""

    def fetch(self, mode: int, *row: Any) -> Any:
        return None if mode == diskcache.core.MODE_PICKLE else super().fetch(mode, *row)


@cache
def _store(path: Path) -> diskcache.Cache:
    return diskcache.Cache(path, disk=_BytesOnly, size_limit=SIZE_LIMIT)


def _using_store(action: Callable[[diskcache.Cache], T]) -> T | None:
    """A cache that is damaged starts afresh, and one that is full or busy is done without."""
    path = folder() / "features"
    with suppress(OSError, diskcache.Timeout, sqlite3.OperationalError):
        if not path.exists():
            _store.cache_clear()
        try:
            return action(_store(path))
        except sqlite3.OperationalError:
            raise
        except sqlite3.DatabaseError:
            shutil.rmtree(path)
    return None
