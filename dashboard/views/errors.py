"""Study a method's misses."""

from dataclasses import replace

import streamlit as st

from core import access
from core.evaluation import misses
from core.evaluation.misses import Miss
from core.evaluation.results import known_result
from core.methods.registry import METHODS, make_method
from core.photos import read_photo
from core.spreadsheets import to_csv
from dashboard import charts, session
from dashboard.widgets import cards
from dashboard.widgets.canvas import box_canvas
from dashboard.widgets.evaluation import describe, eval_set_picker, results_so_far
from dashboard.widgets.messages import errors_shown
from dashboard.widgets.methods import method_picker, preset_picker, title
from dashboard.widgets.paging import page_of

PAGE = 8
RIVALS_SHOWN = 3

st.title("Study the misses")
catalogue = session.stocked_catalogue()
with st.container(horizontal=True, vertical_alignment="bottom"):
    chosen = eval_set_picker(catalogue)
    settings = preset_picker()
    method = make_method(method_picker(), settings)
    beyond = st.number_input("A miss is beyond rank", 1, 1000, 1, width=170)
if chosen is None:
    st.info("Misses need photos whose products are known.")
    st.page_link("views/compare.py", label="Add labelled queries", icon=":material/add_a_photo:")
    st.stop()
eval_set = chosen
describe(eval_set)
if not (results := results_so_far([eval_set], [method])):
    st.stop()
(result,) = results
can_rank = access.may_run(method, catalogue, eval_set.products, owner=session.is_owner())


@st.dialog("Redraw the box", on_dismiss="rerun")
def redraw(miss: Miss) -> None:
    with errors_shown():
        query = miss.query
        photo = read_photo(eval_set.path(query))
        box = photo.region(box_canvas(photo, query.adjusted_box or query.box, key="redraw"))
        rank = misses.rank_with_box(eval_set, method, query, box)
        st.metric("Rank with this box", rank, rank - miss.rank or None, delta_color="inverse")
        with st.container(horizontal=True):
            saved = st.button("Save this box", type="primary")
            if saved or (query.adjusted_box and st.button("Restore the original")):
                catalogue.save_notes(
                    eval_set.name, replace(query, adjusted_box=box if saved else None)
                )
                st.rerun()


def notes(miss: Miss) -> None:
    query = miss.query
    key = f"{catalogue.folder} {eval_set.name} {query.photo} {query.product}"
    st.multiselect(
        "Causes",
        misses.known_causes(eval_set),
        query.tags,
        accept_new_options=True,
        disabled=not session.is_owner(),
        key=f"tags {key}",
        on_change=lambda: save_tags(miss, st.session_state[f"tags {key}"]),
    )
    if query.adjusted_box and can_rank:
        rank = misses.rank_with_box(eval_set, method, query, query.adjusted_box)
        st.caption(f"Rank {rank} with the redrawn box")
    if session.is_owner() and method.uses_box and st.button("Redraw the box", key=f"box {key}"):
        redraw(miss)


def save_tags(miss: Miss, tags: list[str]) -> None:
    if session.is_owner():
        catalogue.save_notes(eval_set.name, replace(miss.query, tags=tuple(tags)))


missed = misses.misses(eval_set, result, beyond)
mean_rank = misses.mean_rank(missed)
with st.container(horizontal=True):
    st.metric("Misses", f"{len(missed)} of {len(eval_set.queries)}")
    st.metric("Their mean rank", f"{mean_rank:.1f}" if mean_rank else None)
    st.metric(f"Top-{beyond}", f"{result.top(beyond):.1%}")
    if can_rank:
        adjusted = misses.adjusted_accuracy(eval_set, method, result, beyond)
        st.metric("With redrawn boxes", f"{adjusted:.1%}")
with st.container(horizontal=True, vertical_alignment="bottom"):
    field = st.selectbox(
        "Miss rate by", [misses.PHOTO_COLOUR, *eval_set.products.fields], width=260
    )
    if session.is_owner():
        notes_csv = to_csv(misses.notes_table(eval_set, result))
        st.download_button("Export tags and boxes", notes_csv, "queries.csv", "text/csv")
st.plotly_chart(charts.miss_rate_bars(misses.miss_rates(eval_set, result, beyond, field)))

others = {n: known_result(eval_set, make_method(n, settings)) for n in METHODS if n != method.name}
with st.container(horizontal=True, vertical_alignment="bottom"):
    rival = st.selectbox(
        "Only those found by",
        [name for name, known in others.items() if known],
        index=None,
        format_func=title,
        placeholder="Another method",
        width=260,
    )
    missed = misses.misses(eval_set, result, beyond, found_by=others.get(rival or ""))
    shown = page_of(missed, PAGE)
if not missed:
    st.success(f"No misses beyond rank {beyond}{' that the other method finds' * bool(rival)}.")
for miss in shown:
    pictures, side = st.container(border=True).columns([3, 1])
    with pictures:
        picture = cards.thumbnail_url(eval_set.path(miss.query), box=miss.query.box)
        rivals = enumerate(miss.outranked_by[:RIVALS_SHOWN], 1)
        cards.grid(
            [
                cards.card(picture, "Query", miss.query.name),
                cards.product_card(
                    catalogue, miss.product, "True product", rank=miss.rank, marked=True
                ),
                *(cards.product_card(catalogue, product, rank=rank) for rank, product in rivals),
            ],
            width=116,
        )
    with side:
        notes(miss)
