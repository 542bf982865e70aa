"""A bounded cache that several threads can use."""

import threading
from collections import OrderedDict
from typing import Generic, TypeVar

T = TypeVar("T")


class Cache(Generic[T]):
    """Drops the least recently used values once their weights pass the budget. The `fewest` newest always stay."""

    def __init__(self, budget: int, fewest: int = 1) -> None:
        self._budget, self._fewest = budget, fewest
        self._values: OrderedDict[str, tuple[T, int]] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: str) -> T | None:
        with self._lock:
            if key not in self._values:
                return None
            self._values.move_to_end(key)
            return self._values[key][0]

    def put(self, key: str, value: T, weight: int) -> None:
        with self._lock:
            self._values[key] = (value, weight)
            self._values.move_to_end(key)
            total = sum(each for _, each in self._values.values())
            while total > self._budget and len(self._values) > self._fewest:
                total -= self._values.popitem(last=False)[1][1]
