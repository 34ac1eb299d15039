"""Keeping what is slow to load in memory, until it changes."""

import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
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
        self._size, self._lock = size, threading.Lock()
        self._slots: dict[Hashable, _Slot] = {}

    def get(self, key: Hashable, version: object, load: Callable[[], T]) -> T:
        """Threads that ask at the same time share one load."""
        with self._lock:
            self._slots[key] = slot = self._slots.pop(key, None) or _Slot()
            if len(self._slots) > self._size:
                del self._slots[next(iter(self._slots))]
        with slot.lock:
            if slot.version != version:
                slot.value, slot.version = load(), version
            return slot.value

    def holds(self, key: Hashable, version: object) -> bool:
        with self._lock:
            return key in self._slots and self._slots[key].version == version
