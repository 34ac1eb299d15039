"""Drawing a box on a photo."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import streamlit as st

from core.photos import Photo
from core.photos.box import MIN_SIDE, Box

# The canvas cannot shrink, and 336 pixels fit a phone.
WIDTH, MAX_HEIGHT = 336, 520
# The canvas sends back what it is given, too. Its colour tells that from a new drawing.
SHOWN_COLOUR, DRAWING_COLOUR = "#d6336c", "#ff6b9d"
STROKE_WIDTH = 3
MIN_DRAWN = 12
TOOLS = {"Rectangle": "labeled_rect", "Circle": "freedraw", "Sliders": "labeled_rect"}
HINTS = {
    "Rectangle": "Drag a box round the garment.",
    "Circle": "Circle the garment freehand.",
    "Sliders": "Move the edges of the box.",
}
# The rectangle tool starts only if `event.button === 0`, which a touch lacks.
TOUCH_SCRIPT = "<script>if (window.TouchEvent) TouchEvent.prototype.button = 0</script>"


@dataclass
class _Canvas:
    """One photo's canvas. `strokes` counts drawings, so that each makes the canvas reload."""

    key: str
    photo: Photo
    background: bytes
    start: Box | None
    box: Box | None
    on_draw: Callable[[Box | None], object]
    strokes: int = 0

    @property
    def scale(self) -> float:
        return min(WIDTH / self.photo.size[0], MAX_HEIGHT / self.photo.size[1])

    def take(self, box: Box | None) -> None:
        if box != self.box:
            self.box = box and self.photo.region(box)
            self.on_draw(self.box)
        self.strokes += 1


def box_canvas(
    photo: Photo,
    box: Box | None = None,
    key: str = "query",
    on_draw: Callable[[Box | None], object] = lambda box: None,
) -> Box | None:
    """The box in pixels of the upright photo, starting as `box`; None for the whole photo.

    `on_draw` is told of a new box before the page reruns.
    """
    # Importing the component outside a running app raises.
    from streamlit_drawable_canvas import boxes_to_drawing, st_canvas

    canvas: Any = st.session_state.get(f"{key}-canvas")
    is_same_photo = canvas is not None and canvas.photo.digest == photo.digest
    if not (is_same_photo and box in (canvas.start, canvas.box)):
        background = photo.thumbnail(2 * MAX_HEIGHT)
        canvas = _Canvas(f"{key}-{photo.digest}-{box}", photo, background, box, box, on_draw)
        st.session_state[f"{key}-canvas"] = canvas
    canvas.start, canvas.on_draw = box, on_draw
    tool = st.segmented_control(
        "Mark the garment with", TOOLS, default="Rectangle", required=True, key=f"{key}-tool"
    )
    boxes = [canvas.box.scaled(canvas.scale, canvas.scale)] if canvas.box else []
    outlines = [{"left": b.left, "top": b.top, "width": b.width, "height": b.height} for b in boxes]
    width, height = (max(round(side * canvas.scale), 1) for side in photo.size)
    shown = boxes_to_drawing(outlines, stroke_color=SHOWN_COLOUR, stroke_width=STROKE_WIDTH)
    with st.container(key=f"canvas-{key}"):
        st_canvas(
            fill_color="rgba(0, 0, 0, 0)",
            stroke_color=DRAWING_COLOUR,
            stroke_width=STROKE_WIDTH,
            background_image=canvas.background,
            width=width,
            height=height,
            drawing_mode=TOOLS[tool],
            initial_drawing=shown | {"strokes": canvas.strokes},
            key=canvas.key,
            on_change=lambda: _take_drawing(canvas),
        )
    st.caption(HINTS[tool])
    if tool == "Sliders":
        _sliders(canvas)
    with st.container(horizontal=True, vertical_alignment="center", width=WIDTH):
        st.caption(f"Box {canvas.box}" if canvas.box else "The whole photo")
        if canvas.box:
            st.button("Whole photo", on_click=canvas.take, args=(None,), type="tertiary")
    st.html(TOUCH_SCRIPT, unsafe_allow_javascript=True)
    return canvas.box


def _take_drawing(canvas: _Canvas) -> None:
    """The newest shape becomes the box. A mere click leaves the old one."""
    drawing = st.session_state[canvas.key]["drawing"]["raw"]
    if not drawing["objects"] or drawing["objects"][-1]["stroke"] == SHOWN_COLOUR:
        return
    width, height = (side * canvas.scale for side in canvas.photo.size)
    drawn = Box.around(
        [(min(max(x, 0), width), min(max(y, 0), height)) for x, y in _points(drawing)]
    )
    least = max(MIN_DRAWN, (MIN_SIDE + 2) * canvas.scale)
    large = min(drawn.width, drawn.height) >= least
    canvas.take(drawn.scaled(1 / canvas.scale, 1 / canvas.scale) if large else canvas.box)


def _points(drawing: dict[str, Any]) -> list[tuple[float, float]]:
    from streamlit_drawable_canvas import CanvasResult

    if path := drawing["objects"][-1].get("path"):
        return [point for step in path for point in zip(step[1::2], step[2::2], strict=True)]
    box = CanvasResult(drawing, None, False).boxes[-1]
    return [(box["left"], box["top"]), (box["left"] + box["width"], box["top"] + box["height"])]


def _sliders(canvas: _Canvas) -> None:
    box, (width, height) = canvas.photo.region(canvas.box), canvas.photo.size
    keys = [f"{canvas.key}-{axis}-{canvas.strokes}" for axis in "xy"]

    def take() -> None:
        (left, right), (top, bottom) = (st.session_state[key] for key in keys)
        large = min(right - left, bottom - top) >= MIN_SIDE
        canvas.take(Box(left, top, right, bottom) if large else canvas.box)

    st.slider("Left and right", 0, width, (box.left, box.right), key=keys[0], on_change=take)
    st.slider("Top and bottom", 0, height, (box.top, box.bottom), key=keys[1], on_change=take)
