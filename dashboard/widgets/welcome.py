"""The first screen, for as long as there is no catalogue."""

import streamlit as st

from core import jobs
from core.networks.specs import SIGLIP
from dashboard import session
from dashboard.widgets.importer import importer
from dashboard.widgets.jobs import collect


def welcome() -> None:
    st.title("Rackmatch")
    st.write("Show a photo of someone wearing a garment, and get that exact product.")
    # A public server sets up the demo by itself, once: visitors start no jobs.
    if not session.is_owner() and session.DEMO_JOB not in st.session_state:
        st.session_state[session.DEMO_JOB] = jobs.find(session.DEMO_JOB)
        if st.session_state[session.DEMO_JOB] is None:
            session.start_demo()
    demo, own = st.columns(2, border=True)
    with demo:
        st.subheader("Try the demo shop")
        st.write("About a hundred generated garments, and drawings of people wearing them.")
        if session.is_owner():
            st.button("Open the demo shop", type="primary", on_click=session.start_demo)
        if catalogue := collect(session.DEMO_JOB):
            session.switch_to(catalogue.folder)
    with own:
        st.subheader("Use your own photos")
        importer(None)
    st.caption(
        f"The first start downloads one model ({SIGLIP.weights.megabytes / 1000:.1f} GB). "
        "Your photos never leave this server."
    )
