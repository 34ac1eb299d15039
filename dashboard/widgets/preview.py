"""Showing how an upload is read, and letting the user correct that."""

import streamlit as st

from core.sources import formats
from core.sources.columns import ColumnMap, Columns
from core.sources.entries import Contents
from core.sources.folders import AmbiguousFolderError
from core.workflows.uploads import Upload
from dashboard.widgets.messages import literal

PREVIEW_ROWS = 6
ID_RULES = {
    None: "Chosen from the layout",
    "stem": "The photo's file name",
    "folder": "The photo's folder",
    "prefix": "The file name up to its last - or _",
}


def preview(upload: Upload) -> Contents | None:
    """What the upload holds, once the user has answered all that it leaves open."""
    columns, key = upload.columns, upload.key
    mapping = _mapping(columns, key) if columns else {}
    ids = None
    if columns is None or not mapping.get("photo", columns.roles["photo"]):
        ids = st.selectbox(
            "A product's id is", ID_RULES, format_func=ID_RULES.__getitem__, key=key, width=320
        )
    if columns and not mapping.get("id", columns.roles["id"]):
        st.info("Choose the column that holds each product's id.")
        return None
    try:
        contents = upload.read(ids, mapping)
    except AmbiguousFolderError as error:
        readings = "".join(f"\n{ID_RULES[rule]}: {text}" for rule, text in error.readings.items())
        st.info(literal(f"These folders can be read in three ways. Choose one above.{readings}"))
        return None
    _products(contents)
    return contents


def _mapping(columns: Columns, key: str) -> ColumnMap:
    """The roles that the user has given to other columns than those recognised."""
    table = columns.table
    st.caption(literal(f"{table.path.name}: {columns.format.title}, {len(table.rows):,} rows"))
    complete = columns.roles["id"] and columns.roles["photo"]
    with st.expander("Columns", expanded=not complete):
        first = table.rows[:PREVIEW_ROWS]
        st.dataframe([{column: row[column] for column in table.columns} for row in first])
        with st.container(horizontal=True):
            chosen = {role: _role(role, columns, f"{key} {role}") for role in formats.ROLES}
    return {role: names for role, names in chosen.items() if names != columns.roles[role]}


def _role(role: str, columns: Columns, key: str) -> tuple[str, ...]:
    label = f"{role.capitalize()} column"
    options, found = columns.table.columns, columns.roles[role]
    if role == "photo":
        return tuple(st.multiselect(label, options, found, key=key, width=260))
    name = st.selectbox(
        label,
        ("", *options),
        options.index(found[0]) + 1 if found else 0,
        format_func=lambda column: column or "None",
        key=key,
        width=170,
    )
    return (name,) if name else ()


def _products(contents: Contents) -> None:
    rows = [
        {
            **entry.product.fields,
            "Product": entry.id,
            "Name": entry.name,
            "Photos": entry.photos_found,
        }
        for entry in contents.entries[:PREVIEW_ROWS]
    ]
    if rows:
        order = dict.fromkeys(
            ["Product", "Name", "Photos", *(name for row in rows for name in row)]
        )
        st.dataframe([{name: row.get(name, "") for name in order} for row in rows])
    for name, queries in contents.query_sets.items():
        st.caption(literal(f'The query set "{name}": {len(queries):,} photos'))
    if faults := contents.faults:
        first = f"{faults[0].source}: {faults[0].reason}"
        st.warning(literal(f"Rows or photos to skip: {len(faults):,}. The first: {first}"))
