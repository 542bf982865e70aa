"""Runs work on other threads. A newer request in a lane cancels the older one, whose answer is then dropped."""

import itertools
import os
import sys
import threading
import time
import traceback
from collections import defaultdict, deque
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from core.parallel import MOST_UNSTOPPABLE
from core.task import Cancelled, Task

T = TypeVar("T")

_PROGRESS_SECONDS, _TURN_SECONDS = 0.05, 0.005
_NICENESS = 5
# In one lane, counting abandoned work that has not yet stopped. Each may hold gigabytes.
MOST_AT_ONCE = MOST_UNSTOPPABLE + 2
# The lane of opening, saving and the like.
CHORES = "chores"


def workers(lane: str = "") -> list[threading.Thread]:
    """Those of the lane, or of every lane, abandoned ones too."""
    return [thread for thread in threading.enumerate() if thread.name.startswith(f"plainfit-{lane}")]


@dataclass(frozen=True)
class _Request:
    lane: str
    task: Task
    done: Callable[[Any], object]
    failed: Callable[[Exception], object]
    progressed: Callable[[float], object] | None


class Runner(QObject):
    _finished = Signal(int, object, object)
    _progressed = Signal(int, float)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._numbers = itertools.count()
        # Callbacks stay here, on the window's thread, so that a worker never holds the last reference to a widget.
        self._requests: dict[int, _Request] = {}
        self._places: dict[str, threading.Semaphore] = defaultdict(lambda: threading.Semaphore(MOST_AT_ONCE))
        # One start or answer a turn of the event loop, so that painting and the user's input come between them.
        self._waiting: deque[tuple[int, Iterator[None]]] = deque()
        self._turn = QTimer(self, singleShot=True, interval=1, timerType=Qt.TimerType.PreciseTimer)
        self._turn.timeout.connect(self._take_turn)
        self._finished.connect(self._queue, Qt.ConnectionType.QueuedConnection)
        self._progressed.connect(self._advance, Qt.ConnectionType.QueuedConnection)

    def submit(
        self,
        lane: str,
        work: Callable[[Task], T],
        done: Callable[[T], object],
        failed: Callable[[Exception], object],
        progressed: Callable[[float], object] | None = None,
    ) -> None:
        """`done` may be a generator, which yields where the window can have a turn, and can be cancelled there."""
        self.cancel(lane)
        number, reported_at = next(self._numbers), 0.0

        def report(fraction: float) -> None:
            nonlocal reported_at
            if time.monotonic() - reported_at > _PROGRESS_SECONDS:
                reported_at = time.monotonic()
                self._progressed.emit(number, fraction)

        task = Task(report if progressed else None)
        self._requests[number] = _Request(lane, task, done, failed, progressed)
        # Once the window has painted what led to this, which takes far longer beside a worker that wants the GIL.
        self._in_turn(number, self._starting(number, work))

    def _starting(self, number: int, work: Callable[[Task], object]) -> Iterator[None]:
        """A thread each, so that a library call that cannot be stopped holds up neither the next request nor Quit."""
        request = self._requests[number]
        arguments = number, work, request.task, self._places[request.lane]
        try:
            threading.Thread(target=self._work, args=arguments, name=f"plainfit-{request.lane}", daemon=True).start()
        except RuntimeError:  # There is no room for its stack.
            self._finished.emit(number, None, MemoryError())
        yield from ()

    def cancel(self, *lanes: str) -> None:
        """Cancels what is running in these lanes, or in every lane."""
        for number, request in list(self._requests.items()):
            if not lanes or request.lane in lanes:
                self._requests.pop(number).task.cancel()

    def is_busy(self, lane: str | None = None) -> bool:
        return any(lane in (None, request.lane) for request in self._requests.values())

    def _work(self, number: int, work: Callable[[Task], object], task: Task, places: threading.Semaphore) -> None:
        if sys.platform == "linux":  # Other systems already favour the window's thread.
            os.nice(_NICENESS)
        answer, failure = None, None
        while not places.acquire(timeout=_PROGRESS_SECONDS):
            if task.cancelled:
                return
        try:
            answer = work(task)
        except Cancelled:
            return
        except BaseException as error:  # A panic in a Rust library is no Exception.
            # Its frames would keep the work's arrays until the collector next ran.
            traceback.clear_frames(error.__traceback__)
            failure = error
        finally:
            places.release()
        if not task.cancelled:
            self._finished.emit(number, answer, failure)

    def _queue(self, number: int, answer: object, failure: Exception | None) -> None:
        self._in_turn(number, self._delivery(number, answer, failure))

    def _in_turn(self, number: int, steps: Iterator[None]) -> None:
        self._waiting.append((number, steps))
        self._turn.start()

    def _delivery(self, number: int, answer: object, failure: Exception | None) -> Iterator[None]:
        request = self._requests.pop(number)
        outcome = request.done(answer) if failure is None else request.failed(failure)
        if isinstance(outcome, Generator):
            self._requests[number] = request
            try:
                yield from outcome
            finally:
                self._requests.pop(number, None)

    def _take_turn(self) -> None:
        (number, steps), until = self._waiting.popleft(), time.monotonic() + _TURN_SECONDS
        try:
            for _ in steps if number in self._requests else ():
                if time.monotonic() > until or number not in self._requests:
                    self._waiting.appendleft((number, steps))
                    break
        finally:
            if self._waiting:
                self._turn.start()

    def _advance(self, number: int, fraction: float) -> None:
        if (request := self._requests.get(number)) and request.progressed:
            request.progressed(fraction)
