"""Child processes that fill the cache, all with this process's one copy of the network.

A GPU is done with a photo long before a core has decoded the next, and Python's threads spend most
of that work waiting for each other.
"""

import json
import os
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import astuple
from multiprocessing.connection import Connection, Pipe
from typing import Any

import numpy as np

from core.networks import runtime
from core.networks.specs import NetworkSpec

MAX_WORKERS = 16
# Fewer would not repay the second that a process takes to start.
BATCHES_PER_WORKER = 4
ONE_THREAD = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM")


def workers_for(batches: int) -> int:
    count = min(batches // BATCHES_PER_WORKER, os.cpu_count() or 1, MAX_WORKERS)
    return count if count > 1 else 0


class Worker:
    def __init__(self) -> None:
        self._connection, theirs = Pipe()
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
        with suppress(OSError, EOFError):
            send(self._connection, job, files)
            while (request := receive(self._connection))[0]:
                spec, (inputs,) = request
                send(self._connection, None, runtime.load(NetworkSpec(*spec))(inputs))

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        self._connection.close()


def send(connection: Connection, note: Any, arrays: Sequence[np.ndarray] = ()) -> None:
    """JSON and raw bytes, since `Connection.send` would pickle."""
    connection.send_bytes(json.dumps([note, [(a.shape, a.dtype.str) for a in arrays]]).encode())
    for array in arrays:
        connection.send_bytes(array.ravel().view(np.uint8).data)


def receive(connection: Connection) -> tuple[Any, list[np.ndarray]]:
    note, layouts = json.loads(connection.recv_bytes())
    return note, [np.ndarray(shape, dtype, connection.recv_bytes()) for shape, dtype in layouts]
