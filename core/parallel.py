"""Spreads work that releases the GIL over the cores, and rations work that cannot be cancelled."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from typing import TypeVar

from core.task import Task

Item = TypeVar("Item")
Made = TypeVar("Made")
_SECONDS_BETWEEN_REPORTS = 0.05
MOST_UNSTOPPABLE = 2
_turns = threading.Semaphore(MOST_UNSTOPPABLE)


def mapped(work: Callable[[Item], Made], items: Sequence[Item], task: Task, in_parallel: bool = True) -> list[Made]:
    """Progress is reported from the calling thread. Nothing is left running, so that abandoned work can be counted."""
    if not in_parallel:
        return [work(item) for item in task.each(items)]
    made, pool = [], ThreadPoolExecutor(os.cpu_count())
    try:
        for i, future in enumerate([pool.submit(work, item) for item in items]):
            task.progress(i / len(items))
            while not wait([future], _SECONDS_BETWEEN_REPORTS).done:
                task.progress(i / len(items))
            made.append(future.result())
    finally:
        pool.shutdown(cancel_futures=True)
    return made


@contextmanager
def unstoppable(task: Task, is_long: bool) -> Iterator[None]:
    """For a library call that Cancel cannot reach. Long ones take turns, so that abandoned ones cannot pile up."""
    while is_long and not _turns.acquire(timeout=_SECONDS_BETWEEN_REPORTS):
        task.check()
    try:
        task.check()
        yield
    finally:
        if is_long:
            _turns.release()
