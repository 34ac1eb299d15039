"""What a catalogue learns from: confirmed matches, its own worn photos, and the finder's words."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from core.catalogue import Catalogue
from core.jobs import Job, Progress
from core.photos import Box, Photo
from core.workflows import learning
from core.workflows.searching import finder_words
from dashboard import session
from dashboard.widgets.jobs import collect
from dashboard.widgets.messages import errors_shown, literal

JOB, NEWS = "learning", "learning news"


def confirm_button(catalogue: Catalogue, photo: Photo, box: Box | None, product: str) -> None:
    hint = "Keeps this photo in the catalogue, and learns from the pair"
    if session.is_owner() and st.button("This is it", icon=":material/thumb_up:", help=hint):
        _start(partial(learning.confirm, catalogue, photo, product, box))


def learning_panel(catalogue: Catalogue) -> None:
    if not session.is_owner():
        return
    if learned := collect(JOB):
        _tell(learned.summary)
    if news := st.session_state.pop(NEWS, None):
        st.success(literal(news), icon=":material/school:")
    with st.expander("Teach this catalogue", icon=":material/school:"), errors_shown():
        if st.button("Learn from products' own worn photos"):
            _start(partial(learning.learn, catalogue, None))
        if st.button("Undo the last learning", disabled=not learning.can_undo(catalogue)):
            _tell(f"Undone. Steps left: {learning.undo_learning(catalogue)}.")
        hint = "Separate kinds with commas, and synonyms with slashes. Empty means apparel."
        typed = st.text_area("The finder looks for", finder_words(catalogue), help=hint)
        if st.button("Save these words"):
            with st.spinner("Reading the words"):
                _tell(f"The finder looks for: {finder_words(catalogue, typed)}.")


def _start(work: Callable[[Progress], learning.Learned]) -> None:
    st.session_state[JOB] = Job("Learning", work)
    st.rerun()


def _tell(news: str) -> None:
    st.session_state[NEWS] = news
    st.rerun()
