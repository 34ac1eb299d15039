"""Showing one search's results, and why a product matched."""

import streamlit as st

from core.catalogue.store import Catalogue
from core.retrieval import votes
from core.retrieval.results import Results
from core.retrieval.why import draw_why, why
from dashboard.widgets import cards
from dashboard.widgets.canvas import WIDTH
from dashboard.widgets.messages import literal
from dashboard.widgets.picker import Picked
from dashboard.widgets.teaching import confirm_button

MOST_EXPLAINED = 10


def findings(
    catalogue: Catalogue, picked: Picked | None, results: Results, *, show_votes: bool = False
) -> None:
    if results.match:
        st.success(results.verdict, icon=":material/check_circle:")
    elif results.match is not None:
        st.info(results.verdict, icon=":material/help:")
    labels, true = {}, picked and picked.product
    if show_votes and picked and votes.has_votes(results):
        labels = votes.vote_labels(results)
        st.image(votes.draw_votes(picked.photo, results), "Grey marks chose other products", WIDTH)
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
        for rank, hit in enumerate(results, 1)
    )


@st.fragment
def closer_look(catalogue: Catalogue, picked: Picked, results: Results) -> None:
    with st.container(border=True):
        rank = st.segmented_control(
            "Look closer at result",
            range(1, min(len(results), MOST_EXPLAINED) + 1),
            default=1,
            required=True,
            key=f"closer {picked.photo.digest} {results.box} {len(results)}",
        )
        hit = results[(rank or 1) - 1]
        with st.container(horizontal=True, gap="medium"):
            if reasons := why(catalogue, results, hit):
                drawing = draw_why(picked.photo, results, reasons)
                st.image(drawing, "Regions of one colour correspond", 460)
            with st.container(width=240):
                st.markdown(f"**{literal(hit.details.name)}**")
                for aspect, share in reasons.shares.items() if reasons else ():
                    st.progress(share, f"{aspect.capitalize()}: {share:.0%}")
                if reasons:
                    st.caption("Shares of its lead over an unrelated product.")
                confirm_button(catalogue, picked.photo, results.box, hit.product)
