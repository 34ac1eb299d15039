"""Exports a Keras network to OpenVINO, once, so that searches need not import Keras."""

import mmap
import shutil
import sys
import tempfile
import zlib
from pathlib import Path

from filelock import FileLock

from core import cache
from core.jobs import Progress
from core.networks import child
from core.networks.quiet import import_openvino
from core.networks.specs import NetworkSpec

MODEL, CHECKSUM = "model.xml", "checksum"
STAGE = "Preparing the model for this computer (once)"


def folder_of(spec: NetworkSpec) -> Path:
    return cache.folder() / "models" / spec.identity


def exported(spec: NetworkSpec, progress: Progress) -> Path:
    """The exported model's file, made afresh if it is missing or damaged."""
    folder = folder_of(spec)
    if not _is_whole(folder):
        progress(STAGE, 0, 0)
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
    progress(STAGE, 0, 0)
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    # A child that outlives a killed parent must not write over the next run's export.
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        child.run_module(
            __name__,
            *(spec.name, spec.side, spec.quantised, weights.resolve(), Path(scratch) / MODEL),
            backend="openvino",
            failure=f'Could not prepare the model from "{weights}"',
            on_step=lambda _: progress(STAGE, 0, 0),
        )
        for path in Path(scratch).iterdir():
            path.rename(folder / path.name)
    (folder / CHECKSUM).write_text(_checksum(folder))


def _export(name: str, side: str, quantised: str, weights: str, path: str) -> None:
    import_openvino()
    with child.without_modules("tensorflow", "sklearn", "pandas", "matplotlib"):
        import keras

        # OpenVINO's own layout: in Keras's, every convolution is exported between two transposes.
        keras.config.set_image_data_format("channels_first")
        NetworkSpec(name, int(side)).build(Path(weights)).export(path, "openvino", verbose=False)
    child.report_step(1)
    if quantised == "True":
        from core.networks.quantisation import quantise

        quantise(Path(path), NetworkSpec(name, int(side)))


if __name__ == "__main__":
    _export(*sys.argv[1:])
