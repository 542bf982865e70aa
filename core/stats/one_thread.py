"""Thousands of small solves run many times slower if each wakes the BLAS threads."""

import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from functools import cache

from threadpoolctl import ThreadpoolController

from core.late import late

_controller = cache(ThreadpoolController)
_lock, _limit, _users = threading.Lock(), ExitStack(), 0


@contextmanager
def one_thread() -> Iterator[None]:
    """The limit holds for the whole process, so the first to come sets it and the last to leave lifts it."""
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


def openmp_threads(is_worthwhile: bool) -> AbstractContextManager[object]:
    """OpenMP's limit is each thread's own."""
    return nullcontext() if is_worthwhile else _openmp().limit(limits=1)


@cache
def _openmp() -> ThreadpoolController:
    late("sklearn.ensemble")
    return ThreadpoolController().select(user_api="openmp")
