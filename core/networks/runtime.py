"""Runs a network: on TensorFlow where there is a GPU, else on OpenVINO."""

import os
import platform
import shutil
import threading
from collections.abc import Callable
from functools import cache
from typing import Any, Protocol

import numpy as np

from core import cache as arrays
from core.errors import RackmatchError
from core.jobs import Progress, silent
from core.memo import Memo
from core.networks import export
from core.networks.backends import JaxNetwork, KerasNetwork, TensorFlowNetwork
from core.networks.quiet import import_openvino
from core.networks.specs import NetworkSpec


class Network(Protocol):
    def __call__(self, photos: np.ndarray) -> list[np.ndarray]:
        """Maps (n, side, side, 3) uint8 to float32 outputs of n rows. Safe from any thread."""


class OpenVinoNetwork:
    def __init__(self, spec: NetworkSpec, progress: Progress) -> None:
        path = export.exported(spec, progress)
        openvino = import_openvino()
        core = openvino.Core()
        model: Any = core.read_model(path) if spec.takes_windows else path
        # A CPU gains nothing from batches. A fixed shape speeds up many small convolutions, while
        # it only doubles the time that an unquantised transformer takes to load.
        if spec.takes_windows:
            model.reshape([1, spec.side, spec.side, 3])
        # On Arm the default is float16, which SigLIP's activations overflow.
        bf16 = "BF16" in core.get_property("CPU", "OPTIMIZATION_CAPABILITIES")
        # The 8-bit transformer works out its scales as it runs, which bfloat16 is too coarse for.
        bf16 &= spec.takes_windows or not spec.quantised
        options = {
            "INFERENCE_PRECISION_HINT": "bf16" if bf16 else "f32",
            "PERFORMANCE_HINT": "THROUGHPUT" if spec.takes_windows else "LATENCY",
            # Pinned threads stall each other whenever another program wants one of the cores.
            "ENABLE_CPU_PINNING": False,
        }
        if spec.quantised and not spec.takes_windows:
            compiled = _compiled_once(
                core, model, options, f"{spec.identity}/{openvino.__version__}"
            )
        else:
            compiled = core.compile_model(model, "CPU", options)
        # Twice as many as can run at once, so that one is always waiting to start.
        count = 2 * compiled.get_property("OPTIMAL_NUMBER_OF_INFER_REQUESTS")
        self._requests = [compiled.create_infer_request() for _ in range(count)]
        self._lock = threading.Lock()

    def __call__(self, photos: np.ndarray) -> list[np.ndarray]:
        rows, count = [], len(self._requests)
        with self._lock:
            for interrupted in self._requests:
                interrupted.wait()
            for i in range(len(photos) + count):
                request = self._requests[i % count]
                if i >= count:
                    request.wait()
                    rows.append([output.data.copy() for output in request.output_tensors])
                if i < len(photos):
                    request.start_async(photos[i][None])
        return [np.concatenate(output) for output in zip(*rows, strict=True)]


BACKENDS: dict[str, type[KerasNetwork]] = {"tensorflow": TensorFlowNetwork, "jax": JaxNetwork}


def _compiled_once(core: Any, model: Any, options: dict[str, Any], key: str) -> Any:
    """Lowering the 8-bit transformer takes a second. OpenVINO's own cache has no checksum."""

    def lower() -> np.ndarray:
        blob = core.compile_model(model, "CPU", options).export_model()
        return np.frombuffer(blob.getvalue(), np.uint8)

    cpu = [core.get_property("CPU", p) for p in ("FULL_DEVICE_NAME", "OPTIMIZATION_CAPABILITIES")]
    blob = arrays.cached(f"compiled/{key}/{cpu}", np.ndarray, lower)
    return core.import_model(import_openvino().Tensor(blob), "CPU", options)


RUNTIMES: dict[str, Callable[[NetworkSpec, Progress], Network]] = {
    "openvino": OpenVinoNetwork,
    **BACKENDS,
}

_networks = Memo(64)


def runtime_name() -> str:
    named = os.environ.get("RACKMATCH_RUNTIME")
    name = named or ("tensorflow" if _sees_gpu("tensorflow") else "openvino")
    if name not in RUNTIMES:
        raise RackmatchError(f'RACKMATCH_RUNTIME is "{name}". Use one of: {", ".join(RUNTIMES)}.')
    return name


def can_quantise() -> bool:
    """Only x86 has fast 8-bit kernels in OpenVINO."""
    precision = os.environ.get("RACKMATCH_PRECISION") or "int8"
    if precision not in ("int8", "float"):
        raise RackmatchError(f'RACKMATCH_PRECISION is "{precision}". Use int8 or float.')
    x86 = platform.machine().lower() in ("x86_64", "amd64")
    return precision == "int8" and x86 and runtime_name() == "openvino"


def on_gpu() -> bool:
    return _sees_gpu(runtime_name())


def device() -> str:
    if (backend := BACKENDS.get(runtime_name())) is None:
        return "CPU (OpenVINO)"
    return f"GPU ({backend.title}, mixed precision)" if on_gpu() else f"CPU ({backend.title})"


def load(spec: NetworkSpec, progress: Progress = silent) -> Network:
    """The network, downloaded and prepared if need be, and loaded once a process."""
    name = runtime_name()
    return _networks.get((name, spec.identity), (), lambda: RUNTIMES[name](spec, progress))


@cache
def _sees_gpu(name: str) -> bool:
    """Importing a backend takes seconds, so it is asked only where a driver is installed."""
    return bool(name in BACKENDS and shutil.which("nvidia-smi") and BACKENDS[name].sees_gpu())
