"""Marking the garment: the search proposes boxes, and the person picks one or draws their own."""

from dataclasses import dataclass

import streamlit as st

from core.detection.garment import Garment, titles
from core.methods.results import Results
from core.photos import Box, Photo
from dashboard.widgets.canvas import box_canvas
from dashboard.widgets.messages import literal
from dashboard.widgets.picker import Picked

OUTFIT = "Whole outfit"


@dataclass
class Selection:
    """The part of a photo to search with. Until one is `chosen`, the search finds it."""

    photo: Photo
    box: Box | None
    chosen: bool
    outfit: bool = False
    garments: tuple[Garment, ...] = ()

    @property
    def asked(self) -> Box | Garment | None:
        if not self.chosen or self.outfit:
            return None
        return next((g for g in self.garments if g.box == self.box), self.photo.region(self.box))

    def choose(self, box: Box | None, *, outfit: bool = False) -> None:
        self.box, self.chosen, self.outfit = box, True, outfit

    def adopt(self, results: Results) -> None:
        if not self.chosen:
            self.box, self.garments = results.box, results.garments


def selection_for(picked: Picked, context: object) -> Selection:
    """It starts afresh with another photo, or another `context`."""
    start = None if picked.box is None or st.toggle("Find the garment for me") else picked.box
    inputs = (picked.photo.digest, start, context)
    if st.session_state.get("selection", (None, None))[0] != inputs:
        st.session_state["selection"] = inputs, Selection(picked.photo, start, start is not None)
    return st.session_state["selection"][1]


def garment_marker(selection: Selection) -> None:
    garments = selection.garments
    if len(garments) > 1:
        boxes = dict(zip(titles(garments), (garment.box for garment in garments), strict=True))
        current = next((title for title, box in boxes.items() if box == selection.box), None)
        st.session_state["garment"] = OUTFIT if selection.outfit else current

        def pick() -> None:
            title = st.session_state["garment"]
            selection.choose(boxes.get(title), outfit=title == OUTFIT)

        options = [*boxes, OUTFIT]
        st.pills("Found in the photo", options, format_func=literal, key="garment", on_change=pick)
    box_canvas(selection.photo, selection.box, on_draw=selection.choose)
