"""What a `Worker` runs. It ends when its parent does."""

import importlib
from ast import literal_eval
from dataclasses import astuple
from functools import partial
from multiprocessing.connection import Connection

import numpy as np

from core.features.extraction import Region
from core.features.workers import receive, send
from core.networks import runtime
from core.networks.specs import NetworkSpec
from core.photos import Box, Photo


def _parents_network(parent: Connection, spec: NetworkSpec, inputs: np.ndarray) -> list[np.ndarray]:
    send(parent, astuple(spec), [inputs])
    return receive(parent)[1]


def _serve(parent: Connection) -> None:
    runtime.RUNTIMES[runtime.runtime_name()] = lambda spec, _: partial(
        _parents_network, parent, spec
    )
    while True:
        job, files = receive(parent)
        module, name, settings = job["extractor"]
        extractor = getattr(importlib.import_module(module), name)(*literal_eval(settings))
        regions = [
            Region(digest, partial(Photo, file.tobytes()), box and Box(*box))
            for (digest, box), file in zip(job["regions"], files, strict=True)
        ]
        extractor.extract_and_save(regions)
        send(parent, None)


if __name__ == "__main__":
    _serve(Connection(0))
