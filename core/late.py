"""Imports what is slow to import only once it is needed, so that a command on a small file starts quickly."""

import importlib
import threading
import time
from typing import Any

# Two threads that import the same modules in different orders can each be handed a half-made one.
_lock = threading.RLock()
_modules: dict[str, Any] = {}
_seconds_importing = 0.0


def late(name: str) -> Any:
    global _seconds_importing
    if name not in _modules:
        with _lock:
            started = working_time()
            _modules[name] = importlib.import_module(name)
            _seconds_importing = time.perf_counter() - started
    return _modules[name]


def working_time() -> float:
    """A clock that stands still during those imports."""
    return time.perf_counter() - _seconds_importing
