"""What the page's parts share: choosing a labeller, and tables."""

from collections.abc import Callable, Mapping, Sequence

import streamlit as st

from core.catalogue import Catalogue
from core.labelling import model as models
from core.labelling import tags
from core.labelling.labellers import Labeller
from core.labelling.recipes import PRETRAINED, TITLES
from core.spreadsheets import to_csv
from core.workflows.labelling import labeller_for
from dashboard import session
from dashboard.widgets.messages import literal

Rows = Sequence[Mapping[str, object]]

USUAL_WORDS = "\n".join(f"{f}={w.replace(',', ', ')}" for f, w in tags.DEFAULT_WORDS.items())


def labeller_picker(catalogue: Catalogue) -> Labeller:
    titles = TITLES | {PRETRAINED: "Tags from words"}
    offered = [*models.trained(catalogue), PRETRAINED]
    name = st.selectbox("Model", offered, format_func=titles.__getitem__, width=200)
    if name != PRETRAINED:
        return labeller_for(catalogue, name)
    # Each new word costs a pass of the text network, and is cached.
    label = "Words to choose from, a field a line"
    typed = st.text_area(label, USUAL_WORDS, disabled=not session.is_owner())
    words = tags.parse(typed.splitlines()) if session.is_owner() else None
    return labeller_for(catalogue, name, words)


def export_button(rows: Callable[[], Rows], name: str) -> None:
    """The file is made only on the click."""
    st.download_button("Export CSV", lambda: to_csv(rows()), name, "text/csv", on_click="ignore")


def table(rows: Sequence[Mapping[str, str]]) -> None:
    cells = [{literal(column): literal(text) for column, text in row.items()} for row in rows]
    st.table(cells, border="horizontal")
