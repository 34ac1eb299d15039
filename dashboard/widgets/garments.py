"""Marking the garment: the finder proposes boxes, and the person picks one or draws their own."""

from dataclasses import dataclass
from functools import partial

import streamlit as st

from core.catalogue.store import Catalogue
from core.detection.finder import titles
from core.photos.box import Box
from core.workflows.searching import finder_words, search
from dashboard.widgets.canvas import box_canvas
from dashboard.widgets.messages import literal
from dashboard.widgets.picker import Picked
from dashboard.widgets.private_jobs import computed

OUTFIT = "Whole outfit"


@dataclass(frozen=True)
class Marked:
    box: Box
    outfit: bool = False


def garment_marker(catalogue: Catalogue, picked: Picked) -> Marked | None:
    """None while the finder is at work."""
    photo, start, chosen = picked.photo, picked.box, None
    if start is None or st.toggle("Find the garment for me"):
        asked = (catalogue.products, photo.digest, finder_words(catalogue))
        work = partial(search, catalogue, photo, top=1)
        found = computed("garments", asked, "The finder", lambda p: work(progress=p), patience=3)
        if found is None:
            return None
        boxes = dict(zip(titles(found.garments), (g.box for g in found.garments), strict=True))
        start = found.box
        if len(boxes) > 1:
            chosen = st.pills(
                "Found in the photo",
                [*boxes, OUTFIT],
                default=next(iter(boxes)) if start else None,
                format_func=literal,
                key=f"garment {asked[1:]}",
            )
            start = boxes.get(chosen or "")
    return Marked(photo.region(box_canvas(photo, start)), outfit=chosen == OUTFIT)
