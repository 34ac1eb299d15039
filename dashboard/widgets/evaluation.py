"""What the Compare and Errors pages share: choosing the queries, and running methods on them."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from core import jobs
from core.catalogue import Catalogue
from core.evaluation import eval_sets
from core.evaluation.eval_sets import EvalSet
from core.evaluation.results import EvalResult, known_result
from core.methods.method import Method
from core.workflows.evaluating import SAMPLE_PRODUCTS, compare, seconds_left
from dashboard import session
from dashboard.widgets.jobs import follow


def eval_set_picker(catalogue: Catalogue) -> EvalSet | None:
    """The choice is kept from page to page."""
    if not (names := eval_sets.choices(catalogue, session.query_sets())):
        return None
    key = f"queries {catalogue.folder}"
    name = st.selectbox("Queries", names, key=key, persist_state="session", width=240)
    most = SAMPLE_PRODUCTS
    if len(catalogue) > SAMPLE_PRODUCTS:
        most = st.number_input(
            "Products", 2, len(catalogue), most, key=f"{key} n", persist_state="session", width=140
        )
    return eval_sets.from_query_set(catalogue, name).sampled(most)


def describe(eval_set: EvalSet) -> None:
    note = " The demo is generated, so its accuracy is no evidence." * eval_set.catalogue.synthetic
    st.caption(f"{eval_set.description}, the same for every method.{note}")
    if skipped := eval_set.skipped:
        with st.expander(f"{len(skipped)} queries are left out", icon=":material/warning:"):
            st.dataframe([vars(each) for each in skipped])


def results_so_far(
    sets: Sequence[EvalSet], methods: Sequence[Method], verb: str = "Run"
) -> list[EvalResult]:
    """Offers to run the methods that lack a result, and reruns the page as each gets them all."""
    job = jobs.find(key := f"compare {sets[-1].identity}")
    was_running = bool(job and job.running)
    known = _known(sets, methods)
    missing = len(methods) - len(known) // len(sets)
    if was_running or missing:
        follow(job, 0, live=lambda: len(_known(sets, methods)) > len(known) and st.rerun())
    if job and was_running and not job.running:
        st.rerun()
    if missing and not was_running:
        estimate = jobs.rough_duration(seconds_left(sets, methods))
        label = f"{verb} {missing} method{'s' * (missing > 1)} ({estimate})"
        if session.owner_only(f"{verb.lower()} methods") and st.button(label, type="primary"):
            jobs.start(key, "Comparing methods", partial(compare, sets, methods))
            st.rerun()
    return known


def _known(sets: Sequence[EvalSet], methods: Sequence[Method]) -> list[EvalResult]:
    rows = ([known_result(eval_set, method) for eval_set in sets] for method in methods)
    return [result for row in rows if all(row) for result in row if result]
