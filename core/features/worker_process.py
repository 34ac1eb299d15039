"""What a `Worker` runs. It ends when its parent does."""

import importlib
import socket
from ast import literal_eval
from dataclasses import astuple
from functools import partial

import numpy as np

from core.features.channel import Channel
from core.features.extraction import Region
from core.networks import runtime
from core.networks.specs import NetworkSpec
from core.photos.box import Box
from core.photos.photo import Photo


def _parents_network(parent: Channel, spec: NetworkSpec, inputs: np.ndarray) -> list[np.ndarray]:
    parent.send(astuple(spec), [inputs])
    return parent.receive()[1]


def _serve(parent: Channel) -> None:
    runtime.RUNTIMES[runtime.runtime_name()] = lambda spec, _: partial(
        _parents_network, parent, spec
    )
    while True:
        job, files = parent.receive()
        module, name, settings = job["extractor"]
        extractor = getattr(importlib.import_module(module), name)(*literal_eval(settings))
        regions = [
            Region(digest, partial(Photo, file.tobytes()), box and Box(*box))
            for (digest, box), file in zip(job["regions"], files, strict=True)
        ]
        extractor.extract_and_save(regions)
        parent.send(None)


if __name__ == "__main__":
    _serve(Channel(socket.socket(fileno=0)))
