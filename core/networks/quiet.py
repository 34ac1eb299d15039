"""Imports the runtimes so that they send nothing and print nothing."""

import os
import sys
from typing import Any

from core.errors import RackmatchError


def import_openvino() -> Any:
    # Left alone, OpenVINO reports every import and export to an analytics service.
    sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
    os.environ["OPENVINO_TELEMETRY_OPTOUT"] = "1"
    import openvino

    return openvino


def import_tensorflow() -> Any:
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    os.environ.setdefault("TF_FORCE_GPU_ALLOW_GROWTH", "true")
    os.environ["KERAS_BACKEND"] = "tensorflow"
    import tensorflow

    return tensorflow


def import_jax() -> Any:
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    os.environ["KERAS_BACKEND"] = "jax"
    try:
        import jax
    except ImportError:
        raise RackmatchError(
            'RACKMATCH_RUNTIME is "jax", but JAX is not installed. Install it, or unset that.'
        ) from None
    return jax
