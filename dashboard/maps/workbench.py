"""The sliders and the maps that they redraw."""

from collections.abc import Sequence

import streamlit as st

from core.catalogue import Catalogue
from core.maps.study import Study
from core.maps.subject import Subject
from dashboard.maps import address
from dashboard.maps.panels import VIEWS
from dashboard.maps.sliders import sliders
from dashboard.widgets.messages import errors_shown, literal

Groups = Sequence[tuple[Subject, ...]]


@st.fragment
def workbench(catalogue: Catalogue, groups: Groups) -> None:
    """One map for each group of subjects. A slider reruns only this, so it extracts nothing."""
    with st.container(horizontal=True, gap="medium"):
        stage = st.container(key="map-stage")
        controls = st.container(key="map-sliders", gap="xsmall")
    with stage, errors_shown():
        with controls:
            tuning = sliders(catalogue)
        with st.container(horizontal=True, horizontal_alignment="distribute"):
            key = address.restore("view", VIEWS, next(iter(VIEWS)))
            st.segmented_control(
                "View", VIEWS, required=True, key=key, wrap=True, label_visibility="collapsed"
            )
            view = st.session_state[key]
            address.publish(view=view)
            pinned: list[Study] = st.session_state.get("map-pinned", [])
            st.button(
                "Unpin" if pinned else "Pin",
                icon=":material/push_pin:",
                help="Keep this run beside the next ones",
                on_click=_toggle_pin,
            )
        kept = {(s.subjects, s.tuning): s for s in st.session_state.get("map-studies", [])}
        current = [kept.get((group, tuning)) or Study(group, tuning) for group in groups]
        st.session_state["map-studies"] = current
        _panels(view, current, pinned)


def _toggle_pin() -> None:
    state = st.session_state
    state["map-pinned"] = [] if state.get("map-pinned") else state.get("map-studies", [])


def _panels(view: str, current: list[Study], pinned: list[Study]) -> None:
    draw, advice = VIEWS[view]
    runs = [(f"pinned-{n}", study) for n, study in enumerate(pinned)]
    runs += [(f"current-{n}", study) for n, study in enumerate(current)]
    with st.container(horizontal=True, gap="medium"):
        for key, study in runs:
            with st.container(key=f"panel-{key}", gap="xsmall"):
                _heading(study, ":violet-badge[Pinned] " * key.startswith("pinned"))
                with st.container(horizontal=True):
                    draw(study, key)
    if runs:
        st.caption(advice)


def _heading(study: Study, badge: str) -> None:
    names = [f"**{literal(subject.title)}**" for subject in study.subjects]
    title = names[0] if len(names) == 1 else ":blue[■] {} &nbsp; :orange[■] {}".format(*names)
    st.markdown(f"{badge}{title}  \n:small[:gray[{study.tuning}]]  \n:small[{study.description}]")
