"""The products' words and codes in SQLite's FTS5: derived, kept beside them, and self-repairing."""

import re
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from functools import lru_cache
from typing import Any, Literal

import numpy as np
from filelock import FileLock

from core.catalogue import Catalogue, database
from core.catalogue.keys import Keys, key_of
from core.catalogue.texts import SearchText
from core.fields import plain
from core.jobs import Progress, silent, tracked

Column = Literal["name", "labels", "description", "whole"]
"""`whole` has a token for the name, each code and each label, which only all of it matches."""

FILE_NAME = "keywords-1.fts"
MAX_LABEL_WORDS = 4
_PLURALS = [
    (re.compile(plural), ending)
    for plural, ending in {
        "(?<=..)ies?$": "y",  # Both "hoodie" and "hoodies" become "hoody".
        "(?<=ar|al)ves$": "f",
        "(?<=ss|ch|sh)es$": "",
        "(?<=..[^s])s$": "",
    }.items()
]
_NOTABLE = 5000
_TOKENIZER = "tokenize='unicode61 remove_diacritics 2'"
_TABLES = f"""
CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5(name, labels, description, whole, {_TOKENIZER});
CREATE VIRTUAL TABLE IF NOT EXISTS terms USING fts5vocab(words, row);
"""


class KeywordIndex:
    """A row's number is the key of its `SearchText`, so a new price changes nothing here."""

    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue, self.path = catalogue, catalogue.folder / "index" / FILE_NAME

    def update(self, progress: Progress = silent, *, afresh: bool = False) -> None:
        with FileLock(self.path.with_suffix(".lock")):
            if afresh:
                self.path.unlink(missing_ok=True)
            try:
                self._update(progress)
            except sqlite3.DatabaseError as error:
                if afresh or not _is_damage(error):
                    raise
                self.path.unlink()
                self._update(progress)

    def holding(self, column: Column, token: str) -> Keys:
        """The keys of the texts that have a token, in rising order."""
        quoted = token.replace('"', '""')
        sql = "SELECT group_concat(rowid) FROM words WHERE words MATCH ?"
        return _keys(self._read(sql, f'{column}: "{quoted}"')[0][0])

    def vocabulary(self) -> list[str]:
        """The tokens that are words."""
        rows = self._read("SELECT term FROM terms WHERE term >= 'a'")
        return [term for (term,) in rows if term.isalpha()]

    def _read(self, sql: str, *values: str) -> Sequence[Any]:
        try:
            with database.transaction(self.path) as db:
                return db.execute(sql, values).fetchall()
        except sqlite3.DatabaseError as error:
            self.update(afresh=_is_damage(error))
        with database.transaction(self.path) as db:
            return db.execute(sql, values).fetchall()

    def _update(self, progress: Progress) -> None:
        products = self._catalogue.products
        with closing(sqlite3.connect(self.path, timeout=database.BUSY_SECONDS)) as db, db:
            db.executescript(_TABLES)
            held = _keys(db.execute("SELECT group_concat(id) FROM words_docsize").fetchone()[0])
            wanted = products.text_keys
            gone = np.setdiff1d(held, wanted, assume_unique=True).tolist()
            db.executemany("DELETE FROM words WHERE rowid = ?", zip(gone))
            # FTS5 writes a new segment whenever the row numbers stop rising.
            new = np.flatnonzero(np.isin(wanted, held, assume_unique=True, invert=True))
            new = new[np.argsort(wanted[new])]
            shown = progress if len(new) > _NOTABLE else silent
            positions = tracked(new.tolist(), len(new), "Indexing words", shown)
            db.executemany(
                "INSERT INTO words (rowid, name, labels, description, whole) VALUES (?,?,?,?,?)",
                ((int(wanted[i]), *_row(SearchText.of(products.products[i]))) for i in positions),
            )


def tokens(text: str) -> list[str]:
    """The words as the index splits and folds them."""
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute(f"CREATE VIRTUAL TABLE words USING fts5(text, {_TOKENIZER})")
        db.execute("CREATE VIRTUAL TABLE terms USING fts5vocab(words, instance)")
        db.execute("INSERT INTO words VALUES (?)", [text])
        return [term for (term,) in db.execute("SELECT term FROM terms ORDER BY offset")]


def code_token(code: str) -> str:
    """Case and punctuation do not count, nor the zeros in front of a barcode."""
    code = plain(code)
    return f"0{key_of(code.lstrip('0') if code.isdigit() and len(code) >= 8 else code) % 2**64:x}"


@lru_cache(2**14)
def label_token(value: str) -> str:
    """One for "T-shirts", "tshirt" and "t shirt". Its digit keeps it out of the vocabulary."""
    return f"1{singular(plain(value))}"


def name_token(name: str) -> str:
    return f"2{plain(name)}"


def singular(word: str) -> str:
    """As English makes it, and other Western languages mostly do. It need not be a real word."""
    for plural, ending in _PLURALS:
        if found := plural.search(word):
            return word[: found.start()] + ending
    return word


def _row(text: SearchText) -> tuple[str, str, str, str]:
    values = (value for value in text.labels if value.count(" ") < MAX_LABEL_WORDS)
    whole = " ".join(
        [name_token(text.name), *map(code_token, text.codes), *map(label_token, values)]
    )
    texts = (text.name, "\n".join(text.labels), text.description, whole)
    name, labels, description, whole = (each.encode(errors="replace").decode() for each in texts)
    return name, labels, description, whole


def _keys(joined: str | None) -> Keys:
    return np.fromstring(joined or "", np.int64, sep=",")


def _is_damage(error: sqlite3.DatabaseError) -> bool:
    """As against a full disk or a lock."""
    return error.sqlite_errorname.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR"))
