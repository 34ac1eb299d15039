"""Following background jobs from a page."""

from collections.abc import Callable
from typing import Any, TypeVar

import streamlit as st

from core import jobs
from core.errors import RackmatchError
from dashboard.widgets.messages import literal

T = TypeVar("T")

BLINK_SECONDS = 0.25


def follow(key: str) -> Any:
    """Shows the job that this tab keeps under `key`. Returns its result, once, when it has one."""
    if (job := st.session_state.get(key)) is None:
        return None
    if not job.wait(BLINK_SECONDS):
        progress_bar(job)
        return None
    if job.error:
        st.error(literal(job.error))
        return None
    return st.session_state.pop(key).result


def finished(key: str, title: str, work: Callable[[jobs.Progress], Any]) -> bool:
    """Runs the work in the background, and says whether the page can go on."""
    if key not in st.session_state:
        st.session_state[key] = jobs.start(key, title, work)
    follow(key)
    if (job := st.session_state.get(key)) and job.error:
        st.button("Try again", on_click=st.session_state.pop, args=(key,))
    return job is None


def remembered(question: object, work: Callable[[jobs.Progress], T]) -> T:
    """Does the work once for as long as the tab asks the same, even across interrupted reruns."""
    last, job = st.session_state.get("remembered", (None, None))
    if job is None or last != question or job.error:
        job = jobs.Job("The search", work)
        st.session_state["remembered"] = (question, job)
    job.wait()
    if job.error:
        raise RackmatchError(job.error)
    return job.result


@st.fragment(run_every=0.3)
def progress_bar(job: jobs.Job[Any]) -> None:
    show_progress(job)


def show_progress(job: jobs.Job[Any]) -> None:
    """Reruns the page when the job ends."""
    if not job.running:
        st.rerun()
    count = f": {job.done:,} of {job.total:,}" if job.total else "…"
    st.progress(job.fraction, literal(job.stage + count))
