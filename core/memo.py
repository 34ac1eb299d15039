"""Keeping what is slow to load in memory, until it changes."""

import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, TypeVar

T = TypeVar("T")

_UNLOADED = object()


@dataclass
class _Slot:
    version: object = _UNLOADED
    value: Any = None
    lock: threading.Lock = field(default_factory=threading.Lock)


class Memo:
    """The latest version of each of the `size` most recently used keys."""

    def __init__(self, size: int) -> None:
        self._slot: Callable[[Hashable], _Slot] = lru_cache(size)(lambda key: _Slot())

    def get(self, key: Hashable, version: object, load: Callable[[], T]) -> T:
        """Threads that ask at the same time share one load."""
        with (slot := self._slot(key)).lock:
            if slot.version != version:
                slot.value, slot.version = load(), version
            return slot.value

    def holds(self, key: Hashable, version: object) -> bool:
        return self._slot(key).version == version
