"""Keeping a page's choices in its URL, so that a view can be shared."""

from collections.abc import Collection

import streamlit as st


def restore(key: str, options: Collection[str], default: str) -> None:
    """Starts the widget under `key` on the URL's choice, if that is on offer."""
    if st.session_state.get(key) not in options:
        linked = st.query_params.get(key)
        st.session_state[key] = linked if linked in options else default


def publish(**values: object) -> None:
    """Writes the values that changed, as each write adds a step to the browser's history."""
    texts = {key: str(value) for key, value in values.items()}
    if changed := {key: text for key, text in texts.items() if st.query_params.get(key) != text}:
        st.query_params.update(changed)
