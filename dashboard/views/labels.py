"""Train labelling models, use them, and review the catalogue with them."""

import streamlit as st

from dashboard import session
from dashboard.labels.review import duplicates, review
from dashboard.labels.scores import scores
from dashboard.labels.similar import similar
from dashboard.labels.training import training
from dashboard.labels.transfer import transfer
from dashboard.labels.uploads import uploads

PARTS = {
    "Train": training,
    "Scores": scores,
    "Label": uploads,
    "Similar": similar,
    "Review": review,
    "Duplicates": duplicates,
    "Transfer": transfer,
}

st.title("Labels")
catalogue = session.stocked_catalogue()
part = st.segmented_control(
    "Part",
    list(PARTS),
    default="Train",
    required=True,
    key="labels part",
    persist_state="session",
    label_visibility="collapsed",
)
with st.container(key=f"labels-{part}"):
    PARTS[part](catalogue)
