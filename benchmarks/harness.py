"""What the benchmarks share."""

import os
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar
from unittest import mock

from core import Catalogue, cache
from core.catalogue import Change
from core.methods.match import Match
from core.photos import read_photo
from core.searching.engine import Engine
from core.searching.pipeline import Pipeline

T = TypeVar("T")


def timed(work: Callable[..., T], *args: Any) -> tuple[T, float]:
    start = time.perf_counter()
    return work(*args), time.perf_counter() - start


def shop(photos: Mapping[str, Path], scratch: str | Path) -> Catalogue:
    """A new catalogue with one photo for each id."""
    catalogue = Catalogue.create(tempfile.mkdtemp(dir=scratch))
    catalogue.apply(Change(name, [read_photo(path).for_storage()]) for name, path in photos.items())
    return catalogue


def pipeline(catalogue: Catalogue, **options: Any) -> Pipeline:
    """`match` among all the products, with the queries' features cached between runs."""
    engine, options = Engine.of(catalogue), {"allowed": catalogue.products.matching(None)} | options
    return Pipeline(engine, engine.fitted(Match()), cached=True, **options)


@contextmanager
def empty_cache(*, keep_exports: bool = True) -> Iterator[Path]:
    """A scratch folder that is also Rackmatch's home, and a cache with no features in it."""
    kept = "models" if keep_exports else "models/hub"
    (original := cache.folder() / kept).mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        link = Path(scratch) / "cache" / kept
        link.parent.mkdir(parents=True)
        link.symlink_to(original)
        with mock.patch.dict(
            os.environ, RACKMATCH_CACHE=f"{scratch}/cache", RACKMATCH_HOME=scratch
        ):
            yield Path(scratch)
