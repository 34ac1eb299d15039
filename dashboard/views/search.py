"""Find the product in a photo."""

from functools import partial

import streamlit as st

from core.jobs import duration
from core.networks.runtime import device
from core.retrieval.registry import METHODS, make_method
from core.workflows.searching import get_ready, search
from dashboard import session
from dashboard.widgets import cards
from dashboard.widgets.canvas import WIDTH, box_canvas
from dashboard.widgets.filters import field_filters
from dashboard.widgets.picker import photo_picker
from dashboard.widgets.progress import finished

catalogue = session.catalogue()
st.title("Find the garment")
if not catalogue.products:
    st.info("This catalogue has no products yet.")
    st.page_link("views/catalogue.py", label="Import some photos", icon=":material/upload:")
    st.stop()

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
        name = st.selectbox("Method", METHODS, format_func=lambda n: METHODS[n].title, width=200)
        top = st.number_input("Results", 1, 100, 10, width=120)
        where = field_filters(catalogue.products)
    work = partial(get_ready, catalogue, make_method(name))
    if finished(f"ready {catalogue.folder} {name}", "Getting ready to search", work) and picked:
        results = search(catalogue, picked.photo, box, method=name, top=top, where=where)
        if not results:
            st.info("No product passes these filters.")
            st.stop()
        st.caption(
            f"Found in {duration(results.seconds)} on the {device()}, "
            f"of which ranking took {duration(results.ranking_seconds)}. {METHODS[name].summary}"
        )
        cards.grid(
            cards.product_card(
                catalogue,
                hit.details,
                f"Score {hit.score:.2f}",
                "✓ The product in the sample" * (hit.product == picked.product),
                rank=rank,
                marked=hit.product == picked.product,
            )
            for rank, hit in enumerate(results, 1)
        )
