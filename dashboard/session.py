"""What one browser tab has chosen, and what it is allowed."""

from pathlib import Path

import streamlit as st

from core import access, jobs
from core.catalogue import Catalogue, places
from core.workflows import catalogues
from dashboard.widgets.jobs import collect
from dashboard.widgets.messages import errors_shown, literal

DEMO_JOB = "demo"


def is_owner() -> bool:
    """Whether this tab may change catalogues, see saved queries and start heavy jobs."""
    local = access.is_local(st.get_option("server.address"), st.context.headers.to_dict())
    return local or st.session_state.get("signed_in", False)


def catalogue() -> Catalogue:
    return Catalogue(st.session_state["catalogue"])


def stocked_catalogue() -> Catalogue:
    """The catalogue. If it is empty, the page ends here with the way to fill it."""
    if not (chosen := catalogue()).products:
        st.info("This catalogue has no products yet.")
        st.page_link("views/catalogue.py", label="Import some photos", icon=":material/upload:")
        st.stop()
    return chosen


def switch_to(folder: Path) -> None:
    st.session_state["next_catalogue"] = folder.resolve()
    st.rerun()


def query_sets() -> list[str]:
    return access.visible_query_sets(catalogue(), owner=is_owner())


def owner_only(action: str) -> bool:
    """Whether the tab is an owner's; if not, says what the action needs."""
    if not is_owner():
        how = "Sign in"
        if not access.has_password():
            how = "Set RACKMATCH_PASSWORD on the server and sign in"
        st.info(f"This address is read-only. {how} to {action}.", icon=":material/lock:")
    return is_owner()


def sidebar() -> bool:
    """Shows the catalogue switch and the sign-in. Returns whether there is a catalogue to use."""
    opened, faults = catalogues.available()
    offered = {each.folder: each for each in opened}
    if (wanted := st.session_state.pop("next_catalogue", None)) in offered:
        st.session_state["catalogue"] = wanted
    with st.sidebar:
        if offered:
            folder = st.selectbox(
                "Catalogue", offered, format_func=_labels(offered).__getitem__, key="catalogue"
            )
            synthetic = " · generated, so not evidence of accuracy" * offered[folder].synthetic
            st.caption(f"{len(offered[folder]):,} products{synthetic}")
            if places.demo_folder() not in offered and is_owner():
                _offer_demo()
        for fault in faults if is_owner() else ():
            st.warning(literal(fault))
        _sign_in()
    return bool(offered)


def _labels(offered: dict[Path, Catalogue]) -> dict[Path, str]:
    """Streamlit tells options apart by their labels, so equal names are numbered."""
    names = [each.name for each in offered.values()]
    return {
        folder: f"{name} ({names[:i].count(name) + 1})" if name in names[:i] else name
        for i, (folder, name) in enumerate(zip(offered, names, strict=True))
    }


def start_demo() -> None:
    job = jobs.start(DEMO_JOB, "Setting up the demo shop", catalogues.demo_catalogue)
    st.session_state[DEMO_JOB] = job


def _offer_demo() -> None:
    st.button("Add the demo shop", on_click=start_demo, type="tertiary")
    if demo := collect(DEMO_JOB):
        switch_to(demo.folder)


def _sign_in() -> None:
    if st.session_state.get("signed_in"):
        st.button("Sign out", on_click=st.session_state.clear)
    elif not is_owner() and access.has_password():
        with st.form("sign-in", clear_on_submit=True), errors_shown():
            password = st.text_input("Password", type="password")
            if st.form_submit_button("Sign in"):
                access.check_password(password)
                st.session_state["signed_in"] = True
                st.rerun()
    elif not is_owner():
        st.caption("Read-only on this address.")
