"""Keeping NumPy's threads out of the network's way."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController

_lock = threading.Lock()
_limit = ExitStack()
_users = 0
_controller = cache(ThreadpoolController)


@contextmanager
def single_blas_thread() -> Iterator[None]:
    """BLAS threads spin for a while after each product, which slows the next inference by a third.

    The limit is process-wide, so it is lifted only when its last user leaves.
    """
    global _users
    with _lock:
        if not _users:
            _limit.enter_context(_controller().limit(limits=1, user_api="blas"))
        _users += 1
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if not _users:
                _limit.close()
