"""Where along a number another column has a clear effect (Johnson and Neyman 1936), and centred coefficients."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, pairwise, permutations

import numpy as np
from scipy import optimize

from core import words
from core.arrays import Floats
from core.design.variable import Variable
from core.inference.regression.tables import estimate_columns
from core.models.equation import Equation
from core.plots.shown import axis_of
from core.results.findings import PlotOffer
from core.results.plot import Axis, Band, Line, PlotSpec, Rule
from core.results.table import Heading, Table
from core.stats.estimates import Estimates
from core.task import Task

_MOST_PAIRS, _GRID = 6, 200


@dataclass(frozen=True, eq=False)
class _Moderated:
    fit: Equation
    focal: Variable
    moderator: Variable
    confidence: float

    @property
    def effect(self) -> str:
        if not self.focal.is_category:
            return f"Slope of {self.focal.column.noun}"
        first, second = map(self.focal.column.spoken, self.focal.model_codes)
        return f"{second} − {first}"

    def at(self, values: Floats) -> Estimates:
        focal, design = self.focal, self.fit.design
        ends = focal.model_codes if focal.is_category else (focal.typical, focal.typical + 1)
        low, high = (
            design.averaged_rows({focal.name: np.full(len(values), end), self.moderator.name: values}, len(values))
            for end in ends
        )
        return self.fit.estimate(high - low, strict=True)

    def bounds(self) -> list[float]:
        """Within the moderator's range."""

        def excess(values: Floats | float) -> Floats:
            return np.nan_to_num(self.at(np.atleast_1d(values)).p, nan=1) - (1 - self.confidence)

        grid = np.linspace(*self.moderator.extent, _GRID)
        turns = np.flatnonzero(np.diff(excess(grid) < 0))
        return [
            optimize.brentq(lambda at: excess(at)[0], grid[i], grid[i + 1], xtol=1e-12 * np.ptp(grid)) for i in turns
        ]

    def ranges(self) -> Iterator[tuple[tuple[str, str], tuple[float, float, float, str]]]:
        moderator, edges = self.moderator, [self.moderator.extent[0], *self.bounds(), self.moderator.extent[1]]
        spans = np.searchsorted(edges[1:-1], moderator.values)
        shares = np.bincount(spans, moderator.frequencies, len(edges) - 1)
        for place, (low, high) in enumerate(pairwise(edges)):
            found = self.at(np.array([(low + high) / 2]))
            verdict = (
                ("Positive" if found.value[0] > 0 else "Negative") if found.p[0] < 1 - self.confidence else "Unclear"
            )
            names = f"{self.focal.name}|{moderator.name}|{place + 1}", f"{self.effect}, by {moderator.column.noun}"
            yield names, (low, high, 100 * shares[place] / shares.sum(), verdict)

    def plot(self, task: Task) -> PlotSpec:
        found = self.at(x := np.linspace(*self.moderator.extent, _GRID))
        layers = (Rule(0), *(Rule(at, upright=True) for at in self.bounds()), Band(x, *found.interval(self.confidence)))
        caption = f"The effect is clear where its {words.percent(self.confidence, 6)} confidence band leaves out zero."
        return PlotSpec(
            axis_of(self.moderator.column), Axis(self.effect), (*layers, Line(x, found.value)), caption=caption
        )


def _moderated(fit: Equation, confidence: float) -> Iterator[_Moderated]:
    design = fit.design
    for term in (term for term in design.terms if len(set(term)) == len(term) == 2 and not design.containing(term)):
        for focal, moderator in permutations(design.variables[name] for name in term):
            is_plain = len(focal.codes) == 2 if focal.is_category else design.is_straight(focal.name)
            if is_plain and not (moderator.is_category or moderator.is_binary) and term not in fit.left_out_terms:
                yield _Moderated(fit, focal, moderator, confidence)


def moderation_offers(fit: Equation, confidence: float) -> list[PlotOffer]:
    return [
        PlotOffer(
            f"johnson_neyman:{each.focal.name}|{each.moderator.name}",
            f"{each.effect} along {each.moderator.column.noun}",
            each.plot,
        )
        for each in islice(_moderated(fit, confidence), _MOST_PAIRS)
    ]


def moderation_tables(fit: Equation, confidence: float) -> Iterator[Table]:
    design = fit.design
    if lines := [line for each in islice(_moderated(fit, confidence), _MOST_PAIRS) for line in each.ranges()]:
        headings = (
            Heading("from", "From", "The value of the second column at which this stretch starts.", "loose"),
            Heading("until", "To", "Where it ends.", "loose"),
            Heading("share", "Rows", "The share of the rows that lie in it.", "percent"),
            Heading("verdict", "Effect", "Whether its interval lies above zero, below it, or on both sides.", "text"),
        )
        rows, cells = zip(*lines, strict=True)
        note = "An effect that is clear in one stretch and unclear in the next does not thereby differ between them."
        columns = zip(headings, zip(*cells, strict=True), strict=True)
        yield Table.of(
            "johnson_neyman", "Where the effect is clear (Johnson-Neyman)", "Effect", rows, columns, note=note
        )
    if design.intercept and any(not each.is_category and design.partners(each.name) for each in fit.predictors):
        centring = design.standardising(design.multiplicities, False)[1:]
        found = fit.coefficients.combine(centring, ~fit.coefficients.kept)
        unknown = np.where(fit.coefficients.kept[1:], 0, np.nan)
        found = Estimates(found.value + unknown, found.se + unknown, found.df)
        columns_centred = estimate_columns(found, confidence, "The effect where every other number is at its mean.")
        note = "The same model, as if each number had its mean subtracted first."
        yield Table.of(
            "centred", "Coefficients, with numbers centred", "Term", design.names[1:], columns_centred, note=note
        )
