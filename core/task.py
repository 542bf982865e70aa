"""Cancellation and progress for long work."""

from collections.abc import Callable, Collection, Iterator
from typing import TypeVar

T = TypeVar("T")


class Cancelled(Exception):
    """Raised inside work whose answer is no longer wanted."""


class Task:
    """Handed to long work, which calls `progress` every few milliseconds."""

    def __init__(self, report: Callable[[float], None] | None = None) -> None:
        self._report = report
        self.cancelled = False

    def cancel(self) -> None:
        self.cancelled = True

    def check(self) -> None:
        if self.cancelled:
            raise Cancelled

    def progress(self, fraction: float) -> None:
        self.check()
        if self._report:
            self._report(fraction)

    def part(self, start: float, end: float) -> "Task":
        """A task whose 0 to 1 covers `start` to `end` of this one."""
        return _Part(self, start, end)

    def share(self, place: int, count: int) -> "Task":
        """One of `count` equal parts, counted from 0."""
        return self.part(place / count, (place + 1) / count)

    def each(self, items: Collection[T]) -> Iterator[T]:
        """The items, with progress reported before each."""
        for done, item in enumerate(items):
            self.progress(done / len(items))
            yield item

    def shares(self, items: Collection[T]) -> Iterator[tuple["Task", T]]:
        """The items, each with an equal part of this task."""
        return ((self.share(place, len(items)), item) for place, item in enumerate(items))


class _Part(Task):
    """It speaks straight to the whole task, however deeply it is nested."""

    def __init__(self, whole: Task, start: float, end: float) -> None:
        super().__init__()
        self._whole, self._start, self._length = whole, start, end - start

    def check(self) -> None:
        self._whole.check()

    def progress(self, fraction: float) -> None:
        self._whole.progress(self._start + fraction * self._length)

    def part(self, start: float, end: float) -> Task:
        return _Part(self._whole, self._start + start * self._length, self._start + end * self._length)
