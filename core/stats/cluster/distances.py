"""Distances between the rows of a matrix."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from core.arrays import Floats, Ints
from core.late import late
from core.task import Task

Metric = Literal["euclidean", "manhattan", "correlation", "absolute_correlation"]
# Sums of differences are exact about ties. Past this much work, a matrix product is much quicker.
_MOST_WORK_EXACTLY = 5e7
_CELLS_A_BLOCK = 2**21


@dataclass(frozen=True, eq=False)
class Space:
    # For a correlation, each is centred and of length 1.
    points: Floats
    metric: Metric = "euclidean"

    @classmethod
    def of(cls, points: Floats, metric: Metric = "euclidean", times: Floats | None = None) -> "Space":
        """Each coordinate counts so many `times`."""
        if correlated := metric.endswith("correlation"):
            points = points - np.average(points, 1, times, keepdims=True)
        if times is not None:
            points = points * (times if metric == "manhattan" else np.sqrt(times))
        if correlated:
            points /= np.linalg.norm(points, axis=1, keepdims=True)
        return cls(np.ascontiguousarray(points), metric)

    def __len__(self) -> int:
        return len(self.points)

    def among(self, some: Ints) -> "Space":
        return replace(self, points=self.points[some])

    def between(self, one: Floats, other: Floats) -> Floats:
        if self.metric == "manhattan":
            return late("scipy.spatial.distance").cdist(one, other, "cityblock")
        if self.metric == "euclidean" and len(self) * self.points.size <= _MOST_WORK_EXACTLY:
            return late("scipy.spatial.distance").cdist(one, other)
        gaps = one @ other.T
        if self.metric != "euclidean":
            np.subtract(1, gaps if self.metric == "correlation" else np.abs(gaps, out=gaps), out=gaps)
            return np.maximum(gaps, 0, out=gaps)
        gaps *= -2
        gaps += np.einsum("ij,ij->i", one, one)[:, None]
        gaps += np.einsum("ij,ij->i", other, other)
        return np.sqrt(np.maximum(gaps, 0, out=gaps), out=gaps)

    def square(self) -> Floats:
        gaps = self.between(self.points, self.points)
        np.fill_diagonal(gaps, 0)
        return gaps

    def most_central(self, task: Task) -> int:
        """The point whose distances to the others add up to least. Of equal ones, the first."""
        totals = np.zeros(len(self))
        for block in np.array_split(self.points, -(-(len(self) ** 2) // _CELLS_A_BLOCK)):
            task.check()
            totals += self.between(block, self.points).sum(axis=0)
        return int(np.argmax(totals <= totals.min() + 1e-6))

    def condensed(self, task: Task) -> Floats:
        """Each pair once, in the order of R's `dist`."""
        count, filled = len(self), 0
        pairs, size = np.empty(count * (count - 1) // 2), max(_CELLS_A_BLOCK // count, 1)
        for start in range(0, count - 1, size):
            task.progress(filled / len(pairs))
            for done, line in enumerate(self.between(self.points[start : start + size], self.points[start + 1 :])):
                pairs[filled : filled + len(line) - done] = line[done:]
                filled += len(line) - done
        return pairs
