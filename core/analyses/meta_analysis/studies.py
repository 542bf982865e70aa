"""Each study's estimate and variance."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from core import words
from core.analyses.meta_analysis.options import MEASURES, MetaOptions
from core.arrays import Bools, Floats, Ints
from core.data.dataset import Dataset
from core.design.rows import complete_rows, left_out
from core.errors import UserError
from core.plots.styled import label_of
from core.results.notice import Notice
from core.stats.estimates import Estimates
from core.stats.meta import Pool, of_counts, of_means

MOST_STUDIES, _WIDEST = 5000, 1e60


@dataclass(frozen=True, eq=False)
class Studies:
    options: MetaOptions
    data: Dataset
    rows: Ints
    pool: Pool
    notices: tuple[Notice, ...]

    @classmethod
    @np.errstate(all="ignore")
    def of(cls, options: MetaOptions, data: Dataset) -> "Studies":
        names, found = options.inputs, complete_rows(data, options.inputs)
        rows, notices = found.used, found.notices
        if len(rows) > MOST_STUDIES:
            raise UserError(
                f"Each row is a study, and there can be up to {words.whole(MOST_STUDIES)}. Filter the rows."
            )
        given = np.array([data[name].values[rows] for name in names])

        def refuse(
            place: int, wrong: Bools, fault: str, way_out: str = "Correct the data, or exclude such rows."
        ) -> None:
            if wrong.any():
                raise UserError(f"{words.quoted(names[place])} is {fault} in {data.name_rows(rows[wrong])}. {way_out}")

        for place in {"estimates": [1], "counts": [1, 3], "means": [1, 2, 4, 5]}.get(options.source, []):
            refuse(place, given[place] <= 0, "zero or negative")
        y, v = given[0], given[1] ** 2
        if options.source == "intervals":
            refuse(
                1,
                (given[1] <= 0) & options.ratios,
                "zero or negative",
                "If these are differences, untick “They are ratios”.",
            )
            refuse(0, (y < given[1]) | (y > given[2]) | (given[1] == given[2]), "not within an interval")
            y, low, high = np.log(given) if options.ratios else given
            v = ((high - low) / 2 / special.ndtri(0.975)) ** 2
        elif options.source == "means":
            y, v = of_means(options.standardised, given[:3], given[3:])
        elif options.source == "counts":
            for place in (0, 2):
                refuse(place, (given[place] < 0) | (given[place] > given[place + 1]), "negative, or above its total,")
            y, v = of_counts(options.measure, *given)
            events = given[0] + given[2]
            if options.is_ratio and (silent := (events == 0) | (events == given[1] + given[3])).any():
                notices += (left_out(data, rows[silent], "for having no events, or only events, in both arms"),)
                rows, y, v = rows[~silent], y[~silent], v[~silent]
        refuse(0, ~((np.abs(y) < _WIDEST) & (v < _WIDEST) & (v > 1 / _WIDEST)), "beyond use, with its variance,")
        if len(rows) < 2:
            raise UserError("Fewer than two studies have an estimate, so there is nothing to pool. Add rows.")
        return cls(options, data, rows, Pool(y, v), notices)

    @cached_property
    def names(self) -> list[str]:
        own = self.data[self.options.study] if self.options.study else None
        names = [(own.cell(row) if own is not None else "") or label_of(self.data, row) for row in self.rows.tolist()]
        return [f"Study {name}" if name.isdigit() else name for name in names]

    @property
    def measure(self) -> str:
        """As the middle of a sentence has it."""
        options = self.options
        if options.source == "counts":
            return MEASURES[options.measure].lower()
        if options.source == "means":
            return "standardised " * options.standardised + "mean difference"
        return "ratio" if options.source == "estimates" and options.logs else self.data[options.estimate or ""].noun

    def back(self, values: Floats) -> Floats:
        return np.exp(np.clip(values, -600, 600)) if self.options.is_ratio else values

    def shown(self, found: Estimates) -> Floats:
        """The estimate and its two ends, as ratios if they are logs."""
        return self.back(np.array([found.value, *found.interval(self.options.confidence)]))

    @property
    def each(self) -> Estimates:
        return Estimates(self.pool.y, np.sqrt(self.pool.v), np.inf)

    def told(self, found: Estimates) -> tuple[str, str]:
        value, low, high = self.shown(found)
        written = words.ratio_with_interval if self.options.is_ratio else words.estimate_with_interval
        return written(value, low, high, self.options.confidence)
