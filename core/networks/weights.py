"""Published weights: from a folder that the user names, or from the model hub, once."""

import hashlib
import io
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from core import cache
from core.errors import RackmatchError
from core.jobs import Progress, silent

FILE_NAME = "model.safetensors"


@dataclass(frozen=True)
class Weights:
    repository: str
    revision: str
    sha256: str
    megabytes: int
    file: str = FILE_NAME

    @property
    def identity(self) -> str:
        """Differs whenever the weights do, without reading them."""
        if path := self._in_named_folder():
            return f"{path.stat().st_size}-{path.stat().st_mtime_ns}"
        return self.sha256[:16]

    def fetch(self, progress: Progress = silent) -> Path:
        if path := self._in_named_folder():
            return path
        for again in (False, True):
            path = self._download(progress, again=again)
            progress("Checking the model's weights", 0, 0)
            if _sha256(path, path.stat().st_mtime_ns) == self.sha256:
                return path
        raise RackmatchError(f"The download of {self.repository} arrived damaged. Try again.")

    def _in_named_folder(self) -> Path | None:
        if not (folder := os.environ.get("RACKMATCH_WEIGHTS")):
            return None
        path = Path(folder).expanduser() / self.repository / self.file
        if not path.is_file():
            raise RackmatchError(
                f'RACKMATCH_WEIGHTS is set, but "{path}" is missing. '
                f"Copy it there from huggingface.co/{self.repository}, or unset the variable."
            )
        return path

    def _download(self, progress: Progress, *, again: bool) -> Path:
        os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
        import huggingface_hub as hub
        from tqdm import tqdm

        shared = hub.try_to_load_from_cache(self.repository, self.file, revision=self.revision)
        if isinstance(shared, str) and not again:
            return Path(shared)
        stage, megabytes = f"Downloading {self.repository} (MB)", self.megabytes

        class Reporting(tqdm):  # type: ignore[misc]
            def __init__(self, **options: Any) -> None:
                super().__init__(initial=options.get("initial", 0), file=io.StringIO())

            def update(self, n: int = 1) -> None:
                self.n += n
                progress(stage, int(self.n) // 10**6, megabytes)

        progress(f"Fetching {self.repository}", 0, 0)
        try:
            path = hub.hf_hub_download(
                self.repository,
                self.file,
                revision=self.revision,
                cache_dir=cache.folder() / "models" / "hub",
                force_download=again,
                token=False,
                tqdm_class=Reporting,
            )
        except Exception as error:  # The client also raises its HTTP library's errors.
            raise RackmatchError(
                f"Could not download {self.repository} from huggingface.co "
                f"({str(error.__cause__ or error).splitlines()[0][:200]}). Check the network, or "
                f"set RACKMATCH_WEIGHTS to a folder that holds {self.repository}/{self.file}."
            ) from error
        return Path(path)


def _sha256(path: Path, modified: int) -> str:
    """Remembered, because every search by words opens the weights."""

    def read() -> np.ndarray:
        with path.open("rb") as file:
            return np.frombuffer(hashlib.file_digest(file, "sha256").digest(), np.uint8)

    return cache.cached(f"sha256/{path}/{modified}", np.ndarray, read).tobytes().hex()
