"""Running Keras work in a child process, which takes its imports and memory with it."""

import os
import platform
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from core import cache
from core.errors import RackmatchError
from core.networks.quiet import import_jax, import_tensorflow

REPORT = "done "


def run_module(
    module: str, *args: object, backend: str, failure: str, on_step: Callable[[int], None]
) -> None:
    """Runs `python -m module args`. If `on_step` raises, as on a cancel, the child is killed."""
    with (
        tempfile.TemporaryFile("w+", errors="replace") as errors,
        subprocess.Popen(
            [sys.executable, "-m", module, *map(str, args)],
            cwd=cache.CHECKOUT,
            env=os.environ
            | {"KERAS_BACKEND": backend, "KERAS_HOME": str(cache.folder() / "keras")},
            stdout=subprocess.PIPE,
            stderr=errors,
        ) as child,
    ):
        try:
            for line in child.stdout or ():
                if line.startswith(REPORT.encode()):
                    on_step(int(line[len(REPORT) :]))
            child.wait()
        finally:
            child.kill()
        if child.returncode:
            errors.seek(0)
            cause = errors.read().strip().splitlines() or [f"exit status {child.returncode}"]
            raise RackmatchError(f"{failure}: {cause[-1]}")


def report_step(done: int) -> None:
    """In the child. Once the parent is gone, this write fails and ends the child too."""
    print(f"\n{REPORT}{done}", flush=True)


@contextmanager
def without_modules(*names: str) -> Iterator[None]:
    """In the child. Keras imports many packages just because they are installed, for seconds."""
    sys.modules.update(dict.fromkeys(names))  # type: ignore[arg-type]
    yield
    for name in names:
        del sys.modules[name]


def training_backend() -> str:
    chosen = (os.environ.get(name) for name in ("RACKMATCH_RUNTIME", "KERAS_BACKEND"))
    return "jax" if "jax" in chosen else "tensorflow"


def import_keras() -> None:
    """In the child."""
    # TensorFlow leaves oneDNN off on many x86 processors, where it halves a convolution's time.
    if platform.machine().lower() in ("x86_64", "amd64"):
        os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")
    with without_modules("sklearn", "pandas", "matplotlib"):
        import_jax() if training_backend() == "jax" else import_tensorflow()
        import keras  # noqa: F401
