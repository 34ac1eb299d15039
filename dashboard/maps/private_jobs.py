"""Background work whose result only one tab may see."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, TypeVar

import streamlit as st

from core.jobs import Job, Progress
from dashboard.widgets.messages import literal
from dashboard.widgets.progress import BLINK_SECONDS, progress_bar

T = TypeVar("T")


@dataclass(frozen=True)
class _Held:
    inputs: Hashable
    job: Job[Any]


def computed(slot: str, inputs: Hashable, title: str, work: Callable[[Progress], T]) -> T | None:
    """The work's result, kept in this tab's `slot` until `inputs` change; None while it runs.

    A slot runs one job at a time, however fast its inputs change.
    """
    held: _Held | None = st.session_state.get(slot)
    if held is not None and held.inputs != inputs:
        held.job.cancel()
        if held.job.wait(BLINK_SECONDS):
            held = None
    if held is None:
        held = st.session_state[slot] = _Held(inputs, Job(title, work))
    if held.inputs != inputs or not held.job.wait(BLINK_SECONDS):
        progress_bar(held.job)
        return None
    if held.job.error:
        st.error(literal(held.job.error))
        st.button("Try again", key=f"{slot}-again", on_click=st.session_state.pop, args=(slot,))
    return held.job.result
