"""Drawing a box on a photo."""

from dataclasses import dataclass
from typing import Any

import streamlit as st

from core.photos.box import MIN_SIDE, Box
from core.photos.photo import Photo

# The canvas cannot shrink, and 336 pixels fit a phone.
WIDTH, MAX_HEIGHT = 336, 520
# The canvas sends back what it is given, too. Its colour tells that from a new drawing.
SHOWN_COLOUR, DRAWING_COLOUR = "#d6336c", "#ff6b9d"
STROKE_WIDTH = 3
LEAST_DRAWN = 12
TOOLS = {"Rectangle": "labeled_rect", "Circle": "freedraw", "Sliders": "labeled_rect"}
HINTS = {
    "Rectangle": "Drag a box round the garment.",
    "Circle": "Circle the garment freehand.",
    "Sliders": "Move the edges of the box.",
}
# The rectangle tool starts only if `event.button === 0`, which a touch lacks.
TOUCH_SCRIPT = "<script>if (window.TouchEvent) TouchEvent.prototype.button = 0</script>"


@dataclass
class _Sheet:
    """One photo's canvas. `strokes` counts drawings, so that each makes the canvas reload."""

    key: str
    photo: Photo
    background: bytes
    start: Box | None
    box: Box | None
    strokes: int = 0

    @property
    def scale(self) -> float:
        return min(WIDTH / self.photo.size[0], MAX_HEIGHT / self.photo.size[1])

    def take(self, box: Box | None) -> None:
        self.box = box and self.photo.region(box)
        self.strokes += 1


def box_canvas(photo: Photo, box: Box | None = None, key: str = "query") -> Box | None:
    """The box in pixels of the upright photo, starting as `box`; None for the whole photo."""
    # Importing the component outside a running app raises.
    from streamlit_drawable_canvas import boxes_to_drawing, st_canvas

    sheet = st.session_state.get(f"{key}-sheet")
    if sheet is None or (sheet.photo.digest, sheet.start) != (photo.digest, box):
        sheet = _Sheet(
            f"{key}-{photo.digest}-{box}", photo, photo.thumbnail(2 * MAX_HEIGHT), box, box
        )
        st.session_state[f"{key}-sheet"] = sheet
    tool = st.segmented_control(
        "Mark the garment with", TOOLS, default="Rectangle", required=True, key=f"{key}-tool"
    )
    boxes = [sheet.box.scaled(sheet.scale, sheet.scale)] if sheet.box else []
    outlines = [{"left": b.left, "top": b.top, "width": b.width, "height": b.height} for b in boxes]
    width, height = (max(round(side * sheet.scale), 1) for side in photo.size)
    shown = boxes_to_drawing(outlines, stroke_color=SHOWN_COLOUR, stroke_width=STROKE_WIDTH)
    with st.container(key=f"canvas-{key}"):
        st_canvas(
            fill_color="rgba(0, 0, 0, 0)",
            stroke_color=DRAWING_COLOUR,
            stroke_width=STROKE_WIDTH,
            background_image=sheet.background,
            width=width,
            height=height,
            drawing_mode=TOOLS[tool],
            initial_drawing=shown | {"strokes": sheet.strokes},
            key=sheet.key,
            on_change=lambda: _take_drawing(sheet),
        )
    st.caption(HINTS[tool])
    if tool == "Sliders":
        _sliders(sheet)
    with st.container(horizontal=True, vertical_alignment="center", width=WIDTH):
        st.caption(f"Box {sheet.box}" if sheet.box else "The whole photo")
        if sheet.box:
            st.button("Whole photo", on_click=sheet.take, args=(None,), type="tertiary")
    st.html(TOUCH_SCRIPT, unsafe_allow_javascript=True)
    return sheet.box


def _take_drawing(sheet: _Sheet) -> None:
    """The newest shape becomes the box. A mere click leaves the old one."""
    drawing = st.session_state[sheet.key]["drawing"]["raw"]
    if not drawing["objects"] or drawing["objects"][-1]["stroke"] == SHOWN_COLOUR:
        return
    width, height = (side * sheet.scale for side in sheet.photo.size)
    drawn = Box.around(
        [(min(max(x, 0), width), min(max(y, 0), height)) for x, y in _points(drawing)]
    )
    least = max(LEAST_DRAWN, (MIN_SIDE + 2) * sheet.scale)
    large = min(drawn.width, drawn.height) >= least
    sheet.take(drawn.scaled(1 / sheet.scale, 1 / sheet.scale) if large else sheet.box)


def _points(drawing: dict[str, Any]) -> list[tuple[float, float]]:
    from streamlit_drawable_canvas import CanvasResult

    if path := drawing["objects"][-1].get("path"):
        return [point for step in path for point in zip(step[1::2], step[2::2], strict=True)]
    box = CanvasResult(drawing, None, False).boxes[-1]
    return [(box["left"], box["top"]), (box["left"] + box["width"], box["top"] + box["height"])]


def _sliders(sheet: _Sheet) -> None:
    box, (width, height) = sheet.photo.region(sheet.box), sheet.photo.size
    keys = [f"{sheet.key}-{axis}-{sheet.strokes}" for axis in "xy"]

    def take() -> None:
        (left, right), (top, bottom) = (st.session_state[key] for key in keys)
        large = min(right - left, bottom - top) >= MIN_SIDE
        sheet.take(Box(left, top, right, bottom) if large else sheet.box)

    st.slider("Left and right", 0, width, (box.left, box.right), key=keys[0], on_change=take)
    st.slider("Top and bottom", 0, height, (box.top, box.bottom), key=keys[1], on_change=take)
