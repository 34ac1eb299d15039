"""Runs a network in Keras itself, which is how it runs on a GPU."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

import numpy as np

from core.errors import RackmatchError
from core.jobs import Progress
from core.networks.quiet import import_jax, import_tensorflow
from core.networks.specs import NetworkSpec

# Each new batch size costs a GPU seconds of compiling and tuning, so it meets only 1 and this.
BATCH = 16

Compiled = Callable[[np.ndarray], list[Any]]


class KerasNetwork(ABC):
    """In mixed precision on a GPU, and in float32 without one."""

    title: str

    def __init__(self, spec: NetworkSpec, progress: Progress) -> None:
        weights = spec.weights.fetch(progress)
        self._on_gpu = self.sees_gpu()
        import keras

        if keras.config.backend() != self.title.lower():
            raise RackmatchError(
                f"This program has already loaded Keras on {keras.config.backend()}, so it cannot "
                f"run on {self.title}. Make KERAS_BACKEND and RACKMATCH_RUNTIME the same."
            )
        policy = keras.config.dtype_policy()
        keras.config.set_dtype_policy("mixed_float16" if self._on_gpu else "float32")
        try:
            self._model = spec.build(weights)
        finally:
            keras.config.set_dtype_policy(policy)
        self._compiled: dict[tuple[int, ...], Compiled] = {}
        self._lock = threading.Lock()

    @staticmethod
    @abstractmethod
    def sees_gpu() -> bool:
        """Imports the backend, which takes seconds."""

    @abstractmethod
    def _compile(self, shape: tuple[int, ...]) -> Compiled:
        """`Model.predict` is no use here: it leaks when called per request."""

    def __call__(self, photos: np.ndarray) -> list[np.ndarray]:
        count = len(photos)
        size = BATCH if self._on_gpu and count > 1 else count
        shape = (size, *photos.shape[1:])
        with self._lock:
            if shape not in self._compiled:
                self._compiled[shape] = self._compile(shape)
        if count % size:
            photos = photos[np.arange(count + -count % size) % count]
        # Every batch is sent before the first result is awaited.
        batches = [self._compiled[shape](batch) for batch in photos.reshape(-1, *shape)]
        return [np.concatenate(output)[:count] for output in zip(*batches, strict=True)]


class TensorFlowNetwork(KerasNetwork):
    title = "TensorFlow"

    @staticmethod
    def sees_gpu() -> bool:
        return bool(import_tensorflow().config.list_physical_devices("GPU"))

    def _compile(self, shape: tuple[int, ...]) -> Compiled:
        if self._compiled:  # One traced graph serves every batch size.
            return next(iter(self._compiled.values()))
        tf = import_tensorflow()
        run = tf.function(lambda photos: _in_float32(self._model(photos, training=False)))
        return run.get_concrete_function(
            tf.TensorSpec((None, *shape[1:]), self._model.inputs[0].dtype)
        )


class JaxNetwork(KerasNetwork):
    title = "JAX"

    @staticmethod
    def sees_gpu() -> bool:
        return bool(import_jax().default_backend() == "gpu")

    def _compile(self, shape: tuple[int, ...]) -> Compiled:
        jax, model = import_jax(), self._model
        kinds = model.trainable_variables, model.non_trainable_variables
        weights = [[variable.value for variable in kind] for kind in kinds]
        run = jax.jit(lambda *args: _in_float32(model.stateless_call(*args, training=False)[0]))
        compiled = run.lower(*weights, np.zeros(shape, model.inputs[0].dtype)).compile()
        return lambda photos: jax.copy_to_host_async(compiled(*weights, photos))


def _in_float32(outputs: Any) -> list[Any]:
    """On the device, as NumPy widens float16 slowly."""
    import keras

    return [keras.ops.cast(output, "float32") for output in keras.tree.flatten(outputs)]
