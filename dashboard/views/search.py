"""Find the product in a photo."""

from functools import partial
from typing import Any

import streamlit as st

from core import jobs
from core.detection.finder import titles
from core.features.words import MOST_CHARACTERS
from core.networks.runtime import device
from core.retrieval import lesson
from core.retrieval.fitted import cost_of
from core.retrieval.method import Method
from core.retrieval.registry import METHODS, make_method
from core.retrieval.results import Results
from core.workflows.searching import get_ready, search, search_outfit
from dashboard import session
from dashboard.widgets.canvas import WIDTH
from dashboard.widgets.filters import field_filters
from dashboard.widgets.findings import findings
from dashboard.widgets.garments import garment_marker
from dashboard.widgets.messages import literal
from dashboard.widgets.methods import method_picker, preset_picker
from dashboard.widgets.picker import photo_picker
from dashboard.widgets.private_jobs import computed
from dashboard.widgets.progress import finished
from dashboard.widgets.teaching import teaching_panel

st.title("Find the garment")
catalogue = session.stocked_catalogue()


def is_ready(method: Method) -> bool:
    """Loading what is cached starts by itself. Fitting waits for an owner's word."""
    key = f"ready {catalogue.folder} {method.identity}"
    seconds = cost_of(method, catalogue, catalogue.products).seconds
    if seconds and key not in st.session_state and key not in jobs.running():
        label = f"Fit {method.title} on this catalogue ({jobs.rough_duration(seconds)})"
        if not (session.owner_only("fit methods") and st.button(label, type="primary")):
            return False
    return finished(key, f"Getting {method.title} ready", partial(get_ready, catalogue, method))


picked, marked = photo_picker(catalogue), None
with st.container(horizontal=True, gap="medium"):
    query_side, result_side = st.container(width=WIDTH), st.container(key="results")
with result_side:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = method_picker()
        settings = preset_picker() if METHODS[name].paper else {}
        top = st.number_input("Results", 1, 100, 10, width=120)
        where = field_filters(catalogue.products)
        show_votes = st.toggle("Show votes", help="Which part of the photo chose which product")
    example = "in blue" if picked else "red floral wrap dress"
    text = st.text_input(
        "Refine with words" if picked else "Search by words",
        placeholder=example,
        max_chars=MOST_CHARACTERS,
        key="words",
    ).strip()
    if not is_ready(make_method(name, settings)):
        st.stop()
with query_side:
    with st.container():
        if picked:
            marked = garment_marker(catalogue, picked)
        else:
            st.info("Choose a photo, and the garment in it is found. Or search by words.")
    teaching_panel(catalogue)
if not (marked if picked else text):
    st.stop()

photo = picked.photo if picked else None
options: dict[str, Any] = {"method": name, "top": top, "where": where, "settings": settings}
options["text"] = text


def work(progress: jobs.Progress) -> list[Results]:
    if photo and marked and marked.outfit:
        return search_outfit(catalogue, photo, progress=progress, **options)
    return [search(catalogue, photo, marked.box if marked else None, progress=progress, **options)]


with result_side:
    asked = (catalogue.products, lesson.stamp(catalogue), photo and photo.digest, marked, options)
    if (searches := computed("results", asked, "The search", work, patience=3)) is None:
        st.stop()
    if not (results := searches[0]):
        st.info("No product passes these filters.")
        st.stop()
    if len(searches) > 1:
        for title, each in zip(titles([s.garments[0] for s in searches]), searches, strict=True):
            st.subheader(literal(title), anchor=False)
            findings(catalogue, picked, each, show_votes=show_votes, close=False)
        st.stop()
    findings(catalogue, picked, results, show_votes=show_votes, close=True)
    st.caption(
        f"Found in {jobs.duration(results.seconds)} on the {device()}, of which ranking took "
        f"{jobs.duration(results.ranking_seconds)}. {METHODS[name].summary if picked else ''}"
    )
