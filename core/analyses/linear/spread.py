"""The check that residuals are about equally spread everywhere."""

from dataclasses import replace

from core import words
from core.arrays import Ints
from core.inference.effects.plots import effect_plot_key
from core.models.linear import LinearFit
from core.results.notice import ChangeOptions, ExcludeRows, Notice, Remedy, pack_ids
from core.stats.linear.spread_trend import FEWEST_IN_GROUP, VarianceTest, along, between
from core.stats.linear.uneven_spread import widening
from core.stats.sampling import at_most

_MOST_ROWS = 5000
# In few rows this is the hardest fault to see, and so gets most of the allowance of false alarms.
_FEW_ROWS, _FALSE_ALARM_IN_FEW, _FALSE_ALARM = 60, 0.04, 0.035
_LEAST_RATIO, _LEAST_ERROR_RATIO = 1.5, 1.25
_ENDS = ("low", "high")


def _spreads(fit: LinearFit, some: Ints) -> list[VarianceTest]:
    """Along each column, and last along the fitted values. Each p-value allows for the others."""
    influence, fitted = fit.influence, fit.fitted_values[some]
    residuals, count = influence.standardized[some], len(fit.predictors) + (len(fit.predictors) > 1)
    spreads = [(between if v.is_category else along)(residuals, v.values[some]) for v in fit.predictors]
    spreads = [replace(spread, p=spread.p * count) for spread in (*spreads, along(residuals, fitted))]
    numbers = {place: v.values[some] for place, v in enumerate(fit.predictors) if not v.is_category}
    if numbers and len(some) < _FEW_ROWS:
        places = [*numbers, len(spreads) - 1]
        p, best = widening(influence.basis(some), influence.weighted[some], [*numbers.values()], fitted)
        # With one column, the fitted values are that column again.
        best, share = (places[best], len(places) / count) if count > 1 else (0, 1)
        for place in places:
            spreads[place] = replace(spreads[place], p=p / share if place == best else 1)
    return spreads


def spread_check(
    fit: LinearFit, ordinary: Ints, use_log: tuple[Remedy, ...], seed: int, lenience: float
) -> Notice | None:
    """Compares the size of the residuals along each column, and along the fitted values."""
    some = ordinary[at_most(_MOST_ROWS, len(ordinary), seed)]
    if not fit.predictors or len(some) < 2 * FEWEST_IN_GROUP:
        return None
    (*spreads, overall), found = _spreads(fit, some), []
    for variable, spread in zip(fit.predictors, spreads, strict=True):
        name, levels = words.quoted(variable.name), variable.column.levels
        if variable.is_category:
            where = f"where {name} is {levels[spread.wide]} as where it is {levels[spread.narrow]}"
        else:
            where = f"at {_ENDS[spread.wide]} values of {name} as at {_ENDS[spread.narrow]} ones"
        found.append((spread, where, effect_plot_key(variable.name)))
    if len(fit.predictors) > 1:
        where = f"at {_ENDS[overall.wide]} fitted values as at {_ENDS[overall.narrow]} ones"
        found.append((overall, where, "residuals"))
    uneven = [
        (spread, where, plot)
        for spread, where, plot in found
        if spread.p < lenience * (_FALSE_ALARM_IN_FEW if len(some) < _FEW_ROWS else _FALSE_ALARM)
        and (spread.ratio > _LEAST_RATIO or spread.error_ratio > _LEAST_ERROR_RATIO)
    ]
    if not uneven:
        text = "Rows scatter about equally around the fit throughout."
        return Notice(code="unequal_variance", level="passed", title="Even spread", text=text, plot="scale_location")
    spread, where, plot = min(uneven, key=lambda each: (each[0].p, -each[0].ratio))
    times = "many" if spread.ratio > 50 else f"about {words.number(spread.ratio, 2)}"
    text = f"Rows scatter {times} times as widely {where}. "
    if fit.robust:
        text += "The robust errors allow for this, but prediction intervals do not."
        return Notice(code="unequal_variance", level="note", title="Uneven spread", text=text, plot=plot)
    text += "The estimates stand, but their intervals and p-values may be off."
    first: Remedy = ChangeOptions("Use robust errors", {"robust": True})
    if len(lone := fit.design.rows[fit.influence.unit_leverage]):
        first = ExcludeRows("Exclude")
        text += f" Robust errors would allow for it, but only without {fit.design.data.name_rows(lone)}."
    return Notice(
        code="unequal_variance",
        level="warning",
        title="Uneven spread",
        text=text,
        packed_row_ids=pack_ids(fit.design.data.row_ids[lone]),
        plot=plot,
        remedies=(first, *(use_log if overall.wide and overall.ratio > _LEAST_RATIO else ())),
    )
