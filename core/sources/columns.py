"""Which column of a product table holds what: by the table's format, or as the user maps them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from core.errors import RackmatchError
from core.fields import COLOUR, SIZE, plain
from core.sources import formats, tables
from core.sources.tables import Row, Table
from core.sources.woocommerce_headers import in_english

ColumnMap = Mapping[str, str | Sequence[str]]
"""The column for a role or for a field of any name. `photo` takes several, and "" means none."""

UNUSED_IN_FEEDS = r"g?(?:mobilelink|adsredirect)"


@dataclass(frozen=True)
class Columns:
    """`roles` has the columns of each of `formats.ROLES`; `fields`, the column of each field."""

    table: Table
    format: formats.Format
    roles: Mapping[str, tuple[str, ...]]
    fields: Mapping[str, str]

    def cell(self, row: Row, role: str) -> str:
        return row.cells.get(columns[0], "") if (columns := self.roles[role]) else ""


def read_product_table(path: Path, mapping: ColumnMap) -> Table:
    mapped = {plain(name) for names in mapping.values() for name in _listed(names)}
    return in_english(tables.read_table(path, formats.KNOWN | mapped, formats.implied_header))


def assign(table: Table, mapping: ColumnMap) -> Columns:
    kind = next(each for each in formats.FORMATS if all(map(table.matching, each.required)))
    mapped = {_key(key): _named(table, key, names) for key, names in mapping.items()}
    taken = {column for columns in mapped.values() for column in columns}
    roles = {
        role: mapped[role] if role in mapped else _guess(table, kind, role, taken)
        for role in formats.ROLES
    }
    taken.update(column for columns in roles.values() for column in columns)
    taken.update(table.matching("|".join(formats.SALE)) if table.column(formats.SALE[0]) else ())
    if kind is formats.MERCHANT:
        taken.update(table.matching(UNUSED_IN_FEEDS))
    found = {name: table.column(*headers) for name, headers in kind.fields.items()}
    if kind.keeps_others:
        found = {c: c for c in table.columns if c not in found.values()} | found
    fields = {name: column for name, column in found.items() if column and column not in taken}
    for name, columns in (mapped | roles).items():
        if columns and name not in ("id", "name", "photo"):
            # A plain table's "color" stays "color", as its owner will filter by that.
            own = kind is formats.PLAIN and name in ("colour", "size")
            known = table.headers[columns[0]] in (*COLOUR, *SIZE)
            fields[columns[0].lower() if own and known else name] = columns[0]
    return Columns(table, kind, roles, fields)


def _guess(table: Table, kind: formats.Format, role: str, taken: set[str]) -> tuple[str, ...]:
    names = kind.roles.get(role, ())
    if role == "photo":
        found = table.matching("|".join(names))
        if kind is formats.MERCHANT:
            found.sort(key=lambda column: "additional" in table.headers[column])
    else:
        found = list(filter(None, [table.column(*names)]))
    return tuple(column for column in found if column not in taken)


def _key(key: str) -> str:
    role = {"color": "colour", "image": "photo"}.get(plain(key), plain(key))
    return role if role in formats.ROLES else key.strip()


def _named(table: Table, key: str, names: str | Sequence[str]) -> tuple[str, ...]:
    columns = []
    for name in _listed(names):
        alike = (column for column in table.columns if plain(column) == plain(name))
        column = name if name in table.headers else table.column(plain(name)) or next(alike, None)
        if not column:
            raise RackmatchError(
                f'{table.path.name} has no column "{name}" to use as {key}. '
                f"Its columns: {', '.join(table.columns)}."
            )
        columns.append(column)
    if len(columns) > 1 and _key(key) != "photo":
        raise RackmatchError(f'"{key}" is mapped to {len(columns)} columns. Name one.')
    return tuple(columns)


def _listed(names: str | Sequence[str]) -> list[str]:
    return [name for name in ([names] if isinstance(names, str) else names) if name]
