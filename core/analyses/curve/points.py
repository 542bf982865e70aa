"""The points that curves are fitted to, from rows or from columns side by side."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from core import words
from core.arrays import Bools, Floats, Ints
from core.data.column import Column
from core.data.dataset import Dataset
from core.design.groups import Groups
from core.design.rows import Rows, complete_rows
from core.errors import UserError
from core.inference.curves.cells import Cells

MOST_CURVES = 20_000
# Doses that span this ratio, and crowd at the low end, go on a log axis.
_WIDE = 20


def _run_label(data: Dataset, runs: str | None, levels: tuple[str, ...]) -> str:
    """A number alone would be read as a result."""
    return f"{data[runs].noun} " * levels[-1][:1].isdigit() + levels[-1] if runs else ""


def _numbered(labels: tuple[str, ...]) -> tuple[Ints, tuple[str, ...]]:
    places = {label: place for place, label in enumerate(dict.fromkeys(labels))}
    return np.array([places[label] for label in labels], np.intp), tuple(places)


@dataclass(frozen=True, eq=False)
class Controls:
    """The points of the groups that have no dose but zero, and so no curve of their own."""

    labels: tuple[str, ...]
    rows: Ints
    y: Floats
    # Each point's place among the labels, and its run.
    group: Ints
    run: Ints
    # The curve whose points each is listed with, or −1 if it is left out of the fit.
    host: Ints


@dataclass(frozen=True, eq=False)
class Observations:
    """The arrays have an entry for each point."""

    data: Dataset
    outcome: Column
    along: Column
    log_dose: bool
    used: Rows
    labels: tuple[str, ...]
    rows: Ints
    x: Floats
    y: Floats
    curve: Ints
    cells: Cells
    # Each point's place among its curve's values of X.
    places: Ints
    # The row, outcome and curve of each unknown sample. Its curve is −1 if its group has no standards.
    unknown: tuple[Ints, Floats, Ints]
    # For each curve, its group and its run. Without runs, each curve is a group.
    group: Ints
    run: Ints
    group_labels: tuple[str, ...]
    run_labels: tuple[str, ...]
    controls: Controls
    # For each curve, the run whose controls it starts from, or −1.
    anchor: Ints
    # The curve, or −1, of each set of rows that a script first takes for one.
    renumbered: Ints
    # Which of those sets are controls, and a point of each.
    control_sets: tuple[Ints, Ints]

    @classmethod
    def of(cls, options: Any, data: Dataset) -> "Observations":
        """Any controls are left out, until `with_controls`."""
        names = list(dict.fromkeys([options.outcome, *options.beside]))
        along, by = data[options.x], [name for name in (options.group, options.runs) if name]
        if len({*names, options.x, *by}) < len(names) + 1 + len(by):
            raise UserError("One column is in two boxes. The outcome, X, the groups and the runs each need their own.")
        standards = replace(data, filtered_out=data.filtered_out | along.blank) if options.unknowns else data
        used = complete_rows(standards, [along.name, *by, *names[: len(names) == 1]])
        every = np.flatnonzero(data.in_use & ~np.any([data[name].blank for name in by], axis=0))
        groups = Groups.of([data[name] for name in by], every, MOST_CURVES, "Choose a column that names the curves.")
        values = np.array([data[name].values[every] for name in names])
        column, at = np.nonzero(~np.isnan(values))
        is_apart = len(names) > 1 and options.beside_are == "curves"
        codes = groups.codes[at] * len(names) + column if is_apart else groups.codes[at]
        rows, y, is_known = every[at], values[column, at], ~along.blank[every[at]]
        present = np.unique(codes[is_known])
        if not len(present):
            raise UserError(f"{words.quoted_listing(names)} are blank wherever there is an X. Choose other columns.")
        labels = [
            (", ".join((*each[: bool(options.group)], *[name] * is_apart)), _run_label(data, options.runs, each))
            for each in groups.levels
            for name in names[: None if is_apart else 1]
        ]
        sets, doses = present, along.values[rows[is_known]]
        if options.group and not options.log_dose and doses.min() == 0 < doses.max():
            dosed = {labels[code][0] for code in np.unique(codes[is_known][doses > 0])}
            present = sets[[labels[code][0] in dosed for code in sets]]
        curve = np.where(np.isin(codes, present), np.searchsorted(present, codes), -1)
        unknown = rows[~is_known], y[~is_known], curve[~is_known]
        is_control, is_dosed = is_known & (curve < 0), is_known & (curve >= 0)
        undosed, firsts, own_set = np.unique(codes[is_control], return_index=True, return_inverse=True)
        kinds, control_labels = _numbered(tuple(labels[code][0] for code in undosed))
        # The controls of one column side by side are not those of another.
        run_of = (
            {} if is_apart else {run: at for at, run in enumerate(dict.fromkeys(labels[code][1] for code in present))}
        )
        in_run = np.array([run_of.get(labels[code][1], -1) for code in undosed], np.intp)[own_set]
        controls = Controls(control_labels, rows[is_control], y[is_control], kinds[own_set], in_run, 0 * in_run - 1)
        renumbered = np.where(np.isin(sets, present), np.searchsorted(present, sets), -1)
        rows, y, curve = rows[is_dosed], y[is_dosed], curve[is_dosed]
        x = along.values[rows]
        if options.log_dose and np.abs(x).max() > 100:
            raise UserError(f"{words.quoted(along.name)} is too large for a logarithm. Turn off “X is a logarithm”.")
        for name, each in ((along.name, x), (names[0], y)):
            if not np.ptp(each) and not control_labels:
                raise UserError(f"{words.quoted(name)} is the same in every row, so there is no curve to fit.")
        x = 10**x if options.log_dose else x
        cells, places = Cells.of(x, y, curve, None if data.frequencies is None else data.frequencies[rows])
        labels = [labels[code] for code in present]
        named = tuple(f"{group} in {run}" if group and run else group or run for group, run in labels)
        (group, group_labels), (run, run_labels) = map(_numbered, zip(*labels, strict=True))
        points = rows, x, y, curve, cells, places, unknown
        kept_apart = controls, np.full(len(named), -1), renumbered, (np.searchsorted(sets, undosed), firsts)
        curves = group, run, group_labels, run_labels
        return cls(data, data[names[0]], along, options.log_dose, used, named, *points, *curves, *kept_apart)

    def with_controls(self, which: Bools | bool = True) -> "Observations":
        """
        These curves each get an equal share of the weight of their run's controls. Where the curves meet at zero, that
        is the same as counting each control once.
        """
        controls, runs = self.controls, len(self.run_labels)
        if not len(some := np.flatnonzero(which & np.isin(self.run, controls.run))):
            return self
        run, hosts = self.run[some], np.full(runs + 1, -1)
        hosts[run[::-1]] = some[::-1]
        host = hosts[controls.run]
        rows, y, own = controls.rows[host >= 0], controls.y[host >= 0], controls.run[host >= 0]
        counts = np.ones(len(rows)) if self.data.frequencies is None else self.data.frequencies[rows]
        total = np.bincount(own, counts, runs)
        mean = np.bincount(own, counts * y, runs) / total.clip(1e-300)
        within, share = np.bincount(own, counts * (y - mean[own]) ** 2, runs), 1 / np.bincount(run)[run]
        cells, places = Cells.of(
            np.append(self.x, 0 * share),
            np.append(self.y, mean[run]),
            np.append(self.curve, some),
            np.append(self.counts, total[run] * share),
        )
        cells.within[0, some] += within[run] * share
        anchor, renumbered = self.anchor.copy(), self.renumbered.copy()
        anchor[some], renumbered[self.control_sets[0]] = run, host[self.control_sets[1]]
        return replace(
            self,
            rows=np.append(self.rows, rows),
            x=np.append(self.x, 0 * y),
            y=np.append(self.y, y),
            curve=np.append(self.curve, host[host >= 0]),
            cells=cells,
            places=np.append(places[: len(self.x)], 0 * rows),
            controls=replace(controls, host=host),
            anchor=anchor,
            renumbered=renumbered,
        )

    @property
    def own(self) -> slice:
        """The points that are not controls, which come last."""
        return slice(len(self.x) - np.count_nonzero(self.controls.host >= 0))

    @property
    def counts(self) -> Floats:
        return np.ones(len(self.x)) if self.data.frequencies is None else self.data.frequencies[self.rows]

    @property
    def least(self) -> float:
        return float(self.x[self.x > 0].min(initial=np.inf))

    def is_logarithmic(self, is_dose: bool) -> bool:
        if self.log_dose or not is_dose or self.x.min() < 0:
            return self.log_dose
        doses = np.unique(self.x[self.x > 0])
        return bool(doses[-1] > _WIDE * doses[0] and np.median(doses) < doses[-1] / 4)

    def placing(self, is_dose: bool) -> Callable[[Floats], Floats]:
        """From X to its place on the page. On a log axis, zero stands a decade below the least dose."""
        return (lambda x: np.log10(np.maximum(x, self.least / 10))) if self.is_logarithmic(is_dose) else np.asarray

    def unit(self, kind: str) -> str:
        x, y = "" if self.log_dose else self.along.noun_and_unit[1], self.outcome.noun_and_unit[1]
        return {"x": x, "y": y, "1/x": x and f"per {x}", "y/x": x and y and f"{y} per {x}"}.get(kind, "")
