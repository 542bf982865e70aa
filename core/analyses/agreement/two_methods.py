"""Two methods that measure the same thing: Bland and Altman's limits, and Deming's line."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from core import words
from core.analyses.agreement.ratings import Ratings
from core.arrays import Floats
from core.data.column import with_unit
from core.errors import UserError
from core.inference.checks.verdict import fault, standing
from core.inference.regression.tables import interval_columns
from core.results.findings import PlotOffer
from core.results.notice import ChangeOptions, Notice
from core.results.plot import Axis, Band, Labels, Layer, Line, PlotSpec, Points, Rule
from core.results.table import Heading, Table
from core.stats.agreement import deming, limits_of_agreement
from core.stats.weighted import Weighted
from core.task import Task

_PLOT, _FEWEST_CHECKED, _FALSE_ALARM, _MATTERS = "differences", 20, 0.01, 0.2


@dataclass(frozen=True, eq=False)
class TwoMethods:
    ratings: Ratings

    @cached_property
    def _scaled(self) -> Floats:
        own = self.ratings
        if own.options.ratios and len(wrong := own.rows.used[own.values.min(axis=1) <= 0]):
            raise UserError(
                f"A rating is zero or negative in {own.data.name_rows(wrong)}, so there is no ratio. Turn off “Limits "
                "as ratios”, or exclude such rows."
            )
        return np.log(own.values) if own.options.ratios else own.values

    def _back(self, values: Floats) -> Floats:
        return np.exp(values) if self.ratings.options.ratios else values

    @cached_property
    def _gaps(self) -> Weighted:
        return Weighted(self._scaled[:, 0] - self._scaled[:, 1], self.ratings.counts)

    @cached_property
    def limits(self) -> Floats:
        return self._back(limits_of_agreement(self._gaps, self.ratings.options.confidence))

    @cached_property
    def line(self) -> Floats:
        own = self.ratings
        return deming(own.values[:, 1], own.values[:, 0], own.counts, own.options.error_ratio, own.options.confidence)

    @property
    def _gap_name(self) -> str:
        return (" ÷ " if self.ratings.options.ratios else " − ").join(each.noun for each in self.ratings.columns)

    def sentence(self) -> str:
        (first, second), options, (bias, low, high) = self.ratings.columns, self.ratings.options, self.limits[0]
        if options.ratios:
            size, interval = words.ratio_with_interval(bias, low, high, options.confidence)
            lower, upper = (words.number(each) for each in self.limits[1:, 0])
            opening, unit = f"{first.noun} is {size} times {second.noun}", ""
        else:
            size, interval = words.estimate_with_interval(bias, low, high, options.confidence)
            _, lower, upper = words.rounded_alike(*self.limits[:, 0])
            unit = first.noun_and_unit[1]
            opening = f"{first.noun} less {second.noun} is {with_unit(size, unit)}"
        return (
            f"On average, {opening} (the bias; {interval}). For a single row, the 95% limits of agreement are {lower} "
            f"to {with_unit(upper, unit)}."
        )

    def tables(self) -> list[Table]:
        options, (first, second) = self.ratings.options, self.ratings.columns

        def table(key: str, title: str, lines: dict[str, str], found: Floats, note: str) -> Table:
            columns = [
                (Heading("estimate", "Estimate", "The value that these rows give.", "estimate"), found[:, 0]),
                *interval_columns(found[:, 1], found[:, 2], options.confidence),
            ]
            return Table.of(key, title, "Measure", lines.items(), columns, note=note, unfolded=key == "limits")

        limits = {"bias": "Bias", "lower": "Lower limit", "upper": "Upper limit"}
        of_limits = f"Of {self._gap_name}. The limits are the mean ± 1.96 SD{' of its logarithm' * options.ratios}."
        of_line = (
            f"Of {first.noun} on {second.noun}, with error variances in the ratio {words.exact(options.error_ratio)} "
            "and jackknife intervals. Methods that agree have an intercept of 0 and a slope of 1."
        )
        return [
            table("limits", "Limits of agreement", limits, self.limits, of_limits),
            table("deming", "Deming regression", {"intercept": "Intercept", "slope": "Slope"}, self.line, of_line),
        ]

    def checks(self) -> list[Notice]:
        """The limits take the differences to be bell-shaped, and alike at every size."""
        gaps, counts, n = self._gaps, self.ratings.counts, self._gaps.n
        titles = {
            "trend": "Same bias at every size",
            "unequal_variance": "Even spread",
            "non_normal": "Bell-shaped differences",
        }
        sizes = Weighted(self._scaled.mean(axis=1), counts)
        if n < 5 or min(gaps.sd, sizes.sd) <= 1e-12 * np.abs(self._scaled).max():
            text = "There are too few different values."
            return [Notice(code=code, level="not_checked", title=title, text=text) for code, title in titles.items()]
        x, y = ((each.values - each.mean) / each.sd * np.sqrt(n / (n - 1)) for each in (sizes, gaps))
        trend = counts @ (x * y) / n
        misses = Weighted(np.abs(y - trend * x), counts)
        spread = counts @ (x * misses.values) / (misses.sd * np.sqrt(n * (n - 1))) if misses.sd > 1e-9 else 0
        skew, tails = counts @ y**3 / n, counts @ y**4 / n - 3
        by_ratios = (ChangeOptions("Give the limits as ratios", {"ratios": True}),) * bool(
            not self.ratings.options.ratios and self.ratings.values.min() > 0 and spread > 0
        )

        def p_of(r: float) -> float:
            return float(special.betainc((n - 2) / 2, 0.5, max(1 - r**2, 0)))

        faults = (
            (
                p_of(trend),
                abs(trend) / _MATTERS,
                "The bias changes with size",
                "The average difference changes with size",
            ),
            (p_of(spread), abs(spread) / _MATTERS, "Uneven spread", "The differences' spread changes with size"),
            # Jarque and Bera's test.
            (
                np.exp(-n * (skew**2 / 12 + tails**2 / 48)),
                max(abs(skew), tails / 2),
                "Not bell-shaped",
                "The differences are lopsided, or have far values",
            ),
        )
        found = []
        for (code, tick), (p, size, title, said) in zip(titles.items(), faults, strict=True):
            if (level := standing(p, _FALSE_ALARM, size)) != "passed":
                text = f"{said} ({words.p_statement(p)}), so the limits do not hold for every row."
                found.append(fault(level, code, title, text, _PLOT, by_ratios))
            elif n < _FEWEST_CHECKED:
                found.append(
                    Notice(code=code, level="not_checked", title=tick, text="In so few rows a fault could hide.")
                )
            else:
                found.append(Notice(code=code, level="passed", title=tick, text="Nothing clear shows.", plot=_PLOT))
        return found

    def plots(self) -> list[PlotOffer]:
        return [
            PlotOffer(_PLOT, "Bland-Altman plot", self._differences),
            PlotOffer("deming", "Deming regression", self._scatter, 1),
        ]

    def _differences(self, task: Task) -> PlotSpec:
        own, x = self.ratings, self._back(self._scaled.mean(axis=1))
        ends, is_log = np.array([x.min(), x.max()]), own.options.ratios
        layers: list[Layer] = [Band(ends, np.full(2, low), np.full(2, high)) for _, low, high in self.limits]
        layers += [Line(ends, np.full(2, self.limits[0, 0])), Rule(self.limits[1, 0]), Rule(self.limits[2, 0])]
        names = (
            f"{name} {words.number(each)}"
            for name, each in zip(("Bias", "Lower", "Upper"), self.limits[:, 0], strict=True)
        )
        layers += [
            Points(x, self._back(self._gaps.values), own.rows.used),
            Labels(np.full(3, ends[1]), self.limits[:, 0], tuple(names), "above"),
        ]
        caption = (
            f"The line is the bias, and the dashes the 95% limits of agreement. Shading: their "
            f"{words.percent(own.options.confidence, 6)} confidence intervals."
        )
        axes = (
            Axis(f"{'Geometric mean' if is_log else 'Mean'} of {own.who}", log=is_log),
            Axis(self._gap_name, log=is_log),
        )
        return PlotSpec(*axes, tuple(layers), own.data.row_ids, caption=caption)

    def _scatter(self, task: Task) -> PlotSpec:
        own, (y, x) = self.ratings, self.ratings.values.T
        ends, every = np.array([x.min(), x.max()]), np.array([own.values.min(), own.values.max()])
        layers: list[Layer] = [Line(every, every, role="guide"), Points(x, y, own.rows.used)]
        layers += [Line(ends, self.line[0, 0] + self.line[1, 0] * ends)] if np.isfinite(self.line[:, 0]).all() else []
        caption = "The solid line allows for errors in both. Methods that agree would follow the dashes."
        return PlotSpec(
            Axis(own.columns[1].title), Axis(own.columns[0].title), tuple(layers), own.data.row_ids, caption=caption
        )
