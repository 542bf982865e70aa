"""Equivalence (Schuirmann's 1987 two one-sided tests) and non-inferiority, against a stated margin."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Annotated, Any

import msgspec
import numpy as np

from core import words
from core.analysis.result import Result
from core.analysis.settings import Settings
from core.errors import Incomplete
from core.inference.regression.tables import interval_columns
from core.options.fields import ChoiceField, NumberField
from core.results.brevity import headed
from core.results.findings import PlotOffer
from core.results.plot import Axis, Intervals, PlotSpec, Rule
from core.results.table import Heading, Table
from core.task import Task

_SECTION = "Equivalence or non-inferiority"
_CLAIMS = {
    "difference": "That they differ",
    "equivalent": "Equivalence",
    "not_lower": "Non-inferiority: higher is better",
    "not_higher": "Non-inferiority: lower is better",
}
Claim = Annotated[
    str,
    ChoiceField(
        "The aim is to show",
        "A large p does not show that two things are alike. That takes a margin, chosen before seeing the data.",
        _CLAIMS,
        section=_SECTION,
    ),
]


def margin_field(about: str, most: float, percentage: bool = False) -> NumberField:
    return NumberField(
        "Margin",
        about,
        1e-100,
        most,
        percentage=percentage,
        section=_SECTION,
        applies=lambda o: o.claim != "difference",
    )


def level_of(claim: str, confidence: float) -> float:
    """Of the interval that is set against the margin: 90% for equivalence and 95% otherwise, as regulators ask."""
    return max(2 * confidence - 1, 0.01) if claim == "equivalent" else confidence


@dataclass(frozen=True)
class Judged:
    claim: str
    margin: float
    level: float
    # The difference, and the ends of its interval.
    found: tuple[float, float, float]
    p: float
    # Such as "weight, A − B".
    what: str
    unit: str

    @classmethod
    def of(
        cls,
        options: Any,
        interval: Callable[[float], tuple[float, float, float]],
        p: Callable[[float, str], float],
        what: str,
        unit: str,
        scale: float = 1,
    ) -> "Judged":
        """`p` is given a bound, and "greater" or "less". Numbers are shown times `scale`."""
        claim, margin = options.claim, options.margin
        if margin is None:
            raise Incomplete("Type the “Margin”: the largest difference that would not matter.")
        sides = [p(-margin, "greater")] * (claim != "not_higher") + [p(margin, "less")] * (claim != "not_lower")
        level = level_of(claim, options.confidence)
        estimate, low, high = (scale * each for each in interval(level))
        return cls(claim, scale * margin, level, (estimate, low, high), max(sides), what, unit)

    @property
    def bounds(self) -> list[float]:
        return [-self.margin] * (self.claim != "not_higher") + [self.margin] * (self.claim != "not_lower")

    def _sentences(self) -> tuple[str, ...]:
        (_, low, high), name = self.found, "Equivalence" if self.claim == "equivalent" else "Non-inferiority"
        is_shown = all(low > bound if bound < 0 else high < bound for bound in self.bounds)
        is_refuted = any(high < bound if bound < 0 else low > bound for bound in self.bounds)
        size, interval = words.estimate_with_interval(*self.found, self.level)
        unit, sign = f" {self.unit}".rstrip(), {"equivalent": "±", "not_lower": words.MINUS}.get(self.claim, "")
        verdict = "is shown" if is_shown else "is ruled out" if is_refuted else "is not shown"
        said = (
            f"{name} {verdict}: the difference in {self.what} is {size}{unit} ({interval}), against a margin of "
            f"{sign}{words.number(self.margin, 8)} ({words.p_statement(self.p)})."
        )
        return headed(said, "The data leave it open either way." * (not is_shown and not is_refuted))

    def _plot(self, task: Task) -> PlotSpec:
        estimate, low, high = np.array(self.found)[:, None]
        layers = (*(Rule(at, upright=True) for at in self.bounds), Intervals(np.zeros(1), estimate, low, high, True))
        x = Axis(f"Difference in {self.what}" + f" ({self.unit})" * bool(self.unit))
        caption = f"The {words.percent(self.level, 6)} confidence interval must stay clear of each dashed margin."
        return PlotSpec(x, Axis("", ("",)), layers, caption=caption)

    def leading(self, result: Result) -> Result:
        """The test of a difference goes one click down."""
        old, ends = result.findings, np.array(self.found[1:])[:, None]
        columns = [
            (Heading("estimate", "Difference", f"In {self.what}.", "estimate"), self.found[0]),
            *interval_columns(ends[0], ends[1], self.level),
            (Heading("value", "Margin", "The largest difference that would not matter.", "estimate"), self.margin),
            (
                Heading("p", "p", "One-sided, for a difference at the margin. The larger, if there are two.", "p"),
                self.p,
            ),
        ]
        table = Table.of(
            "margin", "Against the margin", "", [(self.claim, _CLAIMS[self.claim])], columns, unfolded=True
        )
        findings = msgspec.structs.replace(
            old,
            sentences=self._sentences(),
            context=(),
            detail=(*old.sentences, *old.context),
            tables=(table, *old.tables),
        )
        return replace(result, findings=findings, plots=(PlotOffer("margin", table.title, self._plot), *result.plots))


def of_margin(given: Settings, method: str) -> Iterator[str]:
    if given["claim"] != "difference":
        level = words.percent(level_of(given["claim"], given["confidence"]), 6)
        name = "Equivalence (two one-sided tests)" if given["claim"] == "equivalent" else "Non-inferiority"
        yield f"{name} was judged by {method} {level} confidence interval, against a margin of {given.text('margin')}."
