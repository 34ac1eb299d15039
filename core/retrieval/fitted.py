"""Fitted methods, kept in memory until their products change."""

import threading
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path

from core.catalogue.listing import Listing
from core.catalogue.store import Catalogue
from core.errors import RackmatchError
from core.jobs import Progress, silent
from core.retrieval.method import Method


@dataclass
class _Slot:
    method: Method | None = None
    lock: threading.Lock = field(default_factory=threading.Lock)


@lru_cache(maxsize=6)
def _slot(folder: Path, method: str) -> _Slot:
    return _Slot()


def fitted(
    method: Method,
    catalogue: Catalogue,
    products: Listing | None = None,
    progress: Progress = silent,
) -> Method:
    """A fitted copy of the method. Callers that ask at the same time share one fit."""
    products = catalogue.products if products is None else products
    if not products:
        raise RackmatchError(
            f'The catalogue "{catalogue.name}" has no products. Import some photos first.'
        )
    slot = _slot(catalogue.folder, method.identity)
    with slot.lock:
        if slot.method is None or slot.method.products_ is not products:
            slot.method = replace(method).fit(catalogue, products, progress)
        return slot.method
