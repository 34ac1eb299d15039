"""Choosing the product and the query that a map shows."""

from functools import partial

import streamlit as st

from core.catalogue import Catalogue, LabelledQuery, Product
from core.maps.subject import Subject
from core.workflows import maps
from dashboard import session
from dashboard.maps import address
from dashboard.widgets.canvas import box_canvas
from dashboard.widgets.jobs import computed
from dashboard.widgets.picker import Picked, upload_picker

UPLOAD, NO_QUERY = "upload", "none"
MAX_LISTED = 500
_WIDTH = 260


def visible_samples(catalogue: Catalogue) -> list[LabelledQuery]:
    return catalogue.queries_in(session.query_sets())[:MAX_LISTED]


def query_picker(catalogue: Catalogue, *, optional: bool = False) -> Picked | None:
    """A saved query, which the URL names, or an upload, which stays in this tab."""
    samples = {sample.photo[:12]: sample for sample in visible_samples(catalogue)}
    labels = {NO_QUERY: "None"} if optional else {}
    labels[UPLOAD] = "Upload a photo…"
    labels |= {short: f"{n}. {samples[short].name}" for n, short in enumerate(samples, 1)}
    key = address.restore("query", labels, next(iter(samples or labels)))
    choice = st.selectbox("Query", labels, format_func=labels.__getitem__, key=key, width=200)
    address.publish(query=choice)
    if sample := samples.get(choice):
        photo, box = catalogue.photo(sample.photo), sample.adjusted_box or sample.box
    elif choice == UPLOAD and (picked := upload_picker(key="map-upload")):
        photo, box = picked.photo, None
    else:
        return None
    with st.popover("Box", icon=":material/crop:"):
        return Picked(photo, box_canvas(photo, box, key="map-query"), sample)


def product_picker(catalogue: Catalogue, sample: LabelledQuery | None) -> Product:
    """Follows the sample to its own product, until another is chosen."""
    products, default = catalogue.products, maps.product_for(catalogue, sample)
    key = address.restore("product", products.positions, default.id)
    if st.session_state.setdefault("map-followed", sample) != sample:
        st.session_state["map-followed"] = sample
        if sample:
            st.session_state[key] = default.id
    words = st.text_input("Find a product", width=160) if len(products) > MAX_LISTED else ""
    listed = [product.id for product in products.find(words)[:MAX_LISTED]]
    if st.session_state[key] not in listed:
        listed.insert(0, st.session_state[key])

    def label(product_id: str) -> str:
        return " · ".join(dict.fromkeys([product_id, products[product_id].name]))

    choice = st.selectbox("Product", listed, format_func=label, key=key, width=_WIDTH)
    address.publish(product=choice)
    return products[choice]


def product_subject(catalogue: Catalogue, product: Product) -> Subject | None:
    work = partial(maps.product_subject, catalogue, product)
    return computed("map-product-windows", product, "Reading the product", work)


def query_subject(catalogue: Catalogue, query: Picked) -> Subject | None:
    sample = query.sample
    work = partial(maps.photo_subject, query.photo, query.box)
    if sample and query.box == (sample.adjusted_box or sample.box):
        work = partial(maps.sample_subject, catalogue, sample)
    return computed("map-query-windows", (query.photo.digest, query.box), "Reading the query", work)
