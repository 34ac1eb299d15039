"""The transfer-learning table."""

import streamlit as st

from core import jobs
from core.catalogue import Catalogue
from core.labelling.heads import label_fields
from core.labelling.transfer import TransferComparison
from dashboard import session
from dashboard.labels.choices import table
from dashboard.widgets.jobs import collect


def transfer(catalogue: Catalogue) -> None:
    products = catalogue.products
    fields = st.multiselect(
        "Fields", list(products.fields), label_fields(products), accept_new_options=True
    )
    comparison = TransferComparison(catalogue, fields)
    st.caption(
        f"{len(comparison.examples.digests):,} products at 80:20, the same for every network. "
        "The pretrained ones stay frozen under a linear classifier."
    )
    key = f"transfer {catalogue.folder} {fields}"
    label = "Run the networks (minutes, and 800 MB of weights)"
    if session.owner_only("run the networks") and st.button(label, type="primary"):
        st.session_state[key] = jobs.start(
            key, "Comparing networks", lambda progress: list(comparison.run(progress=progress))
        )
    if entries := collect(key) or comparison.known():
        table([entry.row() for entry in entries])
