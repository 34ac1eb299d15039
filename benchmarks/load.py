"""The service under load: python -m benchmarks.load SET [--clients 16] [--seconds 120]

Each client sends the set's worn photos to `rackmatch serve`, one after another. Every answer must
equal the one that the library gave for that photo, scores included.
"""

import argparse
import itertools
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx2
import numpy as np
import psutil

from benchmarks.harness import timed
from core import import_products, search
from core.sources.query_tables import read_query_table
from tests.api.launch import running_service

PHOTOS = 48


def main(source: Path, scratch: Path, clients: int, seconds: float) -> None:
    catalogue = import_products(source / "catalogue", scratch).catalogue
    rows = read_query_table(source / "queries.csv", labelled=True)[:PHOTOS]
    cases = [
        (row.path.read_bytes(), str(row.box or ""), search(catalogue, row.path, row.box).as_json())
        for row in rows
    ]

    def ask(client: httpx2.Client, photo: bytes, box: str, expected: dict) -> str:
        answer = client.post("/search", files={"photo": photo}, data={"box": box})
        if not answer.is_success:
            return f"status {answer.status_code}"
        return "right" if answer.json() == expected else "wrong"

    def keep_asking(number: int, end: float) -> list[tuple[str, float]]:
        order = itertools.cycle(np.random.default_rng(number).permutation(len(cases)))
        with httpx2.Client(base_url=url, timeout=60, trust_env=False) as client:
            in_time = itertools.takewhile(lambda _: time.perf_counter() < end, order)
            return [timed(ask, client, *cases[i]) for i in in_time]

    with running_service(catalogue) as (url, server), ThreadPoolExecutor(clients) as pool:
        for count, duration in ((1, seconds / 24), (clients, seconds)):
            start = time.perf_counter()
            runs = pool.map(keep_asking, range(count), [start + duration] * count)
            outcomes, waits = zip(*itertools.chain(*runs), strict=True)
            p50, p99 = 1000 * np.percentile(waits, [50, 99])
            print(
                f"{count} clients: {dict(Counter(outcomes))}, p50 {p50:.0f} ms, p99 {p99:.0f} ms, "
                f"{len(waits) / (time.perf_counter() - start):.1f} a second, "
                f"{psutil.Process(server.pid).memory_info().rss / 1e9:.2f} GB",
                flush=True,
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path)
    parser.add_argument("--clients", type=int, default=16)
    parser.add_argument("--seconds", type=float, default=120)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        main(given.source, Path(folder), given.clients, given.seconds)
