"""What the Compare and Errors pages share: choosing the queries, and running methods on them."""

from collections.abc import Callable, Sequence
from functools import partial

import streamlit as st

from core import jobs
from core.catalogue.store import Catalogue
from core.evaluation import trial
from core.evaluation.outcome import Outcome, known_outcome
from core.retrieval.method import Method
from core.workflows.evaluating import SAMPLE_PRODUCTS, compare, compare_each, seconds_left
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
    rows = _rows_so_far([tried], methods, "Run", partial(compare, tried, methods))
    return [outcome for (outcome,) in rows]


def rows_so_far(trials: Sequence[trial.Trial], methods: Sequence[Method]) -> list[list[Outcome]]:
    """The same over several trials. A method has its row once it has been run on them all."""
    return _rows_so_far(trials, methods, "Measure", partial(compare_each, trials, methods))


def _rows_so_far(
    trials: Sequence[trial.Trial],
    methods: Sequence[Method],
    verb: str,
    work: Callable[[jobs.Progress], object],
) -> list[list[Outcome]]:
    key = f"compare {trials[-1].identity}"
    job = jobs.find(key)
    was_running = bool(job and job.running)
    known = _known(trials, methods)
    if job and was_running:
        _watch(job, trials, methods, len(known))
    elif len(known) < len(methods):
        if job and job.error:
            st.error(literal(job.error))
        estimate = jobs.rough_duration(seconds_left(trials, methods))
        missing = len(methods) - len(known)
        label = f"{verb} {missing} method{'s' * (missing > 1)} ({estimate})"
        if session.owner_only(f"{verb.lower()} methods") and st.button(label, type="primary"):
            jobs.start(key, "Comparing methods", work)
            st.rerun()
    return known


def _known(trials: Sequence[trial.Trial], methods: Sequence[Method]) -> list[list[Outcome]]:
    rows = ([known_outcome(tried, method) for tried in trials] for method in methods)
    return [[outcome for outcome in row if outcome] for row in rows if all(row)]


@st.fragment(run_every=1)
def _watch(
    job: jobs.Job[object], trials: Sequence[trial.Trial], methods: Sequence[Method], shown: int
) -> None:
    if len(_known(trials, methods)) > shown:
        st.rerun()
    show_progress(job)
