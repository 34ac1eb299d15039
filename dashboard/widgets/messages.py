"""Showing text that came from users."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from core.errors import explain


def literal(text: str) -> str:
    """Markdown that shows exactly this text. Streamlit reads labels and messages as Markdown."""
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", text).replace("\n", "  \n")


@contextmanager
def errors_shown() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if (message := explain(error)) is None:
            raise
        st.error(literal(message))
