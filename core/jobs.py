"""Long work in the background: it reports progress, can be cancelled, and outlives a page rerun."""

import logging
import threading
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Generic, TypeVar

from core.errors import explain

T = TypeVar("T")

Progress = Callable[[str, int, int], None]
"""Told the stage, the steps done, and the steps in all (0 where that is unknown)."""


def silent(stage: str, done: int, total: int) -> None:
    """The progress report that nobody reads."""


def duration(seconds: float) -> str:
    if seconds < 1:
        return f"{seconds * 1000:.{1 if seconds < 0.01 else 0}f} ms"
    return f"{seconds:.1f} s" if seconds < 90 else f"{seconds / 60:,.0f} min"


def rough_duration(seconds: float) -> str:
    return "under a minute" if seconds < 45 else f"about {seconds / 60:,.0f} min"


def tracked(items: Iterable[T], total: int, stage: str, progress: Progress) -> Iterator[T]:
    progress(stage, 0, total)
    for done, item in enumerate(items, 1):
        yield item
        progress(stage, done, total)


class _Cancelled(BaseException):
    """Not an Exception, so that no handler on the way up takes it for a fault."""


class Job(Generic[T]):
    """Runs `work` on a thread. Cancelling stops it at its next progress report."""

    def __init__(self, title: str, work: Callable[[Progress], T]) -> None:
        self.title = title
        self.stage, self.done, self.total = "Starting", 0, 0
        self.result: T | None = None
        self.error: str | None = None
        self._cancelled = False
        self._thread = threading.Thread(target=self._run, args=(work,), daemon=True)
        self._thread.start()

    @property
    def running(self) -> bool:
        return self._thread.is_alive()

    @property
    def fraction(self) -> float:
        return min(self.done / self.total, 1.0) if self.total else 0.0

    def wait(self, seconds: float | None = None) -> bool:
        """Whether the job has ended within that time."""
        self._thread.join(seconds)
        return not self.running

    def cancel(self) -> None:
        self._cancelled = True

    def _report(self, stage: str, done: int, total: int) -> None:
        if self._cancelled:
            raise _Cancelled
        self.stage, self.done, self.total = stage, done, total

    def _run(self, work: Callable[[Progress], T]) -> None:
        try:
            self.result = work(self._report)
        except _Cancelled:
            self.error = "Cancelled. What was finished is kept, and the next run goes on from it."
        except Exception as error:
            if (message := explain(error)) is None:
                logging.getLogger(__name__).exception("%s failed", self.title)
            self.error = message or f"{self.title} failed. The server's log has the details."


_jobs: dict[str, Job[Any]] = {}
_lock = threading.Lock()


def start(key: str, title: str, work: Callable[[Progress], T]) -> Job[T]:
    """Starts the job, or returns the one that already runs under this key."""
    with _lock:
        if key not in _jobs or not _jobs[key].running:
            _jobs[key] = Job(title, work)
        return _jobs[key]


def find(key: str) -> Job[Any] | None:
    """The latest job under this key, running or ended."""
    return _jobs.get(key)


def running() -> dict[str, Job[Any]]:
    with _lock:
        return {key: job for key, job in _jobs.items() if job.running}
