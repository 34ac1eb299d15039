"""Showing a long list a page at a time."""

import math
from collections.abc import Sequence
from typing import TypeVar

import streamlit as st

from core.methods.results import Ranking

T = TypeVar("T")
SEARCH, OFFSET = "paged_search", "paged_offset"


def page_of(items: Sequence[T], size: int) -> Sequence[T]:
    pages = max(math.ceil(len(items) / size), 1)
    page = st.number_input(f"Page, of {pages:,}", 1, pages, width=130)
    return items[(page - 1) * size : page * size]


def offset_for(search: object) -> int:
    """Where the `pager` has got to. Another search starts at its first hit."""
    if st.session_state.get(SEARCH) != search:
        st.session_state[SEARCH], st.session_state[OFFSET] = search, 0
    return st.session_state[OFFSET]


def pager(shown: Ranking, size: int) -> None:
    def turn(label: str, offset: int, *, is_possible: bool) -> None:
        turned = {OFFSET: max(offset, 0)}
        st.button(label, on_click=st.session_state.update, args=(turned,), disabled=not is_possible)

    end = shown.offset + len(shown)
    if shown.offset or end < shown.total:
        with st.container(horizontal=True, vertical_alignment="center"):
            turn("Previous", shown.offset - size, is_possible=shown.offset > 0)
            turn("Next", end, is_possible=end < shown.total)
            st.caption(f"{shown.offset + 1:,} to {end:,} of {shown.total:,}" * bool(shown))
