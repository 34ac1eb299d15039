"""Training a model, with a preview of its preprocessing and live curves."""

from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from core import jobs
from core.catalogue import Catalogue
from core.labelling import model as models
from core.labelling.heads import label_fields
from core.labelling.preprocessing import NORMALISATIONS, SIDES, Preprocessing
from core.labelling.recipes import MAX_EPOCHS, RECIPES, TITLES
from core.labelling.split import SPLITS
from core.labelling.training import unfinished
from core.photos import data_url, to_jpeg
from core.workflows.labelling import TrainingReport, train
from dashboard import session
from dashboard.labels.charts import show_curves
from dashboard.widgets import cards
from dashboard.widgets.jobs import follow
from dashboard.widgets.messages import literal


def training(catalogue: Catalogue) -> None:
    products = catalogue.products
    if not (usual := label_fields(products)):
        st.info("No field holds labels to learn from. Label and Review tag photos from words.")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.selectbox(
            "Model",
            RECIPES,
            format_func=TITLES.__getitem__,
            key="model to train",
            persist_state="session",
            width=200,
        )
        recipe = RECIPES[name]
        split = st.selectbox("Split", [*SPLITS, "100:0"], width=110)
        settings: dict[str, Any] = {
            "epochs": st.number_input("Epochs", 1, MAX_EPOCHS, recipe.epochs, width=130),
            "minutes": st.number_input("Minutes, at most", 1, value=None, width=150),
        }
    if stopped := unfinished(catalogue, name):
        usual = stopped[0]
    fields = st.multiselect(
        "Fields",
        list(dict.fromkeys([*products.fields, *usual])),
        usual,
        accept_new_options=True,
        help="To learn a combination, type its fields joined by +.",
    )
    if recipe.preprocessing:
        settings |= vars(_preprocessing(catalogue, recipe.preprocessing))
    key = f"train {catalogue.folder} {name}"
    job = jobs.find(key)

    def show_live_curves() -> None:
        if so_far := unfinished(catalogue, name):
            show_curves(*so_far, key="live")

    if job and (job.running or session.is_owner()):
        follow(job, patience=0, live=show_live_curves)
    if job and job.running:
        if session.is_owner():
            st.button("Stop", on_click=job.cancel)
        return
    settings["restart"] = restart = bool(stopped) and st.toggle("Start afresh")
    label = "Resume" if stopped and not restart else "Train"
    if session.owner_only("train") and st.button(label, type="primary", disabled=not fields):
        work = partial(train, catalogue, fields, model=name, split=split, **settings)
        jobs.start(key, f"Training {recipe.title}", lambda progress: work(progress=progress))
        st.rerun()
    if stopped:
        st.caption("This run is unfinished. It resumes with the same split and preprocessing.")
        show_curves(*stopped, key="stopped")
    elif name in models.trained(catalogue):
        model = models.load(catalogue, name)
        st.success(literal(TrainingReport(model).summary))
        show_curves([head.name for head in model.heads], model.curves, key="trained")


def _preprocessing(catalogue: Catalogue, usual: Preprocessing) -> Preprocessing:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        side = st.number_input("Resize to", SIDES[0], SIDES[-1], usual.side, width=130)
        normalisation = st.selectbox("Normalisation", NORMALISATIONS, width=150)
        number = st.number_input("Preview product", 1, len(catalogue), width=150)
        removed, grey = st.toggle("Remove background"), st.toggle("Greyscale")
    chosen = Preprocessing(side, removed, grey, normalisation)
    product = catalogue.products.products[number - 1]
    blown_up = np.ones((cards.THUMBNAIL_SIDE // side,) * 2 + (1,), np.uint8)
    steps = [
        cards.card(data_url(to_jpeg(np.kron(pixels, blown_up).astype(np.uint8))), caption)
        for caption, pixels in chosen.preview(catalogue.photo(product.photos[0]))
    ]
    cards.grid([cards.product_card(catalogue, product), *steps])
    return chosen
