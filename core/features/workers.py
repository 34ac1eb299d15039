"""Child processes that fill the cache, all with this process's one copy of the network.

A GPU is done with a photo long before a core has decoded the next, and Python's threads spend most
of that work waiting for each other.
"""

import os
import socket
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import astuple
from typing import Any

import numpy as np

from core.features.channel import Channel
from core.networks import runtime

MOST_WORKERS = 16
# Fewer would not repay the second that a process takes to start.
BATCHES_A_WORKER = 4
ONE_THREAD = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM")


def workers_for(batches: int) -> int:
    count = min(batches // BATCHES_A_WORKER, os.cpu_count() or 1, MOST_WORKERS)
    return count if count > 1 else 0


class Worker:
    def __init__(self) -> None:
        ours, theirs = socket.socketpair()
        self._channel = Channel(ours)
        variables = dict.fromkeys(ONE_THREAD, "1") | {
            "RACKMATCH_RUNTIME": runtime.runtime_name(),
            "PYTHONPATH": os.pathsep.join(sys.path),
        }
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "core.features.worker_process"],
                env=os.environ | variables,
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
            )

    def fill_cache(self, extractor: Any, regions: Sequence[Any]) -> None:
        """A worker that fails leaves the features missing: the caller then meets the fault."""
        kind = type(extractor)
        job = {
            "extractor": (kind.__module__, kind.__name__, repr(astuple(extractor))),
            "regions": [(region.digest, region.box and list(region.box)) for region in regions],
        }
        files = [np.frombuffer(region.read().data, np.uint8) for region in regions]
        with suppress(ConnectionError):
            self._channel.send(job, files)
            while (request := self._channel.receive())[0]:
                spec, (inputs,) = request
                self._channel.send(None, runtime.load(type(extractor.network)(*spec))(inputs))

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        self._channel.end.close()
