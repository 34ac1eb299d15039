"""Narrowing products by their fields."""

from itertools import islice

import streamlit as st

from core.catalogue import Listing
from core.catalogue.listing import UNCOUNTED
from core.fields import COLOUR, OFFER, SIZE, field_key, folded
from core.filters import Bound, Condition, OneOf, conditions
from dashboard.widgets.messages import literal

MAX_LISTED, MAX_COUNTED = 300, 6
UNLISTED = (*OFFER, *UNCOUNTED)


def field_filters(products: Listing) -> list[Condition]:
    with st.popover("Filters", icon=":material/filter_list:"):
        if not products.field_names:
            st.caption("These products have no fields. Import a table to add some.")
            return []
        asked: list[Condition] = []
        if "stock" in products.field_names and st.checkbox("In stock"):
            asked.append(Bound("stock", ">", 0))
        if "price" in products.field_names:
            asked += _price_range()
        names = [name for name in products.field_names if field_key(name) not in UNLISTED]
        for name in sorted(names, key=lambda name: field_key(name) not in (*SIZE, *COLOUR)):
            if values := _values(products, name, asked):
                asked.append(OneOf(name, tuple(values)))
        hint = "Such as year>=2024. Separate several with a semicolon."
        typed = st.text_input("Other conditions", help=hint)
    asked += conditions([each.strip() for each in typed.split(";")])
    if asked:
        st.caption(literal("; ".join(map(str, asked))))
    return asked


def _price_range() -> list[Bound]:
    with st.container(horizontal=True):
        limits = {
            comparison: st.number_input(label, 0.0, value=None, step=5.0, width=130)
            for comparison, label in ((">=", "Price from"), ("<=", "Price up to"))
        }
    return [Bound("price", key, limit) for key, limit in limits.items() if limit is not None]


def _values(products: Listing, name: str, asked: list[Condition]) -> list[str]:
    """A field with too many values to list gets a search box. Its counts are under `asked`."""
    key, is_small = f"filter {name}", products.value_count(name) <= MAX_LISTED
    values, words = list(products.facets([name])[name]) if is_small else [], ""
    if not is_small or len(values) > MAX_LISTED:
        words = st.text_input(f"Find in {literal(name)}", placeholder="Type, then choose below")
        if words := words.strip():
            values = list(products.facets([name], containing=words)[name])
    # Listing what is chosen keeps it chosen while the search box changes. Counts stay out of the
    # options, as Streamlit loses a choice whose label has changed.
    options = sorted({*st.session_state.get(key, ()), *values[:MAX_LISTED]}, key=folded)
    with st.container(gap="xxsmall"):
        chosen = st.multiselect(literal(name), options, key=key)
        if values:
            counts = products.facets([name], asked, containing=words)[name].items()
            st.caption(literal(" · ".join(f"{v} ({n:,})" for v, n in islice(counts, MAX_COUNTED))))
    return chosen
