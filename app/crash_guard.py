"""
Keeps an error in a method that Qt has called, such as one that paints, from crashing the program.

Python 3.11 puts off making an error's object until something needs it, and PySide then reads the bare message as if it
were that object. While another error is being handled, though, Python makes each object at once.
"""

import logging
from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

Arguments = ParamSpec("Arguments")
T = TypeVar("T")


class _Guard(Exception):
    pass


def guarded(work: Callable[Arguments, T]) -> Callable[Arguments, T]:
    @wraps(work)
    def while_handling(*given: Arguments.args, **named: Arguments.kwargs) -> T:
        logging.getLogger("plainfit").addFilter(_without_the_guard)
        try:
            raise _Guard
        except _Guard:
            return work(*given, **named)

    return while_handling


def _without_the_guard(record: logging.LogRecord) -> bool:
    """Or every traceback would start with it."""
    error = record.exc_info[1] if record.exc_info else None
    while error is not None:
        if isinstance(error.__context__, _Guard):
            error.__context__ = None
        error = error.__cause__ or error.__context__
    return True
