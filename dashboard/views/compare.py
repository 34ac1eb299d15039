"""Compare methods on labelled queries."""

import streamlit as st

from core.evaluation import table
from core.methods.registry import METHODS, make_methods
from core.spreadsheets import to_csv
from core.workflows.evaluating import SAMPLE_QUERIES, by_distortion
from dashboard import charts, session
from dashboard.widgets import cards
from dashboard.widgets.evaluation import describe, eval_set_picker, results_so_far
from dashboard.widgets.methods import preset_picker, title
from dashboard.widgets.query_builder import query_builder

PRODUCTS_SHOWN = 5

st.title("Compare methods")
catalogue = session.stocked_catalogue()
with st.container(horizontal=True, vertical_alignment="bottom"):
    eval_set = eval_set_picker(catalogue)
    settings = preset_picker()
if eval_set is None:
    st.info(
        "Comparing needs photos whose products are known. Add some below, or import a second "
        "photo of some products: one of each is then held out as a query."
    )
with st.expander("Add labelled queries", expanded=eval_set is None, icon=":material/add_a_photo:"):
    query_builder(catalogue)
if eval_set is None:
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
describe(eval_set)
methods = make_methods([name for name in METHODS if name in names], settings)
results = results_so_far([eval_set], methods)
if not results:
    st.stop()

st.table(
    [table.row(result) | {"Method": title(result.method)} for result in results],
    border="horizontal",
)
st.caption(table.NOTE)
st.download_button(
    "Export CSV", to_csv([table.numbers(o) for o in results]), "comparison.csv", "text/csv"
)
left, right = st.columns(2)
left.plotly_chart(charts.top_k_curves(results))
right.plotly_chart(charts.accuracy_against_time(results))

st.subheader("Accuracy on poor photos (simulated)", anchor=False)
sets = by_distortion(eval_set.with_queries(SAMPLE_QUERIES))
st.caption(
    f"Top-1 in percent, on seeded copies of {len(sets[0].queries)} of the queries, so small "
    f"differences are chance. The copies are not real phone photos. {table.DISTORTIONS_NOTE}"
)
if distorted := results_so_far(sets, methods, "Measure"):
    chart = charts.accuracy_by_distortion(distorted, [each.distortion or "none" for each in sets])
    st.plotly_chart(chart, config={"displayModeBar": False})

st.subheader("One query under every method", anchor=False)
i = st.number_input(f"Query, of {len(eval_set.queries):,}", 1, len(eval_set.queries), width=160) - 1
query = eval_set.queries[i]
picture = cards.thumbnail_url(eval_set.path(query), box=query.box)
for result in results:
    top_k = [eval_set.products.products[j] for j in result.top_k[i, :PRODUCTS_SHOWN]]
    cards.grid(
        [
            cards.card(picture, title(result.method), f"True product at rank {result.ranks[i]}"),
            *(
                cards.product_card(catalogue, each, rank=rank, marked=each.id == query.product)
                for rank, each in enumerate(top_k, 1)
            ),
        ],
        width=110,
    )
