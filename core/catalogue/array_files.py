"""Files of derived arrays, which are whole or else count as missing."""

import zipfile
from pathlib import Path

import numpy as np

from core.arrays import Arrays
from core.files import replacing


def save_arrays(path: Path, arrays: Arrays) -> None:
    with replacing(path) as file:
        np.savez(file, allow_pickle=False, **arrays)


def load_arrays(path: Path) -> Arrays | None:
    """A zip's own checksums tell damage."""
    try:
        with path.open("rb") as file:
            return dict(np.lib.npyio.NpzFile(file, allow_pickle=False))
    except (OSError, ValueError, EOFError, RuntimeError, zipfile.BadZipFile):
        return None
