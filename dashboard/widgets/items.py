"""A product's photos, with the item that is indexed in each, and the owner's correction."""

import streamlit as st

from core.catalogue import Catalogue, Product
from core.kinds import PRODUCT_KINDS
from core.photos import data_url
from core.workflows.items import choose_item, draw_items, indexed_items, is_indexed
from dashboard import session
from dashboard.widgets import cards

SIDE = 480
AUTOMATIC = "Automatic"


def product_photos(catalogue: Catalogue, product: Product) -> None:
    place, items = st.container(), []
    if is_indexed(catalogue, product.id):
        if session.is_owner():
            _correction(catalogue, catalogue.products[product.id])
        items = indexed_items(catalogue, product.id)

    def card(photo: str) -> str:
        names = ", ".join(item.name for item in items if item.photo == photo)
        image = data_url(draw_items(catalogue, photo, items, SIDE))
        return cards.card(image, names and f"Searched as: {names}")

    with place:
        cards.grid(map(card, product.photos), width=200)


def _correction(catalogue: Catalogue, product: Product) -> None:
    key = f"item for sale {product.id}"

    def save() -> None:
        st.session_state[f"{key} changed"] = True

    if st.session_state.pop(f"{key} changed", False):
        kind = st.session_state[key]
        with st.spinner("Indexing its photos"):
            choose_item(catalogue, product.id, None if kind == AUTOMATIC else kind)
    st.session_state[key] = catalogue.products[product.id].chosen_kind or AUTOMATIC
    hint = "Automatic goes by the product's type and name, its other photos and the framing."
    options = [AUTOMATIC, *PRODUCT_KINDS]
    st.selectbox("The item for sale", options, key=key, on_change=save, help=hint, width=200)
