"""Following background jobs from a page."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from core import jobs
from dashboard.widgets.messages import literal

BLINK_SECONDS = 0.25
# Long enough to load a cached network, which then needs no progress bar and no rerun.
LOADING_SECONDS = 1.5


def follow(key: str, patience: float = BLINK_SECONDS) -> Any:
    """Shows the job that this tab keeps under `key`. Returns its result, once, when it has one."""
    if (job := st.session_state.get(key)) is None:
        return None
    if not job.wait(patience):
        progress_bar(job)
        return None
    if job.error:
        st.error(literal(job.error))
        return None
    return st.session_state.pop(key).result


def finished(key: str, title: str, work: Callable[[jobs.Progress], Any]) -> bool:
    """Runs the work in the background, and says whether the page can go on."""
    if fresh := key not in st.session_state:
        st.session_state[key] = jobs.start(key, title, work)
    follow(key, LOADING_SECONDS if fresh else BLINK_SECONDS)
    if (job := st.session_state.get(key)) and job.error:
        st.button("Try again", on_click=st.session_state.pop, args=(key,))
    return job is None


@st.fragment(run_every=0.3)
def progress_bar(job: jobs.Job[Any]) -> None:
    show_progress(job)


def show_progress(job: jobs.Job[Any]) -> None:
    """Reruns the page when the job ends."""
    if not job.running:
        st.rerun()
    count = f": {job.done:,} of {job.total:,}" if job.total else "…"
    st.progress(job.fraction, literal(job.stage + count))
