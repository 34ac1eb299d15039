"""Failures that interfaces show to the user as a message, without a traceback."""

import sqlite3
from collections.abc import Collection


class RackmatchError(ValueError):
    """Bad input or a missing resource. The message names the thing, the cause and the way out."""


def one_of(name: str, options: Collection[str], noun: str) -> str:
    """The name, if it is among the options."""
    if name not in options:
        raise RackmatchError(f'No {noun} "{name}". The {noun}s: {", ".join(options)}.')
    return name


def explain(error: BaseException) -> str | None:
    """The message for a failure that the user can mend, or None for a fault of Rackmatch's own."""
    if isinstance(error, RackmatchError):
        return str(error)
    if isinstance(error, OSError | sqlite3.OperationalError):
        return f"Could not read or write a file: {error}. Mend that and run it again."
    if type(error) is sqlite3.DatabaseError:
        return f"The catalogue is damaged ({error}). Restore it, or import into a new one."
    if isinstance(error, MemoryError):
        return "Out of memory. Close other programs, or use smaller settings."
    return None
