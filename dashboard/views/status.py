"""The device, the cache and running jobs."""

from functools import partial

import streamlit as st

from core import cache, jobs
from core.networks.runtime import device
from core.workflows.preparing import cached_models, prepare
from dashboard import session
from dashboard.widgets.messages import literal
from dashboard.widgets.methods import preset_picker
from dashboard.widgets.progress import show_progress


@st.fragment(run_every=1)
def running_jobs(keys_at_load: set[str]) -> None:
    if (running := jobs.running()).keys() != keys_at_load:
        st.rerun()
    if not running:
        st.caption("Nothing is running.")
    for key, job in running.items():
        with st.container(border=True):
            st.text(job.title)
            show_progress(job)
            if session.is_owner():
                st.button("Cancel", key=f"cancel {key}", on_click=job.cancel)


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
if (last := jobs.find(key)) and not last.running:
    if last.error:
        st.error(literal(last.error))
    else:
        st.success(literal("\n".join(["Ready.", *(last.result or ())])))

st.subheader("Jobs", anchor=False)
running_jobs(set(jobs.running()))

st.subheader("Cached models", anchor=False)
if models := cached_models():
    st.dataframe(
        [{"Model": model.name, "MB": round(model.bytes / 1e6)} for model in models], width=520
    )
else:
    st.caption("None exported yet.")
