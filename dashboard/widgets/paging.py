"""Showing a long list a page at a time."""

import math
from collections.abc import Sequence
from typing import TypeVar

import streamlit as st

T = TypeVar("T")


def page_of(items: Sequence[T], size: int) -> Sequence[T]:
    pages = max(math.ceil(len(items) / size), 1)
    page = st.number_input(f"Page, of {pages:,}", 1, pages, width=130)
    return items[(page - 1) * size : page * size]
