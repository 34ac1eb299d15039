"""Importing uploaded files into a catalogue."""

import uuid
from dataclasses import replace
from functools import partial

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from core import jobs
from core.catalogue import Catalogue
from core.sources import changes
from core.sources.destinations import Chosen, Destination, New
from core.spreadsheets import to_csv
from core.workflows.importing import ImportOptions
from core.workflows.uploads import Upload
from dashboard import session
from dashboard.widgets.jobs import collect
from dashboard.widgets.messages import errors_shown
from dashboard.widgets.preview import preview

JOB, REPORT, UPLOAD, ROUND = "import", "import_report", "import_upload", "import_round"


def importer(current: Catalogue | None) -> None:
    if not session.owner_only("import products"):
        return
    with errors_shown():
        if upload := _upload():
            _offer_import(upload, current)
    if report := collect(JOB):
        st.session_state[REPORT] = report
        st.session_state[ROUND] = uuid.uuid4().hex  # A new key empties the uploader.
        session.switch_to(report.folder)


def import_report() -> None:
    """Shows, once, how the last import went."""
    if report := st.session_state.pop(REPORT, None):
        st.success(report.summary)
        if skipped := [vars(each) for each in report.skipped]:
            st.dataframe(skipped)
            st.download_button("Save this list", to_csv(skipped), "skipped.csv", on_click="ignore")
        if report.clashes:
            st.warning("The source has changed values that a person gave. The person's were kept.")
            st.dataframe([vars(each) for each in report.clashes])


def _upload() -> Upload | None:
    kind = st.radio("Upload", ["Files", "A folder"], horizontal=True, label_visibility="collapsed")
    files: list[UploadedFile] = st.file_uploader(
        "Photos named by product id, a zip, or a table (CSV, TSV, xlsx or XML) and its photos",
        accept_multiple_files=True if kind == "Files" else "directory",
        key=f"{kind} {st.session_state.get(ROUND)}",
    )
    ids = [file.file_id for file in files]
    if st.session_state.get(UPLOAD, ([], None))[0] != ids:
        with st.spinner("Reading the upload"):
            upload = Upload((file.name, file.getvalue()) for file in files) if files else None
        st.session_state[UPLOAD] = (ids, upload)
    return st.session_state[UPLOAD][1] if files else None


def _offer_import(upload: Upload, current: Catalogue | None) -> None:
    if (contents := preview(upload)) is None:
        return
    destination = _destination(current)
    plan = changes.plan(contents, destination.existing())
    st.caption(f"Products: {plan.summary}")
    options = _sync(plan)
    if plan.known and st.checkbox(
        "Where the upload has changed a value that was corrected here, take it"
    ):
        options = replace(options, prefer_source=True)
    busy = JOB in st.session_state and st.session_state[JOB].running
    label = f"Import, and archive {len(plan.missing):,}" if options.sync else "Import"
    if st.button(label, type="primary", disabled=busy):
        work = partial(upload.import_into, destination, contents, options)
        st.session_state[JOB] = jobs.start(upload.key, "Importing", work)


def _destination(current: Catalogue | None) -> Destination:
    if current is None or current.synthetic or st.toggle("Into a new catalogue"):
        return New(st.text_input("Catalogue name", "My shop", width=320))
    return Chosen(current.folder)


def _sync(shown: changes.Plan) -> ImportOptions:
    if not shown.missing or not st.checkbox("Sync: archive the products that the upload lacks"):
        return ImportOptions()
    st.dataframe([{"To archive": product.id, "Name": product.name} for product in shown.missing])
    count = len(shown.missing)
    if shown.is_drastic:
        st.warning(
            f"That is {count:,} of {shown.on_sale:,} products. The upload may be incomplete."
        )
        if not st.checkbox("It is complete: archive them all"):
            st.caption("Until that is ticked, the import archives nothing.")
            return ImportOptions()
    shown.check_sync(count)
    return ImportOptions(lambda plan: plan.missing == shown.missing, count)
