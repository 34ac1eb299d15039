"""Building a labelled query set, one photo at a time."""

import streamlit as st

from core.catalogue import Catalogue
from dashboard import session
from dashboard.widgets import cards
from dashboard.widgets.canvas import WIDTH, box_canvas
from dashboard.widgets.picker import upload_picker

MAX_CHOICES = 200


def query_builder(catalogue: Catalogue) -> None:
    if not session.owner_only("save queries"):
        return
    saved = st.session_state.setdefault("queries_saved", 0)
    if saved:
        st.caption(f"{saved} saved. Add another:")
    if (picked := upload_picker(key=f"new-query-{saved}")) is None:
        return
    with st.container(horizontal=True, gap="medium"):
        with st.container(width=WIDTH):
            box = box_canvas(picked.photo, key="new-query")
        with st.container(width=WIDTH):
            name = st.text_input("Query set", "My queries").strip()
            found = catalogue.products.find(st.text_input("Find its product by name or id"))
            labels = {f"{p.id}: {p.name}": p for p in found[:MAX_CHOICES]}
            product = labels.get(st.selectbox("Product", labels, index=None) or "")
            if product:
                cards.grid([cards.product_card(catalogue, product)])
            save = st.button("Save this query", type="primary", disabled=not (name and product))
            if save and product:
                catalogue.add_query(name, picked.photo, product.id, box)
                st.session_state["queries_saved"] += 1
                st.rerun()
