"""Find the product in a photo."""

from functools import partial

import streamlit as st

from core import jobs
from core.networks.runtime import device
from core.retrieval import votes
from core.retrieval.fitted import cost_of
from core.retrieval.method import Method
from core.retrieval.registry import METHODS, make_method
from core.workflows.searching import get_ready, search
from dashboard import session
from dashboard.widgets import cards
from dashboard.widgets.canvas import WIDTH, box_canvas
from dashboard.widgets.filters import field_filters
from dashboard.widgets.methods import method_picker, preset_picker
from dashboard.widgets.picker import photo_picker
from dashboard.widgets.private_jobs import computed
from dashboard.widgets.progress import finished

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


picked = photo_picker(catalogue)
with st.container(horizontal=True, gap="medium"):
    query_side, result_side = st.container(width=WIDTH), st.container(key="results")
with query_side:
    if picked:
        box = box_canvas(picked.photo, picked.box)
    else:
        st.info("Choose a photo, then drag a box round the garment.")
with result_side:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = method_picker()
        settings = preset_picker() if METHODS[name].paper else {}
        top = st.number_input("Results", 1, 100, 10, width=120)
        where = field_filters(catalogue.products)
        show_votes = st.toggle("Show votes", help="Which part of the photo chose which product")
    if not is_ready(make_method(name, settings)) or not picked:
        st.stop()
    photo = picked.photo
    work = partial(
        search, catalogue, photo, box, method=name, top=top, where=where, settings=settings
    )
    asked = (catalogue.products, photo.digest, box, work.keywords)
    if (results := computed("results", asked, "The search", lambda _: work(), patience=10)) is None:
        st.stop()
    if not results:
        st.info("No product passes these filters.")
        st.stop()
    st.caption(
        f"Found in {jobs.duration(results.seconds)} on the {device()}, of which ranking took "
        f"{jobs.duration(results.ranking_seconds)}. {METHODS[name].summary}"
    )
    labels = {}
    if show_votes and votes.has_votes(results):
        labels = votes.vote_labels(results)
        st.image(votes.draw_votes(photo, results), "Grey marks chose other products", WIDTH)
    elif show_votes:
        st.caption("This method has no windows that vote.")
    cards.grid(
        cards.product_card(
            catalogue,
            hit.details,
            f"Score {hit.score:.2f}{' · ✓ true' * (hit.product == picked.product)}",
            labels.get(hit.product, ""),
            rank=rank,
            marked=hit.product == picked.product,
        )
        for rank, hit in enumerate(results, 1)
    )
