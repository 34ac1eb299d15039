"""Folders for an import's files: on disk, as /tmp may be memory, and cleared up after a crash."""

import shutil
import uuid
import weakref
from contextlib import suppress
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from core.catalogue import places


def scratch_root() -> Path:
    return places.home() / "scratch"


class Scratch:
    """A private folder that lasts until its `with` block ends, or until nothing refers to it."""

    def __init__(self) -> None:
        root = scratch_root()
        root.mkdir(mode=0o700, parents=True, exist_ok=True)
        for abandoned in root.glob("*/"):
            with suppress(Timeout):
                _delete(abandoned, _locked(abandoned))
        self.folder = root.resolve() / uuid.uuid4().hex
        self.close = weakref.finalize(self, _delete, self.folder, _locked(self.folder))
        self.folder.mkdir()

    def __enter__(self) -> Path:
        return self.folder

    def __exit__(self, *error: object) -> None:
        self.close()


def _locked(folder: Path) -> BaseFileLock:
    lock = FileLock(folder.with_suffix(".lock"), timeout=0, thread_local=False)
    lock.acquire()
    return lock


def _delete(folder: Path, lock: BaseFileLock) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    lock.release()
    Path(lock.lock_file).unlink(missing_ok=True)
