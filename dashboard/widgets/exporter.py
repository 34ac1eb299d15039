"""Downloading a catalogue."""

from functools import partial

import streamlit as st

from core.catalogue import Catalogue, places
from core.workflows.exporting import as_table, as_zip
from dashboard import session


def exporter(catalogue: Catalogue) -> None:
    if not session.owner_only("export the catalogue"):
        return
    st.caption(
        "The zip holds products, photos, query sets and settings. Importing it restores all."
    )
    name = places.file_name(catalogue.name)
    with st.container(horizontal=True):
        st.download_button("Everything, as a zip", partial(as_zip, catalogue), f"{name}.zip")
        st.download_button("Products, as CSV", partial(as_table, catalogue), f"{name}.csv")
