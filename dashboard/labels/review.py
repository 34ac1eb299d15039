"""Going over doubtful and missing labels, and near-duplicate listings."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from core.catalogue import Catalogue
from core.labelling import review as reviewed
from core.labelling.duplicates import still_open, tell_apart
from core.labelling.review import Suggestion
from core.workflows.reviewing import near_duplicates, suggest
from dashboard import session
from dashboard.labels.choices import export_button, labeller_picker
from dashboard.widgets import cards
from dashboard.widgets.jobs import computed
from dashboard.widgets.paging import page_of

PAGE = 12
KINDS = ("Likely mistakes", "Missing labels")


def review(catalogue: Catalogue) -> None:
    if not session.owner_only("review labels"):
        return
    labeller, products = labeller_picker(catalogue), catalogue.products
    work = partial(labeller.predict_products, products)
    inputs = (labeller, products.identity)
    if computed("predictions", inputs, "Reading the catalogue", work) is None:
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        field = st.selectbox("Field", reviewed.field_heads(labeller.heads), width=200)
        usual = KINDS[field not in products.fields]
        kind = st.segmented_control("Show", KINDS, default=usual, required=True)
        missing = kind == KINDS[1]
        found = [s for s in suggest(catalogue, labeller, field) if bool(s.current) != missing]
        shown = page_of(found, PAGE)
        export_button(lambda: [each.as_json() for each in found], "review.csv")
    st.caption(f"{kind}: {len(found):,}")
    if missing and found:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            least = st.number_input("Least probability", 0.0, 1.0, 0.8, 0.05, width=150)
            sure = [each for each in found if each.probability >= least]
            if st.button(f"Fill {len(sure):,} empty labels", disabled=not sure):
                reviewed.fill(catalogue, sure)
                st.rerun()
    values = reviewed.field_values(labeller.heads, field)
    with st.container(horizontal=True):
        for each in shown:
            with st.container(width=170, gap="xsmall"):
                _suggestion(catalogue, each, values)


def _suggestion(catalogue: Catalogue, each: Suggestion, values: Sequence[str]) -> None:
    now = f"Now: {each.current or 'empty'}"
    model = f"Model: {each.value}, {each.probability:.0%}"
    st.html(cards.product_card(catalogue, each.product, now, model))
    key = repr((catalogue.folder, each.product.id, each.field, each.value))
    choice = st.selectbox(
        "Label",
        values,
        values.index(each.value),
        key=f"value {key}",
        accept_new_options=True,
        label_visibility="collapsed",
    )

    def save(value: str) -> None:
        reviewed.decide(catalogue, each.field, {each.product.id: value})

    with st.container(horizontal=True, gap="xsmall"):
        label = "Accept" if choice == each.value else "Correct"
        st.button(label, key=f"save {key}", on_click=save, args=(choice,), disabled=not choice)
        if each.current:
            st.button("Keep", key=f"keep {key}", on_click=save, args=(each.current,))


def duplicates(catalogue: Catalogue) -> None:
    if not session.owner_only("review listings"):
        return
    # Archiving one of a pair changes the products, but calls for no new comparison.
    inputs = (catalogue.folder, len(catalogue) + len(catalogue.archived))
    work = partial(near_duplicates, catalogue)
    if (found := computed("duplicates", inputs, "Comparing listings", work)) is None:
        return
    pairs = still_open(catalogue, found)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        shown = page_of(pairs, PAGE)
        export_button(lambda: [pair.as_json() for pair in pairs], "duplicates.csv")
    st.caption(f"Near-duplicate pairs: {len(pairs):,}. An archived product can be put back.")
    with st.container(horizontal=True):
        for pair in shown:
            key = repr((pair.first.id, pair.second.id))
            with st.container(width=270, border=True, gap="xsmall"):
                both = (pair.first, pair.second)
                cards.grid((cards.product_card(catalogue, each) for each in both), width=100)
                st.caption("The same photo" if pair.same_photo else f"Cosine {pair.cosine:.3f}")
                with st.container(horizontal=True, gap="xsmall"):
                    st.button(
                        "Keep both", f"keep {key}", on_click=tell_apart, args=(catalogue, pair)
                    )
                    archive = partial(catalogue.archive, pair.second.id)
                    st.button("Archive right", f"archive {key}", on_click=archive)
