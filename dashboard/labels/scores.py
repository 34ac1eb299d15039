"""A model's scores on the test part, down to the photos behind each confusion."""

import streamlit as st

from core.catalogue import Catalogue
from core.labelling import model as models
from core.labelling.recipes import TITLES
from core.labelling.scores import COLUMNS, RARE, HeadScores
from core.workflows.labelling import TrainingReport
from dashboard.labels import charts
from dashboard.labels.choices import export_button, table
from dashboard.maps.charts import TAP_SCRIPT
from dashboard.widgets import cards
from dashboard.widgets.messages import literal

PHOTOS_SHOWN = 24


def scores(catalogue: Catalogue) -> None:
    if not (names := models.trained(catalogue)):
        st.info("No model has been trained on this catalogue yet.")
        return
    name = st.selectbox("Model", names, format_func=TITLES.__getitem__, width=200)
    report = TrainingReport(models.load(catalogue, name))
    by_field = {each.head.name: each for each in report.scores}
    table([each.row() for each in by_field.values()])
    st.caption(
        f"{literal(report.summary)} Precision to AUC are means over classes. Rare classes have "
        f"under {RARE} photos. Agreement is that of test photos' nearest training photos."
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        chosen = by_field[st.selectbox("Field", by_field, width=260)]
        export_button(chosen.by_class, "classes.csv")
    for note in chosen.notes():
        st.caption(literal(note))
    if chosen.confusion.any():
        _confusion(catalogue, chosen)
        percent = {
            c: st.column_config.NumberColumn(t, format="percent") for c, t in COLUMNS.items()
        }
        st.dataframe(chosen.by_class(), column_config=percent)


@st.fragment
def _confusion(catalogue: Catalogue, scored: HeadScores) -> None:
    st.html(TAP_SCRIPT, unsafe_allow_javascript=True)
    matrix, photos = st.columns([3, 2])
    with matrix:
        chart = charts.confusion_matrix(scored)
        event = st.plotly_chart(chart, on_select="rerun", selection_mode="points")
    clicked = [point["customdata"] for point in event["selection"]["points"]]
    with photos:
        st.caption("Click a cell to see its photos.")
        for true, predicted in (clicked or scored.confusions())[:1]:
            titles, count = scored.head.titles, scored.confusion[true, predicted]
            st.markdown(literal(f"{titles[true]}, predicted as {titles[predicted]}: {count:,}"))
            found = scored.in_cell(catalogue.products, true, predicted)[:PHOTOS_SHOWN]
            cards.grid((cards.product_card(catalogue, p, f"{c:.0%}") for p, c in found), width=90)
