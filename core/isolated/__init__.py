"""
Runs a library that can crash, take all the memory or hold the GIL in a child process. This package imports little, so
that a child starts in a few hundredths of a second.
"""

import importlib
import os
import pickle
import queue
import subprocess
import sys
import threading
import time
from collections.abc import Generator
from contextlib import suppress
from pathlib import Path
from typing import Any

from core.task import Task

_START = "import sys; sys.path[:] = sys.argv[1:]; from core.isolated import serve; serve()"
_SECONDS_BETWEEN_CHECKS = 0.05
# A child whose work is done this soon holds little memory, and is kept for the next call of the same function.
_QUICK_SECONDS = 0.3
_idle: dict[str, subprocess.Popen[bytes]] = {}


class Crashed(Exception):
    """The child ended without an answer, as it does when a library in Rust or C runs out of memory."""


def isolated(name: str, arguments: tuple[Any, ...], task: Task, most_bytes: int = 0) -> Generator[Any, None, None]:
    """
    What the generator `module:function` of this package yields. Closing this, or Cancel, ends the child. Where the
    system allows, the child gets at most `most_bytes` of memory.
    """
    child, kind, value = _child(name), "", 0
    answers = queue.Queue[tuple[str, Any]](maxsize=4)
    talker = threading.Thread(target=_talk, args=(child, (name, arguments, most_bytes), answers), daemon=True)
    talker.start()
    try:
        while kind != "done":
            task.check()
            try:
                kind, value = answers.get(timeout=_SECONDS_BETWEEN_CHECKS)
            except queue.Empty:
                continue
            if kind == "raised":
                raise value
            if kind == "yielded":
                yield value
    finally:
        if not (kind == "done" and value < _QUICK_SECONDS and _idle.setdefault(name, child) is child):
            child.kill()
            while talker.is_alive():
                with suppress(queue.Empty):
                    answers.get(timeout=0.001)
            with suppress(OSError), child:  # Closes its pipes.
                pass


def _child(name: str) -> subprocess.Popen[bytes]:
    if (child := _idle.pop(name, None)) and child.poll() is None:
        return child
    # In the installers, `sys.executable` is Plainfit's own launcher.
    own = Path(sys.prefix, "python.exe" if os.name == "nt" else "bin/python{}.{}".format(*sys.version_info))
    paths = [str(Path(__file__).parents[2]), *filter(None, sys.path)]
    return subprocess.Popen(
        # -I keeps the data's folder, and any module in it, off the path.
        [own if own.exists() else sys.executable, "-I", "-B", "-c", _START, *paths],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )


def _talk(child: Any, call: tuple[Any, ...], answers: queue.Queue[tuple[str, Any]]) -> None:
    try:
        pickle.dump(call, child.stdin, pickle.HIGHEST_PROTOCOL)
        child.stdin.flush()
        while (answer := pickle.load(child.stdout))[0] == "yielded":
            answers.put(answer)
    except MemoryError as error:
        answer = "raised", error
    except Exception:
        answer = "raised", Crashed()
    answers.put(answer)


def serve() -> None:
    """The child's side. It ends when its parent does."""
    out, sys.stdout = sys.stdout.buffer, sys.stderr

    def send(kind: str, value: Any) -> None:
        pickle.dump((kind, value), out, pickle.HIGHEST_PROTOCOL)
        out.flush()

    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        name, arguments, most_bytes = pickle.load(sys.stdin.buffer)
        module, _, function = name.partition(":")
        _limit_memory(most_bytes)
        try:
            work, started = getattr(importlib.import_module(f"{__name__}.{module}"), function), time.monotonic()
            for value in work(*arguments):
                send("yielded", value)
        except Exception as error:
            send("raised", error)
        else:
            _limit_memory(0)
            send("done", time.monotonic() - started)


def _limit_memory(most_bytes: int) -> None:
    if sys.platform == "linux":
        resource = importlib.import_module("resource")
        hard = resource.getrlimit(resource.RLIMIT_AS)[1]
        is_lower = most_bytes and (hard == resource.RLIM_INFINITY or most_bytes < hard)
        resource.setrlimit(resource.RLIMIT_AS, (most_bytes if is_lower else hard, hard))
