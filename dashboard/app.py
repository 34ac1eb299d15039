"""Start with `streamlit run dashboard/app.py`."""

from pathlib import Path

import streamlit as st

from dashboard import session
from dashboard.widgets.importer import import_report
from dashboard.widgets.messages import errors_shown
from dashboard.widgets.welcome import welcome

HERE = Path(__file__).parent

st.set_page_config("Rackmatch", HERE / "icon.svg", layout="wide")
st.logo(HERE / "icon.svg", size="large")
st.html(HERE / "style.css")
page = st.navigation(
    [
        st.Page("views/search.py", title="Search", icon=":material/search:", default=True),
        st.Page("views/catalogue.py", title="Catalogue", icon=":material/checkroom:"),
        st.Page("views/compare.py", title="Compare", icon=":material/leaderboard:"),
        st.Page("views/errors.py", title="Errors", icon=":material/troubleshoot:"),
        st.Page("views/labels.py", title="Labels", icon=":material/label:"),
        st.Page("views/som.py", title="Garment map", icon=":material/grid_on:"),
        st.Page("views/catalogue_map.py", title="Catalogue map", icon=":material/map:"),
        st.Page("views/status.py", title="Status", icon=":material/monitor_heart:"),
    ]
)
with errors_shown():
    if session.sidebar():
        import_report()
        page.run()
    else:
        welcome()
