"""Similar products under every model, side by side."""

from functools import partial

import streamlit as st

from core.catalogue import Catalogue
from core.labelling import model as models
from core.labelling.recipes import TITLES
from core.photos import data_url
from core.workflows.similarity import side_by_side
from dashboard.widgets import cards
from dashboard.widgets.filters import field_filters
from dashboard.widgets.jobs import computed
from dashboard.widgets.messages import literal
from dashboard.widgets.picker import upload_picker


def similar(catalogue: Catalogue) -> None:
    products, photo, product = catalogue.products, None, None
    controls = st.container(horizontal=True, vertical_alignment="bottom")
    source = controls.segmented_control(
        "Like", ["A product", "A photo"], default="A product", required=True
    )
    top = controls.segmented_control("Top", models.TOPS, default=models.TOPS[0], required=True)
    with controls:
        where = field_filters(products)
    if source == "A photo":
        if (picked := upload_picker(key="similar", label="A photo of a product")) is None:
            return
        photo = picked.photo
        query = cards.card(data_url(photo.thumbnail(cards.THUMBNAIL_SIDE)), photo.name)
    else:
        words = controls.text_input("Find by name, id or field", width=260).strip()
        if not (found := [products[words]] if words in products else products.find(words)):
            st.info("No product fits these words.")
            return
        chosen = found[controls.number_input(f"Of {len(found):,}", 1, len(found), width=130) - 1]
        product, query = chosen.id, cards.product_card(catalogue, chosen)
    trained = [models.load(catalogue, name) for name in models.trained(catalogue)]
    inputs = (products, trained, photo, product, top, where)
    work = partial(side_by_side, catalogue, photo, product=product, top=top, where=where)
    for each in computed("alike", inputs, "Finding products", work, patience=0.45) or ():
        shares = ", ".join(f"{field} {share:.0%}" for field, share in each.agreement.items())
        st.markdown(
            f"**{TITLES[each.model]}**" + literal(f" · same label: {shares}") * bool(shares)
        )
        if not each:
            st.info("No product passes these filters.")
        neighbours = (
            cards.product_card(
                catalogue, n.details, f"{n.score:.3f}", rank=i, marked=each.agrees(n)
            )
            for i, n in enumerate(each, 1)
        )
        cards.grid([query, *neighbours], width=90)
