"""Showing the figures and pictures of `core.maps`."""

from collections.abc import Callable, Iterable
from html import escape
from pathlib import Path
from typing import Any

import numpy as np
import streamlit as st

from core.maps.plotting import CONFIG, picture_url

# Plotly selects the point under the mouse, and a touch has none. Kept from the touch, it gets the
# mouse events that browsers make of a tap.
TAP_SCRIPT = """<script>
window.keepTouchFromPlotly ??= e => e.target.matches(".nsewdrag") && e.stopPropagation();
document.addEventListener("touchstart", window.keepTouchFromPlotly, true);
</script>"""


def set_up_page() -> None:
    st.html(Path(__file__).with_name("style.css"))
    st.html(TAP_SCRIPT, unsafe_allow_javascript=True)


def square_chart(figure: Any, key: str, on_cell: Callable[[int, int], None] | None = None) -> None:
    """A chart that the style sheet keeps square. `on_cell` is told a click's row and column."""
    key = f"square-{key}"

    def clicked() -> None:
        for point in st.session_state[key]["selection"]["points"][:1]:
            if on_cell:
                on_cell(int(point["y"]), int(point["x"]))

    st.plotly_chart(
        figure,
        height="stretch",
        key=key,
        on_select=clicked if on_cell else "ignore",
        selection_mode="points",
        config=CONFIG,
    )


def pictures(images: Iterable[np.ndarray], alt: str, *, small: bool = False) -> None:
    """They travel inside the page, so that no URL on the server serves an upload."""
    tags = (
        f'<div><img src="{picture_url(pixels)}" alt="{escape(alt)}"></div>' for pixels in images
    )
    st.html(f'<div class="pictures{" small" * small}">{"".join(tags)}</div>')
