"""Checks on residuals that any model can use: rows that stand apart or pull the fit, and the bell shape."""

import msgspec
import numpy as np
from scipy import special

from core import words
from core.arrays import Array, Floats, Ints
from core.data.dataset import Dataset
from core.design.design import Design
from core.inference.checks.collinearity import removal
from core.inference.checks.evidence import OBSERVED
from core.late import late
from core.models.equation import Equation
from core.options.terms import Term
from core.results.notice import ExcludeRows, Notice, Remedy, level_for, pack_ids, warning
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


def _about_rows(data: Dataset, rows: Ints, code: str, title: str, text: str, advice: str, plot: str) -> Notice:
    return Notice(
        code=code,
        level="warning",
        title=title if len(rows) == 1 else f"{title}s",
        text=f"{words.capitalised(data.name_rows(rows))} {text}",
        advice=advice,
        packed_row_ids=pack_ids(data.row_ids[rows]),
        plot=plot,
        remedies=(ExcludeRows("Exclude"),),
    )


def outlier_check(data: Dataset, rows: Ints, plot: str) -> Notice:
    if not len(rows):
        text = "No row stands far apart from the rest."
        return Notice(code="outlier", level="passed", title="No outliers", text=text, plot=plot)
    one = len(rows) == 1
    advice = (
        f"Check {'it' if one else 'them'} for a typing or measuring error, and exclude a row only for a reason that "
        "you can report."
    )
    text = f"{'lies' if one else 'lie'} much further out than the others."
    return _about_rows(data, rows, "outlier", "Outlier", text, advice, plot)


def influence_check(design: Design, influence: Influence, swaying: Ints) -> Notice:
    """`swaying` are the positions of rows that move the fit far, against what the other rows suggest."""
    cook, found = influence.cooks_distance, np.union1d(swaying, np.flatnonzero(influence.unit_leverage))
    if not len(found):
        most = largest(cook, 1)
        named = words.capitalised(design.data.name_rows(design.rows[most]))
        if not cook[most[0]] > 1:
            text = f"No one row decides the result. {named} matters most."
            return Notice(code="influential", level="passed", title="No row dominates", text=text, plot="leverage")
        text = "has unusual values and therefore much pull, though it does not clearly go against the other rows."
        notice = _about_rows(
            design.data, design.rows[most], "influential", "A row with much pull", text, "", "leverage"
        )
        return msgspec.structs.replace(notice, level="note")
    found = found[np.argsort(-np.nan_to_num(cook[found], nan=np.inf), kind="stable")]
    one = len(found) == 1
    text = (
        f"{'has' if one else 'each have'} so much pull that part of the result rests on {'it' if one else 'one row'} "
        "alone."
    )
    advice = f"See whether your conclusion holds without {'it' if one else 'them'}."
    return _about_rows(design.data, design.rows[found], "influential", "Influential row", text, advice, "leverage")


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
    if not (p < _FALSE_ALARM and statistic < _LEAST_BELL_SHAPE):
        text = "The residuals show no clear departure from a bell shape."
        return Notice(code="non_normal", level="passed", title="Bell-shaped residuals", text=text, plot=plot)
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
    return Notice(
        code="non_normal",
        level="note" if many else level_for(remedies),
        title="Not bell-shaped",
        text=f"The residuals of {words.quoted(outcome)} {shape}. {harm}{advice}",
        plot=plot,
        remedies=remedies,
    )
