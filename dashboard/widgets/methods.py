"""Choosing a method and its preset."""

from collections.abc import Iterable

import streamlit as st

from core.methods.registry import METHODS, PRESETS

PRESET_TITLES = dict(zip(PRESETS, ("Tuned", "The paper's"), strict=True))


def title(name: str) -> str:
    return METHODS[name].title


def method_picker(label: str = "Method", names: Iterable[str] = METHODS) -> str:
    return st.selectbox(label, list(names), format_func=title, width=170)


def preset_picker() -> dict[str, str]:
    """The settings for the chosen preset, which is kept from page to page."""
    preset = st.segmented_control(
        "Settings",
        PRESETS,
        default=PRESETS[0],
        required=True,
        format_func=PRESET_TITLES.__getitem__,
        key="preset",
        persist_state="session",
    )
    return {"preset": preset}
