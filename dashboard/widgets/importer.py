"""Importing uploaded files into a catalogue."""

import uuid
from functools import partial

import streamlit as st

from core import jobs
from core.catalogue import places
from core.catalogue.store import Catalogue
from core.workflows.uploads import import_uploads
from dashboard import session
from dashboard.widgets.progress import follow

JOB, REPORT = "import", "import_report"


def importer(current: Catalogue | None) -> None:
    if not session.owner_only("import products"):
        return
    files = st.file_uploader(
        "Product photos, each named by its product id; and, if you have one, a CSV table",
        accept_multiple_files=True,
    )
    folder = current.folder if current and not current.synthetic else None
    if folder is None or st.toggle("Into a new catalogue"):
        folder = places.folder_for(st.text_input("Catalogue name", "My shop"))
    if st.button("Import", type="primary", disabled=not files):
        work = partial(import_uploads, [(f.name, f.getvalue()) for f in files], folder, None)
        st.session_state[JOB] = jobs.start(uuid.uuid4().hex, "Importing", work)
    if report := follow(JOB):
        st.session_state[REPORT] = report
        session.switch_to(report.folder)


def import_report() -> None:
    """Shows, once, how the last import went."""
    if report := st.session_state.pop(REPORT, None):
        st.success(f"Imported {report.products:,} products, {report.photos:,} photos.")
        if report.skipped:
            st.dataframe([vars(skipped) for skipped in report.skipped])
