"""Extracting features on a Ray cluster, with the very extractor that runs without one."""

import logging
import os
import socket
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any
from urllib.parse import urlsplit

from core import cache
from core.errors import RackmatchError, explain
from core.features.extraction import Extractor, F, Region
from core.jobs import Progress
from core.photos import Box, Photo
from core.threads import single_blas_thread

# Workers may share no disk with this machine, so photos travel to them, a round at a time.
BYTES_PER_ROUND = 256 * 10**6
PHOTOS_PER_ROUND = 8192
PHOTOS_PER_TASK = 16
# Each task holds a copy of the network, which itself runs on several threads.
MAX_CPUS_PER_TASK = 4
CONNECT_SECONDS = 5
HOW_TO_START = "Start one with `ray start --head`, and give its HOST:PORT."


class Cluster:
    """Ray gives the task of a worker that dies to another."""

    def __init__(self, ray: Any) -> None:
        self._ray = ray

    def features(
        self, extractor: Extractor[F], regions: Sequence[Region], progress: Progress
    ) -> Iterator[F]:
        """What `Extractor.cached` gives."""
        for photos in self._rounds(extractor, regions):
            extracted = self._extract(extractor, [each for each in photos if each[1]])
            for region, data in photos:
                if data:
                    cache.save(extractor.key(region), features := next(extracted))
                    yield features
                else:
                    yield from extractor.cached([region], progress)
            # Reading past the end lets Ray finish the round in order.
            next(extracted, None)

    def _rounds(
        self, extractor: Extractor[F], regions: Sequence[Region]
    ) -> Iterator[list[tuple[Region, bytes]]]:
        """Each region with its photo's bytes, or with none if its features are cached."""
        photos: list[tuple[Region, bytes]] = []
        size = 0
        for region in regions:
            data = region.read().data if extractor.missing([region]) else b""
            photos.append((region, data))
            if (size := size + len(data)) >= BYTES_PER_ROUND or len(photos) == PHOTOS_PER_ROUND:
                yield photos
                photos, size = [], 0
        yield photos

    def _extract(self, extractor: Extractor[F], photos: list[tuple[Region, bytes]]) -> Iterator[F]:
        if not photos:
            return
        ray = self._ray
        cpus = [node["Resources"].get("CPU", 0) for node in ray.nodes() if node["Alive"]]
        rows = ray.data.from_items(
            [{"photo": data, "box": str(region.box or "")} for region, data in photos],
            override_num_blocks=len(photos) // PHOTOS_PER_TASK + 1,
        ).map(
            partial(_on_worker, extractor=extractor, identity=extractor.identity),
            num_cpus=min([MAX_CPUS_PER_TASK, *filter(None, cpus)]),
        )
        try:
            for row in rows.iter_rows():
                if (features := cache.unpack(row["features"], extractor.output)) is None:
                    raise RackmatchError(f"A Ray worker failed: {row['fault'] or 'damaged data.'}")
                yield features
        except (ray.exceptions.RayError, ray.data.exceptions.SystemException) as error:
            raise RackmatchError(
                f"The Ray cluster failed: {str(error).strip().rpartition(chr(10))[2]}\n"
                "Each node needs this release of Rackmatch. The next run goes on from here."
            ) from None


@contextmanager
def connected(address: str) -> Iterator[Cluster]:
    """Joins a running cluster, at HOST:PORT or `auto`.

    It never starts one, because a new head reaches outside even with usage reports off.
    """
    if address != "auto":
        _check(address)
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    try:
        import ray.data
    except ImportError:
        raise RackmatchError('Ray is not installed. Run: pip install "ray[data]"') from None
    is_ours = not ray.is_initialized()
    if is_ours:
        try:
            ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
        except (ConnectionError, RuntimeError, ValueError) as error:
            raise RackmatchError(f'Cannot join the Ray cluster at "{address}": {error}') from None
    context = ray.data.DataContext.get_current()
    context.execution_options.preserve_order, context.enable_progress_bars = True, False
    logging.getLogger("ray.data").setLevel(logging.CRITICAL)
    try:
        yield Cluster(ray)
    finally:
        if is_ours:
            ray.shutdown()


def _check(address: str) -> None:
    """Ray itself would keep trying a wrong address for minutes."""
    try:
        parts = urlsplit(f"//{address}")
        if not (parts.hostname and parts.port) or parts.path:
            raise ValueError("that is not HOST:PORT")
        socket.create_connection((parts.hostname, parts.port), CONNECT_SECONDS).close()
    except (OSError, ValueError) as error:
        raise RackmatchError(f'No Ray cluster at "{address}" ({error}). {HOW_TO_START}') from None


def _on_worker(row: dict[str, Any], extractor: Extractor[F], identity: str) -> dict[str, Any]:
    try:
        if extractor.identity != identity:
            raise RackmatchError(
                f"its features would be {extractor.identity}, and not {identity}. "
                "Give each node the same release, weights and runtime."
            )
        with single_blas_thread():
            box = Box.parse(row["box"]) if row["box"] else None
            (features,) = extractor.extract([Region.of(Photo(row["photo"]), box)])
    except Exception as error:
        if (message := explain(error)) is None:
            raise
        return {"features": b"", "fault": message}
    return {"features": cache.pack(features), "fault": ""}
