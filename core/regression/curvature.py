"""Looking for a bend that a model misses."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

from core import words
from core.arrays import Floats
from core.design.terms import with_term
from core.regression.effect_plots import effect_plot_key
from core.regression.fit import Fit
from core.results.notice import ChangeOptions, Notice, warning

# In a model with more numbers than this, only single bends are looked for.
_MOST_FOR_S_SHAPES = 8


@dataclass(frozen=True)
class Bend:
    name: str
    # The power of the number to add, and whether that skips one, as an S shape needs.
    power: int
    twice: bool


def next_powers(fit: Fit) -> tuple[list[Bend], Callable[[slice], list[Floats]]]:
    """The bends to try, and for a block of rows the column of each."""
    numbers = [variable for variable in fit.predictors if not variable.is_category and variable.spread]
    bends = [Bend(v.name, fit.design.highest_power(v.name) + 1, False) for v in numbers]
    if len(numbers) <= _MOST_FOR_S_SHAPES:
        bends += [Bend(bend.name, 3, True) for bend in bends if bend.power == 2]

    def block(span: slice) -> list[Floats]:
        z = {v.name: (v.values[span] - v.typical) / v.spread for v in numbers}
        return [z[bend.name] ** 2 * z[bend.name] if bend.twice else z[bend.name] ** bend.power for bend in bends]

    return bends, block


def allowance(bend: Bend, bends: Collection[Bend], false_alarm: float) -> float:
    """The bend's part of the chance of a false alarm. S shapes are the rarer, and get less."""
    return false_alarm * (0.1 if bend.twice else 1) / sum(0.1 if each.twice else 1 for each in bends)


def missed_curve(fit: Fit, curved: dict[Bend, float]) -> Notice:
    """`curved` has the clear bends, with the share of what is unexplained that each would account for."""
    if not curved:
        text = "The residuals show no clear bend along any number in the model."
        return Notice(code="nonlinear", level="passed", title="No missed curve", text=text, plot="residuals")
    best, *others = sorted(curved, key=lambda bend: -curved[bend] / (1 + bend.twice))
    text = (
        f"The relation with {words.quoted_listing(dict.fromkeys(bend.name for bend in (best, *others)))} bends in a "
        f"way that the model misses. A curve in {fit.design.variables[best.name].column.noun} would account for "
        f"{words.percent(min(curved[best], 1))} of what is now unexplained."
    )
    remedies = (ChangeOptions("Add the curve", {"terms": with_term(fit.design.terms, (best.name,) * best.power)}),)
    plot = effect_plot_key(best.name)
    return warning("nonlinear", "Missed curve", text, plot, remedies)
