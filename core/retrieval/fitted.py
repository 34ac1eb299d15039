"""Fitted methods, kept in memory until their products change."""

import threading
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import TypeVar, cast

from core.catalogue.listing import Listing
from core.catalogue.store import Catalogue
from core.errors import RackmatchError
from core.jobs import Progress, rough_duration, silent
from core.retrieval.method import Cost, Method

M = TypeVar("M", bound=Method)

MOST_BYTES = 4 * 10**9
NOTABLE_SECONDS = 45


@dataclass
class _Slot:
    method: Method | None = None
    lock: threading.Lock = field(default_factory=threading.Lock)

    def holds(self, products: Listing) -> bool:
        return self.method is not None and self.method.products_.identity == products.identity


@lru_cache(maxsize=6)
def _slot(folder: Path, method: str) -> _Slot:
    return _Slot()


def cost_of(method: Method, catalogue: Catalogue, products: Listing) -> Cost:
    """What `fitted` would still take. Refuses a catalogue that is empty or too heavy."""
    if not products:
        raise RackmatchError(
            f'The catalogue "{catalogue.name}" has no products. Import some photos first.'
        )
    if _slot(catalogue.folder, method.identity).holds(products):
        return Cost()
    cost = method.cost(catalogue, products)
    if cost.bytes > MOST_BYTES:
        raise RackmatchError(
            f"{method.title} is too heavy for {len(products.photos):,} photos: it would take "
            f"{rough_duration(cost.seconds)} and {cost.bytes / 1e9:.1f} GB of memory, against a "
            f"limit of {MOST_BYTES / 1e9:.0f} GB. Use match, or compare on a sample of products."
        )
    return cost


def fitted(
    method: M,
    catalogue: Catalogue,
    products: Listing | None = None,
    progress: Progress = silent,
) -> M:
    """A fitted copy of the method. Callers that ask at the same time share one fit."""
    products = catalogue.products if products is None else products
    if (seconds := cost_of(method, catalogue, products).seconds) > NOTABLE_SECONDS:
        progress(f"Fitting {method.title} takes {rough_duration(seconds)} on two cores", 0, 0)
    slot = _slot(catalogue.folder, method.identity)
    with slot.lock:
        if slot.method is None or not slot.holds(products):
            slot.method = replace(method).fit(catalogue, products, progress)
        return cast(M, slot.method)
