"""Labelling uploaded photos, which stay in this tab's memory."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from core.catalogue import Catalogue
from core.errors import RackmatchError
from core.jobs import Progress, tracked
from core.labelling.labellers import Labeller
from core.labelling.results import Labels
from core.photos.photo import MAX_BYTES, Photo, data_url
from dashboard import session
from dashboard.labels.choices import export_button, labeller_picker
from dashboard.widgets import cards
from dashboard.widgets.jobs import computed
from dashboard.widgets.messages import literal

MAX_FILES = {"owner": 2000, "visitor": 20}
CARDS_SHOWN = 24

Labelled = tuple[str, str, Labels]
"""A file's name, its thumbnail's URL, and its labels."""


def uploads(catalogue: Catalogue) -> None:
    labeller = labeller_picker(catalogue)
    files = st.file_uploader(
        "Photos of products", accept_multiple_files=True, max_upload_size=MAX_BYTES // 10**6
    )
    if len(files) > (most := MAX_FILES["owner" if session.is_owner() else "visitor"]):
        raise RackmatchError(f"The page labels {most:,} photos at a time. Remove some.")
    if not files:
        return
    inputs = (labeller, [file.file_id for file in files])
    work = partial(_labelled, labeller, [(file.name, file.getvalue()) for file in files])
    if (result := computed("labelled", inputs, "Labelling", work, patience=0.4)) is None:
        return
    labelled, faults = result
    for fault in faults:
        st.error(literal(fault))
    cards.grid(
        (
            cards.card(
                url, name, *(f"{f}: {x.value}, {x.probability:.0%}" for f, x in found.items())
            )
            for name, url, found in labelled[:CARDS_SHOWN]
        ),
        width=190,
    )
    if labelled:
        st.caption("To correct a label before the export, double-click it.")
        rows = [{"photo": name} | found.as_row() for name, _, found in labelled]
        fixed = [column for column in rows[0] if column not in labelled[0][2]]
        edited = st.data_editor(rows, disabled=fixed)
        export_button(lambda: edited, "labels.csv")


def _labelled(
    labeller: Labeller, files: Sequence[tuple[str, bytes]], progress: Progress
) -> tuple[list[Labelled], list[str]]:
    labeller.load(progress)
    labelled: list[Labelled] = []
    faults = []
    for name, content in tracked(files, len(files), "Labelling", progress):
        try:
            photo = Photo(content, name)
            labels = labeller.label(photo)
            shown = len(labelled) < CARDS_SHOWN
            url = data_url(photo.thumbnail(cards.THUMBNAIL_SIDE)) if shown else ""
            labelled.append((name, url, labels))
        except RackmatchError as error:
            faults.append(str(error))
    return labelled, faults
