"""The whole catalogue on one self-organizing map."""

from functools import partial

import streamlit as st

from core.maps.atlas import MAX_SIDE, MIN_SIDE, atlas_of, usual_side
from core.maps.atlas_figure import CHOSEN, ITS_PRODUCT, QUERY, atlas_figure
from core.maps.plotting import offline_page
from core.photos import data_url
from core.workflows.maps import query_vector
from dashboard import session
from dashboard.maps import address, charts, sources
from dashboard.widgets import cards
from dashboard.widgets.jobs import computed

MAX_SHOWN = 12
NO_FIELD = ""

charts.set_up_page()
st.title("Catalogue map")
catalogue = session.stocked_catalogue()
products = catalogue.products

st.caption(f"All {len(products):,} products, with like ones near each other. Click a cell.")
with st.container(horizontal=True, vertical_alignment="bottom"):
    fields = [NO_FIELD, *products.fields]
    key = address.restore("field", fields, next(iter(products.fields), NO_FIELD))
    field = st.selectbox(
        "Colour by", fields, format_func=lambda f: f or "Nothing", key=key, width=180
    )
    address.publish(field=field)
    query = sources.query_picker(catalogue, optional=True)
    side = usual_side(len(products))
    if session.is_owner():
        side = st.slider("Cells a side", MIN_SIDE, MAX_SIDE, side, width=180)

work = partial(atlas_of, catalogue, side)
atlas = computed("atlas", (products, side), "Mapping the catalogue", work)
if atlas is None:
    st.stop()

marks = {}
with st.container(gap=None):
    if query:
        asked = (query.photo.digest, query.box)
        place = partial(query_vector, query.photo, query.box)
        if (vector := computed("atlas-query", asked, "Placing the query", place)) is not None:
            marks[QUERY] = atlas.locate(vector)
        if query.sample and query.sample.product in products:
            marks[ITS_PRODUCT] = atlas.cell_of(query.sample.product)
shown = (atlas, marks.get(QUERY))
chosen_on, cell = st.session_state.get("atlas-chosen", (None, None))
if chosen_on != shown or cell not in atlas.residents:
    cell = marks.get(QUERY, next(iter(atlas.residents)))
if cell != marks.get(QUERY):
    marks[CHOSEN] = cell


def choose(row: int, col: int) -> None:
    st.session_state["atlas-chosen"] = shown, row * side + col


figure = atlas_figure(atlas, field, marks)
with st.container(horizontal=True, gap="medium"):
    charts.square_chart(figure, "atlas", choose)
    with st.container(key="aside-atlas"):
        if query:
            cards.grid([cards.card(data_url(query.photo.thumbnail(320, query.box)), QUERY)], 110)
        residents = atlas.residents[cell]
        which = "The chosen cell" if CHOSEN in marks else "The query's cell"
        st.markdown(f"**{which}** holds {len(residents):,} product{'s' * (len(residents) > 1)}")
        cards.grid(
            (
                cards.product_card(catalogue, p, p.fields.get(field, ""))
                for p in residents[:MAX_SHOWN]
            ),
            width=110,
        )
        st.download_button(
            "Export as HTML",
            partial(offline_page, catalogue.name, [], {"Catalogue map": [figure]}),
            "catalogue-map.html",
            on_click="ignore",
            icon=":material/download:",
        )
