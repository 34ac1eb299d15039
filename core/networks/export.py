"""Exports a Keras network to OpenVINO, once, in a child process that frees Keras's memory."""

import mmap
import os
import shutil
import subprocess
import sys
import zlib
from pathlib import Path

from filelock import FileLock

from core import cache
from core.errors import RackmatchError
from core.jobs import Progress
from core.networks.quiet import import_openvino
from core.networks.specs import NetworkSpec

MODEL, CHECKSUM = "model.xml", "checksum"


def folder_of(spec: NetworkSpec) -> Path:
    return cache.folder() / "models" / spec.identity


def exported(spec: NetworkSpec, progress: Progress) -> Path:
    """The exported model's file, made afresh if it is missing or damaged."""
    folder = folder_of(spec)
    if not _is_whole(folder):
        progress("Preparing the model for this computer (once)", 0, 0)
        with FileLock(f"{folder}.lock"):
            if not _is_whole(folder):
                _export_in_child(spec, spec.weights.fetch(progress), folder, progress)
    return folder / MODEL


def _checksum(folder: Path) -> str:
    checksum = 0
    for path in (folder / MODEL, (folder / MODEL).with_suffix(".bin")):
        with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            checksum = zlib.crc32(data, checksum)
    return str(checksum)


def _is_whole(folder: Path) -> bool:
    try:
        return (folder / CHECKSUM).read_text() == _checksum(folder)
    except (OSError, ValueError):
        return False


def _export_in_child(spec: NetworkSpec, weights: Path, folder: Path, progress: Progress) -> None:
    progress("Preparing the model for this computer (once)", 0, 0)
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    child = subprocess.run(
        [sys.executable, "-m", __name__, spec.name, str(spec.side), weights.resolve(), folder],
        cwd=cache.CHECKOUT,
        env=os.environ | {"KERAS_BACKEND": "openvino", "KERAS_HOME": str(folder.parent / "keras")},
        capture_output=True,
        text=True,
    )
    if child.returncode:
        cause = child.stderr.strip().splitlines()[-1:] or [f"exit status {child.returncode}"]
        raise RackmatchError(f'Could not prepare the model from "{weights}": {cause[0]}')
    (folder / CHECKSUM).write_text(_checksum(folder))


def _export(name: str, side: str, weights: str, folder: str) -> None:
    import_openvino()
    # Keras imports each of these if it can, which takes longer than the export itself.
    sys.modules.update(dict.fromkeys(("tensorflow", "sklearn", "pandas", "matplotlib")))  # type: ignore[arg-type]
    model = NetworkSpec(name, int(side)).build(Path(weights))
    model.export(str(Path(folder) / MODEL), format="openvino", verbose=False)


if __name__ == "__main__":
    _export(*sys.argv[1:])
