"""Tune a self-organizing map of a garment's windows."""

import streamlit as st

from dashboard import session
from dashboard.maps import address, charts, sliders, sources
from dashboard.maps.workbench import Groups, workbench

PRODUCT, QUERY, SIDE_BY_SIDE, TOGETHER = "Product", "Query", "Side by side", "On one map"

catalogue = session.catalogue()
charts.set_up_page()
st.title("Garment map")
st.caption("A self-organizing map sorts a photo's overlapping windows by what the network sees.")
shows = [PRODUCT, QUERY, SIDE_BY_SIDE, TOGETHER] if catalogue.products else [QUERY]
key = address.restore("show", shows, shows[0])
sliders.restore()
with st.container(horizontal=True, vertical_alignment="bottom"):
    show = st.segmented_control("Show", shows, required=True, key=key)
    address.publish(show=show)
    query = sources.query_picker(catalogue) if show != PRODUCT else None
    sample = query.sample if query else next(iter(sources.visible_samples(catalogue)), None)
    product = sources.product_picker(catalogue, sample) if show != QUERY else None

with st.container(gap=None):
    wanted = [sources.product_subject(catalogue, product)] if product else []
    if query:
        wanted.append(sources.query_subject(catalogue, query))
    elif show != PRODUCT:
        st.info("Upload a photo of a garment, then mark it under **Box**. It stays in this tab.")
subjects = tuple(subject for subject in wanted if subject is not None)
groups: Groups = [subjects] if show == TOGETHER and subjects else [(each,) for each in subjects]
workbench(catalogue, groups)
