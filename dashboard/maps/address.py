"""Keeping a page's choices in its URL, so that a view can be shared."""

from collections.abc import Collection

import streamlit as st


def state_key(name: str) -> str:
    """Session state is shared with the other pages, so a URL's short name cannot be the key."""
    return f"linked-{name}"


def restore(name: str, options: Collection[str], default: str) -> str:
    """Starts a widget on the URL's choice, if that is on offer, and returns the widget's key."""
    key = state_key(name)
    if st.session_state.get(key) not in options:
        linked = st.query_params.get(name)
        st.session_state[key] = linked if linked in options else default
    return key


def publish(**values: object) -> None:
    """Writes the values that changed, as each write adds a step to the browser's history."""
    texts = {key: str(value) for key, value in values.items()}
    if changed := {key: text for key, text in texts.items() if st.query_params.get(key) != text}:
        st.query_params.update(changed)
