"""Showing one search's results, and why a product matched."""

import streamlit as st

from core.catalogue import Catalogue
from core.explain import votes
from core.explain.why import draw_why
from core.methods.results import Results
from core.workflows.searching import why
from dashboard.widgets import cards
from dashboard.widgets.canvas import WIDTH
from dashboard.widgets.learning import confirm_button
from dashboard.widgets.picker import Picked


def show_results(
    catalogue: Catalogue, picked: Picked | None, results: Results, *, show_votes: bool, close: bool
) -> None:
    if results.match and not results.offset:
        st.success(results.verdict, icon=":material/check_circle:")
    elif results.match is False and not results.offset:
        st.info(results.verdict, icon=":material/help:")
    if picked and close:
        _closer_look(catalogue, picked, results)
    labels, true = {}, picked and picked.sample and picked.sample.product
    if show_votes and picked and results.votes:
        labels = votes.vote_labels(results, results.votes)
        drawn = votes.draw_votes(picked.photo, results, results.votes)
        st.image(drawn, "Grey marks chose other products", WIDTH)
    elif show_votes:
        st.caption("This search has no windows that vote.")
    cards.grid(
        cards.product_card(
            catalogue,
            hit.details,
            f"Score {hit.score:.2f}{' · ✓ true' * (hit.product == true)}",
            labels.get(hit.product, ""),
            rank=rank,
            marked=hit.product == true,
        )
        for rank, hit in results.ranked()
    )


@st.fragment
def _closer_look(catalogue: Catalogue, picked: Picked, results: Results) -> None:
    with st.container(border=True, horizontal=True, gap="medium"):
        picture, details = st.container(width=330), st.container(width=250, gap="xsmall")
        hits = {f"{rank}. {hit.details.name}": hit for rank, hit in results.ranked()}
        hit = hits[details.selectbox("Look closer at", hits)]
        if reasons := why(catalogue, results, hit):
            picture.image(
                draw_why(picked.photo, results, reasons), "Regions of one colour correspond"
            )
            for aspect, share in reasons.shares.items():
                details.progress(share, f"{aspect.capitalize()}: {share:.0%} of the likeness")
        else:
            picture.image(picked.photo.thumbnail(260, results.box))
        with details:
            confirm_button(catalogue, picked.photo, results.box, hit.product)
