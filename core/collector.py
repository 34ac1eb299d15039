"""Keeping the garbage collector out of the way of bulk work."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collector_paused() -> Iterator[None]:
    """For building millions of objects that all stay, which it would scan again and again."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            # This moves them to the oldest generation unscanned.
            gc.freeze()
            gc.unfreeze()
            gc.enable()
