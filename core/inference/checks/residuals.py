"""Checks on residuals that any model can use: rows that stand apart or pull the fit, and the bell shape."""

from collections.abc import Callable

import numpy as np
from scipy import special

from core import words
from core.arrays import Array, Floats, Ints
from core.data.dataset import Dataset
from core.design.design import Design
from core.inference.checks.collinearity import removal
from core.inference.checks.evidence import OBSERVED
from core.inference.checks.verdict import DOUBTFUL, fault, not_checked, passed, standing
from core.late import late
from core.models.base import Model
from core.models.equation import Equation
from core.options.terms import Term
from core.results.notice import ExcludeRows, Level, Notice, Remedy, pack_ids, warning
from core.stats.linear.influence import Influence
from core.stats.sampling import at_most, largest

MOST_FOR_SHAPIRO = 5000
# The chance that a sound model has any row called an outlier, or is called not bell-shaped; and influential.
_FALSE_ALARM, _FALSE_INFLUENCE = 0.005, 0.015
_LEAST_BELL_SHAPE = 0.96
# In standard errors, how far one row must move an estimate to matter.
LEAST_SHIFT = 1.25
# More far rows than this are only a long tail, unless a gap sets them apart or they hold much of the variation.
_FEW, _GAP, _MUCH = 5, 1.5, 0.25


def perfect_fit(fit: Equation) -> Notice:
    text = (
        f"The model gives {fit.outcome.column.noun} exactly in every row, so there is no uncertainty to measure. "
        "This usually means that the outcome was calculated from these columns."
    )
    design, values = fit.design, np.nan_to_num(fit.coefficients.values)

    def part(term: Term) -> float:
        spreads = [design.variables[name].spread for name in term if not design.variables[name].is_category]
        return float(np.abs(values[design.term_columns[term]]).max() * np.prod(spreads))

    remedies = removal(fit, max(reversed(design.terms), key=part, default=None))
    return warning("perfect_fit", "Perfect fit", text, OBSERVED, remedies)


def outlying(studentized: Floats, df: Array | float, groups: Ints | None = None) -> Ints:
    """Positions, worst first. With `groups`, there is one `df` for each."""
    size, limit = np.abs(studentized), -special.stdtrit(df, _FALSE_ALARM / 2 / len(studentized))
    far = size > (limit if groups is None else limit[groups])
    found = np.flatnonzero(far)
    found = found[np.argsort(-size[found])]
    if len(found) <= _FEW or np.sum(size[found] ** 2) > _MUCH * np.nansum(size**2):
        return found
    next_in = np.append(size[found[1:]], np.nanmax(size[~far], initial=0))
    return found[: np.flatnonzero(size[found] > _GAP * next_in).max(initial=-1) + 1]


def surprise_needed(leverage: Floats, rows: Ints) -> Floats:
    """The p-value under which each is called influential. Rows share the chance of a false alarm by their pull."""
    return _FALSE_INFLUENCE * np.maximum(leverage[rows] ** 2 / (leverage @ leverage), 0.1 / len(leverage))


def about_rows(
    level: Level, data: Dataset, rows: Ints, code: str, text: str, plot: str, resistant: tuple[Remedy, ...]
) -> Notice:
    """`text` follows the rows' names. `resistant` are the fits that such rows cannot sway."""
    rows = rows[np.sort(np.unique(rows, return_index=True)[1])]
    title, them = "Outlier" if code == "outlier" else "Influential row", "them" if len(rows) > 1 else "it"
    advice = f"Check {them} for a typing or measuring error, and exclude a row only for a reason that you can report."
    counted = "One observation" if len(rows) == 1 else words.count(len(rows), "observation")
    return fault(
        level,
        code,
        title + "s" * (len(rows) > 1),
        f"{words.capitalised(data.name_rows(rows))} {text}",
        plot,
        (*resistant, ExcludeRows("Exclude")),
        advice=advice,
        in_paper=f"{counted}, kept in the analysis, {text}",
        packed_row_ids=pack_ids(data.row_ids[rows]),
    )


def outlier_check(
    data: Dataset, rows: Ints, plot: str, resistant: tuple[Remedy, ...] = (), level: Level = "warning"
) -> Notice:
    if not len(rows):
        return passed("outlier", "No row stands far apart from the rest.", plot)
    text = f"{'lie' if np.ptp(rows) else 'lies'} much further out than the others."
    return about_rows(level, data, rows, "outlier", text, plot, resistant)


def outliers_in(design: Design, studentized: Floats, df: float, resistant: tuple[Remedy, ...] = ()) -> Notice:
    if len(far := outlying(studentized, df)):
        return outlier_check(design.data, design.rows[far], "residuals", resistant)
    far = np.flatnonzero(np.abs(studentized) > -special.stdtrit(df, DOUBTFUL / 2 / len(studentized)))
    if len(far) > _FEW:
        text = f"{words.whole(len(far))} rows lie further out than expected, but as a long tail, with no gap before it."
        return Notice(code="outlier", level="borderline", title="A long tail", text=text, plot="residuals")
    return outlier_check(design.data, design.rows[far], "residuals", resistant, "borderline")


def influence_check(
    fit: Model, influence: Influence, swaying: Ints, resistant: tuple[Remedy, ...], together: Callable[[], Notice]
) -> Notice:
    """`swaying` are the positions of single rows that move the fit far, against what the other rows suggest."""
    design, cook = fit.design, influence.cooks_distance
    found = np.union1d(swaying, np.flatnonzero(influence.unit_leverage))
    if len(found):
        rows = design.rows[found[np.argsort(-np.nan_to_num(cook[found], nan=np.inf), kind="stable")]]
        text = "each have so much pull that part of the result rests on one row alone."
        text = text if len(rows) > 1 else "has so much pull that part of the result rests on it alone."
        return about_rows("warning", design.data, rows, "influential", text, "leverage", resistant * bool(len(swaying)))
    if (several := together()).is_raised or not cook[(most := largest(cook, 1))[0]] > 1:
        return several
    text = "has unusual values and therefore much pull, though it does not clearly go against the other rows."
    return about_rows("borderline", design.data, design.rows[most], "influential", text, "leverage", resistant)


def shapiro_wilk(values: Floats, seed: int) -> tuple[float, float]:
    values = values[at_most(MOST_FOR_SHAPIRO, len(values), seed)]
    if len(values) < 3 or not np.ptp(values):
        return np.nan, np.nan
    w, p = late("scipy.stats").shapiro(values / np.ptp(values))
    return float(w), float(p)


def bell_shape_check(
    residuals: Floats,
    outcome: str,
    many: bool,
    seed: int,
    plot: str,
    advice: str = "",
    for_skew: tuple[Remedy, ...] = (),
    for_any: tuple[Remedy, ...] = (),
) -> Notice:
    """`many` says that there are enough rows for averages to be bell-shaped anyway."""
    statistic, p = shapiro_wilk(residuals, seed)
    if np.isnan(p):
        return not_checked("non_normal", "There are too few different residuals to judge their shape.", plot)
    if (level := standing(p, _FALSE_ALARM, (1 - statistic) / (1 - _LEAST_BELL_SHAPE))) == "passed":
        return passed("non_normal", "The residuals show no clear departure from a bell shape.", plot)
    z = (residuals - residuals.mean()) / residuals.std()
    skew, tails = np.mean(z * z * z), np.mean((z * z) ** 2)
    shape = "have more extreme values than a bell curve" if tails > 3 else "are flatter or lumpier than a bell curve"
    if abs(skew) > 0.7:
        shape = f"trail off towards {'high' if skew > 0 else 'low'} values"
    harm = (
        "With this many rows the estimates and their intervals hold up, but predictions for single rows may be off."
        if many
        else "With this few rows, intervals and p-values may be off."
    )
    remedies = (*(for_skew if skew > 0.7 else ()), *for_any)
    text = f"The residuals of {words.quoted(outcome)} {shape}. {harm}{advice}"
    return fault(
        "note" if many and level == "warning" else level, "non_normal", "Not bell-shaped", text, plot, remedies
    )
