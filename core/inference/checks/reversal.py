"""Effects that change direction once the model's other columns are allowed for: Simpson's paradox."""

from dataclasses import replace

import numpy as np

from core import words
from core.errors import UserError
from core.inference.effects.contrasts import Contrast
from core.models.base import Regression
from core.options.terms import Term, term_label
from core.results.notice import Notice
from core.stats.linear.least_squares import LeastSquares
from core.task import Task

_MOST_REFITS = 2
# Among more levels than this, some turn round by chance.
_MOST_LEVELS = 100
# Of the statistic that screens, which is only close to the refit's unless the model is linear.
_LEAST_STATISTIC = 1.5


def reversal_notices(fit: Regression, ordinary: LeastSquares, confidence: float, task: Task) -> list[Notice]:
    """
    `ordinary` is any least-squares fit with the same design and direction. Its triangle screens with no pass over the
    rows, and only a likely reversal is refitted.
    """
    design, each = fit.design, fit.coefficients.each
    if not design.intercept or len(fit.predictors) < 2 or design.coding != "treatment":
        return []
    centred, suspects = ordinary.triangle.r[1:], []
    outcome, clear = centred[:, -1], np.where(each.p < 1 - confidence, each.statistic, 0)
    built_on = {name for term in design.terms if len(term) > 1 for name in term}
    for term, columns in design.term_columns.items():
        if term[0] in built_on or len(columns) > _MOST_LEVELS or not clear[columns].any():
            continue
        inverse = np.linalg.pinv(centred[:, columns])
        slopes = inverse @ outcome
        spread = np.linalg.norm(outcome - centred[:, columns] @ slopes) / np.sqrt(len(design.rows))
        with np.errstate(divide="ignore", invalid="ignore"):
            against = -np.sign(clear[columns]) * slopes / (spread * np.linalg.norm(inverse, axis=1))
        if against[place := int(np.nan_to_num(against).argmax())] > _LEAST_STATISTIC:
            suspects.append((float(against[place]), term, place, inverse[place] * -np.sign(clear[columns[place]])))
    found = []
    for _, term, place, regressing in sorted(suspects, key=lambda suspect: -suspect[0])[:_MOST_REFITS]:
        # What each column's part of the fit adds to the slope when that column is left out.
        added = regressing @ centred[:, :-1] * fit.coefficients.values
        causes = {other: added[columns].sum() for other, columns in design.term_columns.items() if other != term}
        found.append(_confirmed(fit, term, place, max(causes, key=causes.__getitem__), confidence, task.part(1, 1)))
    return [notice for notice in found if notice]


def _confirmed(fit: Regression, term: Term, place: int, cause: Term, confidence: float, task: Task) -> Notice | None:
    contrast = list(Contrast.each(fit, term))[place]
    try:
        alone = contrast.estimate(fit.refit(replace(fit.design, terms=(term,)), task))
    except UserError:
        return None
    adjusted = contrast.estimate(fit)
    if not (alone.p[0] < 1 - confidence and alone.value[0] * adjusted.value[0] < 0):
        return None
    ends = [np.ravel([each.value, *each.interval(confidence)]) for each in (alone, adjusted)]
    before, after = (contrast.statement(fit.scale, value, low, high, confidence) for value, low, high in ends)
    name, other = fit.design.variables[term[0]].column.noun, term_label(cause)
    others = [each.column.noun for each in fit.predictors if each.name != term[0]]
    alike = f"with the same {words.listing(others)}" if len(others) < 4 else "alike in the other columns"
    text = (
        f"Taken alone, {before}. But among rows {alike}, {after}. That is {'mainly ' * (len(fit.design.terms) > 2)}"
        f"because {name} goes with {other}. Both are true."
    )
    return Notice(
        code="reversal",
        level="note",
        title=f"The effect of {name} reverses with {other}",
        text=text,
        advice="Report the one that answers your question.",
    )
