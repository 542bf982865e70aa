"""Looking for a bend that a model misses."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from core import words
from core.arrays import Floats
from core.design.basis import Spline
from core.design.design import Design
from core.inference.checks.verdict import SEVERITY, fault, tick_if_telling
from core.inference.effects.plots import effect_plot_key
from core.models.base import Model, Regression
from core.models.equation import Equation
from core.options.terms import Term, with_term
from core.results.notice import ChangeOptions, Level, Notice
from core.stats.linear.blocks import Selection
from core.stats.linear.influence import Candidates

# In a model with more numbers than this, only single bends are looked for.
_MOST_FOR_S_SHAPES = 8
# With more rows than this a refit to a sample finds any bend that matters, and is quicker.
MOST_ROWS_FOR_SHAPES = 200_000
# S shapes are the rarer, and get this much of a single bend's allowance of false alarms.
_S_SHAPE = 0.1
# Curves are the commonest fault, and the tests share this among all the numbers.
DOUBTFUL_CURVE = 0.1
ADD_THE_CURVE = "Add the curve"

Shape = Callable[[Floats], Floats]
# A rounded V, which finds a U as well as a square does but leans less on the furthest rows; and a levelling-off.
_SINGLE_BENDS: tuple[Shape, ...] = (lambda z: np.sqrt(z * z + 1), lambda z: np.exp(-np.maximum(z, -3)))


@dataclass(frozen=True)
class Bend:
    name: str
    # The power of the number to add, and whether that skips one, as an S shape needs.
    power: int
    twice: bool
    # Of the standardised number. The one that fits best is tested.
    shapes: tuple[Shape, ...]


@dataclass(frozen=True)
class Evidence:
    # What its best shape takes off the residual sum of squares, and the angle between its shapes.
    gain: float
    angle: float
    # Its part of the allowance of false alarms.
    part: float

    def p(self, variance: float, df: float) -> float:
        """`variance` is that of a residual, known to `df`. Hotelling's tube formula allows for the choice of shape."""
        f, df = self.gain / max(variance, 1e-300), min(df, 1e7)
        p = special.fdtrc(1, df, f) + self.angle / np.pi * (1 + f / df) ** ((1 - df) / 2)
        return float(p / self.part) if self.part else 1


def _power(power: int) -> tuple[Shape, ...]:
    return ((lambda z: z * z * z) if power == 3 else (lambda z: z**power),)


def bends_to_try(fit: Equation) -> tuple[list[Bend], Callable[[Selection], list[Floats]]]:
    """And for a block of rows, the column of each of their shapes."""
    tried = fit.predictors if len(fit.design.rows) <= MOST_ROWS_FOR_SHAPES else []
    numbers = [each for each in tried if not each.is_category and each.spread and not isinstance(each.basis, Spline)]
    numbers = [replace(each, values=np.log(each.values)) if each.basis else each for each in numbers]
    few = len(numbers) <= _MOST_FOR_S_SHAPES
    powers = {variable.name: fit.design.highest_power(variable.name) + 1 for variable in numbers}
    bends = [Bend(name, n, False, _SINGLE_BENDS if few and n == 2 else _power(n)) for name, n in powers.items()]
    bends += [Bend(name, 3, True, _power(3)) for name, n in powers.items() if few and n == 2]

    def block(span: Selection) -> list[Floats]:
        z = {v.name: (v.values[span] - v.typical) / v.spread for v in numbers}
        return [shape(z[bend.name]) for bend in bends for shape in bend.shapes]

    return bends, block


def evidence_for(bends: Sequence[Bend], sums: Candidates) -> dict[Bend, Evidence]:
    """`sums` start with the bends' shapes. A number with two values cannot bend, and takes none of the allowance."""
    gains, angles, possible = sums.gain, sums.angles, np.isfinite(sums.new)
    ends = np.cumsum([len(bend.shapes) for bend in bends], dtype=int)
    spans = {bend: slice(end - len(bend.shapes), end) for bend, end in zip(bends, ends, strict=True)}
    parts = {bend: possible[span].any() * (_S_SHAPE if bend.twice else 1) for bend, span in spans.items()}
    total = sum(parts.values()) or 1
    return {
        bend: Evidence(gains[span].max(), angles[span.start : span.stop - 1].sum(), parts[bend] / total)
        for bend, span in spans.items()
        if parts[bend]
    }


def add_the_curve(design: Design, power: Term) -> tuple[ChangeOptions, ...]:
    """`AddedTerms.curves` puts a log or a spline in its place, if the analysis takes them."""
    return (ChangeOptions(ADD_THE_CURVE, {"terms": with_term(design.terms, power)}),)


def no_missed_curve(fit: Model, plot: str) -> Notice:
    return tick_if_telling(fit, "nonlinear", "The model shows no clear bend along any of its numbers.", plot)


def missed_curve(fit: Regression, bends: dict[Bend, tuple[Level, float]]) -> Notice | None:
    """Each bend comes with its standing, and the share of what is unexplained that it would account for."""
    if not bends:
        return None
    level = max((level for level, _ in bends.values()), key=SEVERITY.index)
    if level == "passed":
        return no_missed_curve(fit, "residuals")
    curved = {bend: share for bend, (own, share) in bends.items() if own == level}
    best, *others = sorted(curved, key=lambda bend: -curved[bend] / (1 + bend.twice))
    names = tuple(dict.fromkeys(bend.name for bend in (best, *others)))
    text = (
        f"The relation with {'each of ' * (len(names) > 1)}{words.quoted_listing(names)} bends in a "
        f"way that the model misses. A curve in {fit.design.variables[best.name].column.noun} could account for "
        f"as much as {words.percent(min(curved[best], 1))} of what is now unexplained."
    )
    remedies = add_the_curve(fit.design, (best.name,) * best.power)
    return fault(level, "nonlinear", "Missed curve", text, effect_plot_key(best.name), remedies, columns=names)
