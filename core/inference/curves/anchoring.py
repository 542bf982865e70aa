"""Curves that start from one control, and so share their response at a dose of zero."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.inference.curves.fit import Fit, quietly, reweighted, sharing
from core.task import Task


@dataclass(frozen=True, eq=False)
class Parted(Fit):
    """Sets of curves, each fitted apart from the others."""

    parts: tuple[tuple[Ints, Fit], ...] = ()

    def _gathered(self, name: str) -> Any:
        return gathered(self, [getattr(fit, name) for _, fit in self.parts])

    @property
    def size(self) -> int:
        return sum(fit.size for _, fit in self.parts)

    @cached_property
    def df(self) -> Floats:
        return self._gathered("df")

    @cached_property
    def variance(self) -> Floats:
        return self._gathered("variance")

    @cached_property
    def covariance(self) -> Floats:
        return self._gathered("covariance")

    @cached_property
    def adrift(self) -> Bools:
        return self._gathered("adrift")

    @cached_property
    def too_few(self) -> Bools:
        return self._gathered("too_few")

    @cached_property
    def settled(self) -> Bools:
        return self._gathered("settled")


def parts_of(fit: Fit) -> tuple[tuple[Ints, Fit], ...]:
    return fit.parts if isinstance(fit, Parted) else ((np.arange(fit.curves), fit),)


def gathered(fit: Fit, values: list[Any]) -> Any:
    """From a value for each part, one whose last axis counts all the curves."""
    return _in_order(parts_of(fit), values)


def _in_order(parts: tuple[tuple[Ints, Fit], ...], values: list[Any]) -> Any:
    whole = [
        np.broadcast_to(each, (*np.shape(each)[:-1], len(some))) for (some, _), each in zip(parts, values, strict=True)
    ]
    return np.concatenate(whole, -1)[..., np.argsort(np.concatenate([some for some, _ in parts]))]


def at_zero(fit: Fit) -> int | None:
    """The place of the one free parameter that sets most curves' response at zero, if there is one."""
    felt = (fit.at(np.zeros(1))[1] != 0) & fit.free[:, None]
    places = felt[:, felt.sum(0) == 1].argmax(0)
    return int(np.bincount(places).argmax()) if len(places) else None


@quietly
def anchored(fit: Fit, control: Ints, place: int, power: int, task: Task) -> Fit:
    """Refitted with this parameter shared among the curves that have the same `control`, which is −1 for none."""
    shared, found = fit.problems.shared | (np.arange(len(fit.theta)) == place), []
    for each in np.unique(control):
        part = fit.of_curves(some := np.flatnonzero(control == each))
        if each >= 0 and len(some) > 1:
            part = sharing(part, shared, task)
            part = reweighted(part, power, task) if power else part
        else:
            part = replace(part, unweighable=np.broadcast_to(fit.unweighable, fit.curves)[some])
        found.append((some, part))
    if len(parts := tuple(found)) == 1:
        return parts[0][1]
    theta, precision, unweighable = (
        _in_order(parts, list(each))
        for each in zip(*((part.theta, part.cells.precision, part.unweighable) for _, part in parts), strict=True)
    )
    return Parted(fit.shape, replace(fit.cells, precision=precision), fit.problems, theta, unweighable, parts)


def start_together(fit: Fit) -> bool:
    """They do not if one rises from the shared plateau and another falls to it."""
    joint = (part for _, part in parts_of(fit) if part.is_joint and part.settled.all())
    return all(np.ptp(part.fitted[0]) <= 1e-6 * np.ptp(part.fitted) for part in joint)
