"""Find the product in a photo."""

from typing import Any

import streamlit as st

from core import access, jobs
from core.detection.garment import titles
from core.features.words import MAX_CHARACTERS
from core.files import stamp
from core.methods.method import Method
from core.methods.registry import METHODS, make_method
from core.methods.results import Results
from core.networks.runtime import device
from core.searching.engine import Engine
from core.workflows.searching import get_ready, search, search_outfit
from dashboard import session
from dashboard.widgets.canvas import WIDTH
from dashboard.widgets.filters import field_filters
from dashboard.widgets.garments import garment_marker, selection_for
from dashboard.widgets.jobs import computed
from dashboard.widgets.learning import learning_panel
from dashboard.widgets.messages import literal
from dashboard.widgets.methods import method_picker, preset_picker
from dashboard.widgets.paging import offset_for, pager
from dashboard.widgets.picker import photo_picker
from dashboard.widgets.results import show_results

# Long enough to load a cached network, which then needs no progress bar and no rerun.
LOADING_SECONDS = 1.5

st.title("Find the garment")
catalogue = session.stocked_catalogue()
engine = Engine.of(catalogue)


def is_ready(method: Method) -> bool:
    """Loading what is cached starts by itself. Fitting waits for an owner's word."""
    key = f"ready {catalogue.folder} {method}"
    if key not in jobs.running():
        if not access.may_run(method, catalogue, owner=session.is_owner()):
            return session.owner_only("fit methods")
        if key not in st.session_state and (seconds := engine.cost(method).seconds):
            label = f"Fit {method.title} on this catalogue ({jobs.rough_duration(seconds)})"
            if not st.button(label, type="primary"):
                return False

    def load(progress: jobs.Progress) -> bool:
        get_ready(catalogue, method, progress)
        return True

    title = f"Getting {method.title} ready"
    if ready := computed(key, None, title, load, LOADING_SECONDS, shared=True):
        del st.session_state[key]
    return bool(ready)


picked, selection = photo_picker(catalogue), None
with st.container(horizontal=True, gap="medium"):
    query_side, result_side = st.container(width=WIDTH), st.container(key="results")
with result_side:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = method_picker()
        settings = preset_picker() if METHODS[name].paper else {}
        top = st.number_input("Results", 1, 100, 10, width=120)
        where = field_filters(catalogue.products)
        show_votes = st.toggle("Show votes", help="Which part of the photo chose which product")
    example = "in blue" if picked else "red floral wrap dress, a brand or a SKU"
    text = st.text_input(
        "Refine with words" if picked else "Search by words",
        placeholder=example,
        max_chars=MAX_CHARACTERS,
        key="words",
    ).strip()
    if not is_ready(make_method(name, settings)):
        st.stop()
with query_side:
    marker = st.container()
    learning_panel(catalogue)
with marker:
    if picked:
        selection = selection_for(picked, (catalogue.folder, engine.vocabulary))
    else:
        st.info("Choose a photo, and the garment in it is found. Or search by words.")
if not (picked or text):
    st.stop()

photo = picked.photo if picked else None
box, outfit = (selection.asked, selection.outfit) if selection else (None, False)
options: dict[str, Any] = {"method": name, "top": top, "where": where, "settings": settings}
options["text"] = text
asked = (catalogue.folder, photo and photo.digest, box, outfit, repr(options))
options["offset"] = offset_for(asked)


def work(progress: jobs.Progress) -> list[Results]:
    if photo and outfit:
        return search_outfit(catalogue, photo, progress=progress, **options)
    return [search(catalogue, photo, box, progress=progress, **options)]


with result_side:
    tuned = (catalogue.products, stamp(engine.history_path), engine.vocabulary)
    inputs = (tuned, asked, options["offset"])
    searches = computed("results", inputs, "The search", work, patience=3)
if selection:
    if searches:
        selection.adopt(searches[0])
    with marker:
        garment_marker(selection)
with result_side:
    if searches is None:
        st.stop()
    if not (results := searches[0]):
        st.info(f"{results.verdict}.")
        pager(results, top)
        st.stop()
    if len(searches) > 1:
        for title, each in zip(titles([s.garments[0] for s in searches]), searches, strict=True):
            st.subheader(literal(title), anchor=False)
            show_results(catalogue, picked, each, show_votes=show_votes, close=False)
        pager(results, top)
        st.stop()
    show_results(catalogue, picked, results, show_votes=show_votes, close=True)
    pager(results, top)
    st.caption(
        f"Found in {jobs.duration(results.seconds)} on the {device()}, of which ranking took "
        f"{jobs.duration(results.ranking_seconds)}. {METHODS[name].summary if picked else ''}"
    )
