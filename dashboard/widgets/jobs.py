"""Following background jobs from a page."""

from collections.abc import Callable
from typing import Any, TypeVar

import streamlit as st

from core import jobs
from core.jobs import Job, Progress
from core.training.config import STEPS
from dashboard.widgets.messages import literal

T = TypeVar("T")

BLINK_SECONDS = 0.25


def follow(
    job: Job[T] | None, patience: float = BLINK_SECONDS, live: Callable[[], object] | None = None
) -> T | None:
    """The job's result. Until it has one, this shows its progress or its error, and gives None.

    The page first waits for `patience` seconds, and reruns when the job ends. Meanwhile `live` is
    called every second.
    """
    if job is None:
        return None
    if not job.wait(patience):
        st.fragment(_progress, run_every=1 if live else 0.3)(job, live)
        return None
    if job.error:
        st.error(literal(job.error))
    return job.result


def collect(key: str) -> Any:
    """Follows the job that this tab keeps under `key`, and gives its result once."""
    if (result := follow(st.session_state.get(key))) is not None:
        del st.session_state[key]
    return result


def computed(
    slot: str,
    inputs: object,
    title: str,
    work: Callable[[Progress], T],
    patience: float = BLINK_SECONDS,
    *,
    shared: bool = False,
) -> T | None:
    """Follows the work, whose result this tab keeps in `slot` until `inputs` change.

    A slot runs one job at a time, however fast its inputs change. Only this tab sees the job,
    unless it is `shared`.
    """
    held, job = st.session_state.get(slot, (None, None))
    if job and held != inputs:
        job.cancel()
        if not job.wait(patience):
            st.fragment(_progress, run_every=0.3)(job, None)
            return None
    if job is None or held != inputs:
        job = jobs.start(slot, title, work) if shared else Job(title, work)
        st.session_state[slot] = inputs, job
    result = follow(job, patience)
    if job.error:
        st.button("Try again", key=f"{slot}-again", on_click=st.session_state.pop, args=(slot,))
    return result


def _progress(job: Job[Any], live: Callable[[], object] | None) -> None:
    if not job.running:
        st.rerun()
    count = f"{job.fraction:.0%}" if job.total == STEPS else f"{job.done:,} of {job.total:,}"
    st.progress(job.fraction, literal(f"{job.stage}: {count}" if job.total else f"{job.stage}…"))
    if live:
        live()
