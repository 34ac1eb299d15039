"""Compare methods on labelled queries."""

import streamlit as st

from core.evaluation import table
from core.retrieval.registry import METHODS, make_methods
from core.spreadsheets import to_csv
from core.workflows.evaluating import SAMPLE_QUERIES, by_distortion
from dashboard import charts, session
from dashboard.widgets import cards
from dashboard.widgets.methods import preset_picker, title
from dashboard.widgets.query_builder import query_builder
from dashboard.widgets.trials import describe, outcomes_so_far, rows_so_far, trial_picker

LEADERS_SHOWN = 5

st.title("Compare methods")
catalogue = session.stocked_catalogue()
with st.container(horizontal=True, vertical_alignment="bottom"):
    tried = trial_picker(catalogue)
    settings = preset_picker()
if tried is None:
    st.info(
        "Comparing needs photos whose products are known. Add some below, or import a second "
        "photo of some products: one of each is then held out as a query."
    )
with st.expander("Add labelled queries", expanded=tried is None, icon=":material/add_a_photo:"):
    query_builder(catalogue)
if tried is None:
    st.stop()

names = st.pills(
    "Methods",
    list(METHODS),
    selection_mode="multi",
    default=list(METHODS),
    format_func=title,
    key="compared",
    persist_state="session",
)
describe(tried)
methods = make_methods([name for name in METHODS if name in names], settings)
outcomes = outcomes_so_far(tried, methods)
if not outcomes:
    st.stop()

st.table(
    [table.row(outcome) | {"Method": title(outcome.method)} for outcome in outcomes],
    border="horizontal",
)
st.caption(table.NOTE)
st.download_button(
    "Export CSV", to_csv([table.numbers(o) for o in outcomes]), "comparison.csv", "text/csv"
)
left, right = st.columns(2)
left.plotly_chart(charts.top_k_curves(outcomes))
right.plotly_chart(charts.accuracy_against_time(outcomes))

st.subheader("Accuracy on poor photos (simulated)", anchor=False)
trials = by_distortion(tried.with_queries(SAMPLE_QUERIES))
st.caption(
    f"Top-1 in percent, on seeded copies of {len(trials[0].queries)} of the queries, so small "
    f"differences are chance. The copies are not real phone photos. {table.DISTORTIONS_NOTE}"
)
if rows := rows_so_far(trials, methods):
    chart = charts.accuracy_by_distortion(rows, [each.distortion or "none" for each in trials])
    st.plotly_chart(chart, config={"displayModeBar": False})

st.subheader("One query under every method", anchor=False)
i = st.number_input(f"Query, of {len(tried.queries):,}", 1, len(tried.queries), width=160) - 1
query = tried.queries[i]
picture = cards.thumbnail_url(tried.path(query), box=query.box)
for outcome in outcomes:
    leaders = [tried.products.products[j] for j in outcome.leaders[i, :LEADERS_SHOWN]]
    cards.grid(
        [
            cards.card(picture, title(outcome.method), f"True product at rank {outcome.ranks[i]}"),
            *(
                cards.product_card(catalogue, each, rank=rank, marked=each.id == query.product)
                for rank, each in enumerate(leaders, 1)
            ),
        ],
        width=110,
    )
