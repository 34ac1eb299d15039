"""The device, the cache and running jobs."""

from functools import partial

import streamlit as st

from core import cache, jobs
from core.networks.runtime import device
from core.workflows.preparing import cached_models, prepare
from dashboard import session
from dashboard.widgets.jobs import follow
from dashboard.widgets.messages import literal
from dashboard.widgets.methods import preset_picker


@st.fragment(run_every=1)
def rerun_on_new_jobs(shown: set[str]) -> None:
    if jobs.running().keys() != shown:
        st.rerun()


st.title("Status")
usage = cache.usage()
st.caption(f"Networks run on the {device()}.")
with st.container(horizontal=True):
    st.metric("Feature cache", f"{usage.bytes / 1e6:,.0f} MB", help=f"{usage.entries:,} entries")
    st.metric("Cache hits", f"{usage.hits:,}", help="Since the app started")
    st.metric("Cache misses", f"{usage.misses:,}")

st.subheader("Before a demo", anchor=False)
st.write(
    "Do now all that the pages need for this catalogue, so that they open at once and offline."
)
catalogue = session.catalogue()
key = f"prepare {catalogue.folder}"
if session.owner_only("prepare, cancel or clear"):
    with st.container(horizontal=True, vertical_alignment="bottom"):
        work = partial(prepare, catalogue, preset_picker()["preset"])
        if st.button("Prepare", type="primary"):
            jobs.start(key, "Preparing", work)
        st.button("Clear the feature cache", on_click=cache.clear, help="It is made again on use.")
last = jobs.find(key)
if last and not last.running and (left_out := follow(last)) is not None:
    st.success(literal("\n".join(["Ready.", *left_out])))

st.subheader("Jobs", anchor=False)
if not (running := jobs.running()):
    st.caption("Nothing is running.")
for name, job in running.items():
    with st.container(border=True):
        st.text(job.title)
        follow(job, patience=0)
        if session.is_owner():
            st.button("Cancel", key=f"cancel {name}", on_click=job.cancel)
rerun_on_new_jobs(set(running))

st.subheader("Cached models", anchor=False)
if models := cached_models():
    st.dataframe(
        [{"Model": model.name, "MB": round(model.bytes / 1e6)} for model in models], width=520
    )
else:
    st.caption("None exported yet.")
