"""What the Compare and Errors pages share: choosing the queries, and running methods on them."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from core import jobs
from core.catalogue.store import Catalogue
from core.evaluation import trial
from core.evaluation.outcome import Outcome, known_outcome
from core.retrieval.method import Method
from core.workflows.evaluating import SAMPLE_PRODUCTS, compare, seconds_left
from dashboard import session
from dashboard.widgets.messages import literal
from dashboard.widgets.progress import show_progress


def trial_picker(catalogue: Catalogue) -> trial.Trial | None:
    """The choice is kept from page to page."""
    if not (names := trial.choices(catalogue, session.query_sets())):
        return None
    key = f"trial {catalogue.folder}"
    name = st.selectbox("Queries", names, key=key, persist_state="session", width=240)
    most = SAMPLE_PRODUCTS
    if len(catalogue) > SAMPLE_PRODUCTS:
        most = st.number_input(
            "Products",
            2,
            len(catalogue),
            most,
            key=f"{key} size",
            persist_state="session",
            width=140,
        )
    return trial.from_query_set(catalogue, name).sampled(most)


def describe(tried: trial.Trial) -> None:
    synthetic = (
        " The demo is generated, so its accuracy is no evidence." * tried.catalogue.synthetic
    )
    st.caption(f"{tried.description}, the same for every method.{synthetic}")
    if tried.skipped:
        with st.expander(f"{len(tried.skipped)} queries are left out", icon=":material/warning:"):
            st.dataframe([vars(skipped) for skipped in tried.skipped])


def outcomes_so_far(tried: trial.Trial, methods: Sequence[Method]) -> list[Outcome]:
    """Offers to run the methods that lack an outcome, and reruns the page as each gets one."""
    key = f"compare {tried.identity}"
    job = jobs.find(key)
    was_running = bool(job and job.running)
    known = _known(tried, methods)
    if job and was_running:
        _watch(job, tried, methods, len(known))
    elif len(known) < len(methods):
        if job and job.error:
            st.error(literal(job.error))
        estimate = jobs.rough_duration(seconds_left(tried, methods))
        missing = len(methods) - len(known)
        label = f"Run {missing} method{'s' * (missing > 1)} ({estimate})"
        if session.owner_only("run methods") and st.button(label, type="primary"):
            jobs.start(key, "Comparing methods", partial(compare, tried, methods))
            st.rerun()
    return known


def _known(tried: trial.Trial, methods: Sequence[Method]) -> list[Outcome]:
    return [outcome for method in methods if (outcome := known_outcome(tried, method))]


@st.fragment(run_every=1)
def _watch(
    job: jobs.Job[object], tried: trial.Trial, methods: Sequence[Method], shown: int
) -> None:
    if len(_known(tried, methods)) > shown:
        st.rerun()
    show_progress(job)
