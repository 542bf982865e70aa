"""The check that residuals are about equally spread everywhere."""

from dataclasses import replace

from core import words
from core.arrays import Floats, Ints
from core.inference.checks.verdict import DOUBTFUL, fault, not_checked, passed, standing, worst
from core.inference.effects.plots import effect_plot_key
from core.models.equation import Equation
from core.results.notice import Notice, Remedy
from core.stats.linear.influence import Influence
from core.stats.linear.spread_trend import FEWEST_IN_GROUP, VarianceTest, along, between
from core.stats.linear.uneven_spread import widening
from core.stats.sampling import at_most

_MOST_ROWS = 5000
# In few rows this is the hardest fault to see, and so gets most of the allowance of false alarms.
_FEW_ROWS, _FALSE_ALARM_IN_FEW, _FALSE_ALARM = 60, 0.03, 0.025
_LEAST_RATIO, _LEAST_ERROR_RATIO = 1.5, 1.25
_ENDS = ("low", "high")


def _spreads(
    fit: Equation, residuals: Floats, fitted: Floats, some: Ints, influence: Influence | None
) -> list[VarianceTest]:
    """Along each column, and last along the fitted values. Each p-value allows for the others."""
    count = len(fit.predictors) + (len(fit.predictors) > 1)
    spreads = [(between if v.is_category else along)(residuals, v.values[some]) for v in fit.predictors]
    spreads = [replace(spread, p=spread.p * count) for spread in (*spreads, along(residuals, fitted))]
    numbers = {place: v.values[some] for place, v in enumerate(fit.predictors) if not v.is_category}
    if influence and numbers and len(some) < _FEW_ROWS:
        places = [*numbers, len(spreads) - 1]
        p, best = widening(influence.basis(some), influence.weighted[some], [*numbers.values()], fitted)
        # With one column, the fitted values are that column again.
        best, share = (places[best], len(places) / count) if count > 1 else (0, 1)
        for place in places:
            spreads[place] = replace(spreads[place], p=p / share if place == best else 1)
    return spreads


def spread_check(
    fit: Equation,
    residuals: Floats,
    fitted: Floats,
    ordinary: Ints,
    robust: tuple[Remedy, ...],
    use_log: tuple[Remedy, ...],
    seed: int,
    lenience: float = 1,
    influence: Influence | None = None,
) -> Notice | None:
    """Compares the standardised residuals of the `ordinary` rows along each column and the fitted values."""
    some = ordinary[at_most(_MOST_ROWS, len(ordinary), seed)]
    if not fit.predictors:
        return None
    if len(some) < 2 * FEWEST_IN_GROUP:
        return not_checked("unequal_variance", "There are too few rows to compare their spread.", "residuals")
    (*spreads, overall), found = _spreads(fit, residuals[some], fitted[some], some, influence), []
    for variable, spread in zip(fit.predictors, spreads, strict=True):
        name, levels = words.quoted(variable.name), variable.column.levels
        if variable.is_category:
            where = f"where {name} is {levels[spread.wide]} as where it is {levels[spread.narrow]}"
        else:
            where = f"at {_ENDS[spread.wide]} values of {name} as at {_ENDS[spread.narrow]} ones"
        found.append((spread, where, effect_plot_key(variable.name)))
    if len(fit.predictors) > 1 or not influence:
        where = f"at {_ENDS[overall.wide]} fitted values as at {_ENDS[overall.narrow]} ones"
        found.append((overall, where, "residuals"))
    false_alarm, notices = lenience * (_FALSE_ALARM_IN_FEW if len(some) < _FEW_ROWS else _FALSE_ALARM), []
    remedies = (*robust, *(use_log if overall.wide and overall.ratio > _LEAST_RATIO else ()))
    for spread, where, plot in sorted(found, key=lambda each: (each[0].p, -each[0].ratio)):
        size = max((spread.ratio - 1) / (_LEAST_RATIO - 1), (spread.error_ratio - 1) / (_LEAST_ERROR_RATIO - 1), 0)
        if (level := standing(spread.p, false_alarm, size**2, 2 * DOUBTFUL)) != "passed":
            times = "many" if spread.ratio > 50 else f"about {words.number(spread.ratio, 2)}"
            harm = "The estimates stand, but their intervals and p-values may be off."
            if fit.robust:
                level, harm = "note", "The robust errors allow for this, but prediction intervals do not."
            text = f"Rows scatter {times} times as widely {where}. {harm}"
            notices.append(fault(level, "unequal_variance", "Uneven spread", text, plot, remedies * (not fit.robust)))
    if all(spread == VarianceTest(p=spread.p) for spread, _, _ in found):
        return not_checked("unequal_variance", "The groups have too few rows to compare their spread.", "residuals")
    plot = "scale_location" if influence else "residuals"
    return worst(*notices, passed("unequal_variance", "Rows scatter about equally around the fit throughout.", plot))
