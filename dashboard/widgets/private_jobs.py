"""Background work whose result only one tab may see."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

import streamlit as st

from core.jobs import Job, Progress
from dashboard.widgets.messages import literal
from dashboard.widgets.progress import BLINK_SECONDS, progress_bar

T = TypeVar("T")


@dataclass(frozen=True)
class _Held:
    inputs: object
    job: Job[Any]


def computed(
    slot: str,
    inputs: object,
    title: str,
    work: Callable[[Progress], T],
    patience: float = BLINK_SECONDS,
) -> T | None:
    """The work's result, kept in this tab's `slot` until `inputs` change; None while it runs.

    A slot runs one job at a time, however fast its inputs change. For the first
    `patience` seconds the page waits, and only then shows progress.
    """
    held: _Held | None = st.session_state.get(slot)
    if held is not None and held.inputs != inputs:
        held.job.cancel()
        if held.job.wait(patience):
            held = None
    if held is None:
        held = st.session_state[slot] = _Held(inputs, Job(title, work))
    if held.inputs != inputs or not held.job.wait(patience):
        progress_bar(held.job)
        return None
    if held.job.error:
        st.error(literal(held.job.error))
        st.button("Try again", key=f"{slot}-again", on_click=st.session_state.pop, args=(slot,))
    return held.job.result
