"""One, two or three rows that decide an estimate of any model, found by refitting without them."""

import numpy as np

from core import words
from core.arrays import Floats, Ints
from core.inference.checks.cases import refitted
from core.inference.checks.residuals import about_rows
from core.inference.checks.verdict import not_checked, passed, worst
from core.models.base import Model
from core.results.notice import Level, Notice, Remedy
from core.stats.sampling import largest
from core.task import Task

# In standard errors, for one, two and three rows: the move that gets no tick, and that gets a warning.
_DOUBTFUL, _CLEAR = (1.0, 1.6, 2.0), (1.7, 2.0, 2.5)
# In fewer rows than this, chance alone often moves an estimate that far.
_FEW_ROWS = 40
# With this many coefficients some row always pulls hard on one of them.
_WIDE, _MOST_COST = 100, 1e7
_MASKED, _FEWEST_DF = 0.5, 6


def pulling_check(
    fit: Model,
    pulls: Floats,
    plot: str,
    resistant: tuple[Remedy, ...],
    task: Task,
    leverage: Floats | None = None,
    dispersion: float = 1,
) -> Notice:
    """
    `pulls` are roughly how far each row moves the estimates, in standard errors. Far rows that lie together hide each
    other's pull, so those of most `leverage` are tried too. The errors understate the variance `dispersion` times.
    """
    top = largest(pulls, 3)
    sets = [top[: size + 1] for size in range(len(top)) if pulls[top[: size + 1]].sum() > 0.6 * _DOUBTFUL[size]]
    if leverage is not None:
        far = largest(leverage, 4)
        apart = [far[:size] for size in range(2, len(far)) if leverage[far[size - 1]] > 2 * leverage[far[size]]]
        sets += [rows for rows in apart if leverage[rows].sum() > _MASKED]
    if sets and fit.design.width > _WIDE and fit.refit_cost > _MOST_COST:
        return not_checked("influential", "The model is too large to refit without the rows that pull most.", plot)
    found = None
    for rows in (rows for rows in sets if len(pulls) - len(rows) - fit.design.width >= _FEWEST_DF):
        found = worst(found, _without(fit, rows, plot, resistant, dispersion, task))
        if found and found.level == "warning":
            break
    most = words.capitalised(fit.design.data.name_rows(fit.design.rows[top[:1]]))
    return found or passed("influential", f"No row, and no two or three, decide the result. {most} matters most.", plot)


def _without(
    fit: Model, rows: Ints, plot: str, resistant: tuple[Remedy, ...], dispersion: float, task: Task
) -> Notice | None:
    design, start = fit.design, int(fit.design.intercept)
    other = refitted(fit, design.on_rows(np.delete(design.rows, rows)), task)
    if not other or other.design.names != design.names or len(other.equations) != len(fit.equations):
        return None
    before, after, se_before, se_after = (
        np.array([getattr(own.coefficients.each, part)[start:] for own in model.equations])
        for part in ("value", "se")
        for model in (fit, other)
    )
    with np.errstate(all="ignore"):
        change = np.abs(after - before) / dispersion**0.5
        # Against the errors without the rows, a move is large only if they go against the others.
        moves, surprise = (np.nan_to_num(change / se, posinf=0) for se in (np.minimum(se_before, se_after), se_after))
    slack, size = max(_FEW_ROWS / len(design.rows), 1), len(rows) - 1
    if not moves.max(initial=0) > _DOUBTFUL[size] * slack**0.5:
        return None
    level: Level = "warning" if surprise.max() > _CLEAR[size] * slack else "borderline"
    equation, column = divmod(int(moves.argmax()), moves.shape[1])
    text = (
        f"{'pull together. Without them' if size else 'has much pull. Without it'}, the coefficient of "
        f"{words.quoted(design.names[start + column][1])} goes from {words.number(before[equation, column])} to "
        f"{words.number(after[equation, column])}, a move of {words.fixed(moves.max(), 1)} standard errors."
    )
    return about_rows(level, design.data, design.rows[rows], "influential", text, plot, resistant)
