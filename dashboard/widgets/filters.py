"""Narrowing products by their fields."""

import streamlit as st

from core.catalogue import Listing
from core.filters import Where
from dashboard.widgets.messages import literal

MAX_VALUES = 300


def field_filters(products: Listing) -> Where:
    """Offers the fields whose values are few enough to list."""
    fields = {name: values for name, values in products.fields.items() if len(values) <= MAX_VALUES}
    with st.popover("Filters", icon=":material/filter_list:"):
        if not fields:
            st.caption("These products have no fields. Import a table to add some.")
        chosen = {name: st.multiselect(literal(name), sorted(fields[name])) for name in fields}
    where = {name: values for name, values in chosen.items() if values}
    if where:
        st.caption(literal("; ".join(f"{name}: {', '.join(where[name])}" for name in where)))
    return where
