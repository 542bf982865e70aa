"""Rows that lie far out, that pull the fit, or that come in groups."""

from dataclasses import replace
from functools import partial

import numpy as np
from scipy import special

from core.analyses.glm.options import Glm
from core.errors import UserError
from core.inference.checks.any_model import independence_checks, pulls_from
from core.inference.checks.pulling import pulling_check
from core.inference.checks.residuals import LEAST_SHIFT, influence_check, outliers_in, surprise_needed
from core.results.notice import ChangeOptions, Notice, Remedy
from core.stats.linear.influence import Influence
from core.stats.sampling import largest
from core.task import Task

# The chance that a sound model is said to miss a grouping.
_FALSE_GROUPING = 0.002
# A row that moves an estimate this many SEs, and decides it, matters even if it does not clearly go against the rest.
_GREAT_SHIFT = 3
_FAR_OUT, _MOST_REFITS = 0.5, 2


def row_checks(fit: Glm, influence: Influence, task: Task) -> list[Notice]:
    """Overdispersion has its own warning, and should not make every row look far out or influential."""
    spread = spread_of(fit)
    influence = replace(influence, sigma=np.sqrt(spread))
    pulling = largest(influence.cooks_distance, _MOST_REFITS)
    # One step of the fit understates a row's pull, so the search starts well short of what matters. And a row that
    # the fit calls impossible would by itself inflate the spread.
    others = np.delete(fit.rows.pearson, pulling)
    gvif = max(spread / max(float(others @ others) / max(fit.df, 1), fit.dispersion), 1)
    shifts = influence.solution.rank * influence.cooks_distance[pulling] * gvif
    pulling = pulling[shifts > (LEAST_SHIFT / 2) ** 2]
    swaying = np.array([row for row in pulling if _sways(fit, influence, row, task)], int)
    pulls, resistant = pulls_from(influence.cooks_distance, influence.solution.rank), _resistant(fit)
    together = partial(
        pulling_check, fit, pulls, "leverage", resistant, task, influence.leverage, spread / fit.dispersion
    )
    notices = [influence_check(fit, influence, swaying, resistant, together)]
    if fit.df >= 4:
        notices.insert(0, deviance_outliers(fit, influence))
    return notices + independence_checks(fit, influence.weighted, fit.options.columns_used(), _FALSE_GROUPING)


def _resistant(fit: Glm) -> tuple[Remedy, ...]:
    """A negative binomial expects some very high counts, and so gives them less weight."""
    wider = ChangeOptions("Use negative binomial", {"family": "negative_binomial", "firth": False})
    return (wider,) * (fit.family.key in ("poisson", "quasi_poisson"))


def spread_of(fit: Glm) -> float:
    return 1 if fit.single_trials else max(fit.dispersion, fit.rows.chi_square / max(fit.df, 1))


def deviance_outliers(fit: Glm, influence: Influence) -> Notice:
    """Deviance residuals, each against the spread of the other rows."""
    residuals = fit.rows.deviance_residuals() / np.sqrt(influence.room)
    others = np.maximum(fit.deviance - residuals**2, 0) / (fit.df - 1)
    free = fit.family.free_dispersion
    # In small counts, excess spread shows less in the deviance than in Pearson's statistic.
    pearson = (fit.rows.chi_square - fit.rows.pearson**2) / (fit.df - 1)
    spread = np.maximum(np.maximum(others, np.minimum(pearson, 2 * others)), 1e-300 if free else 1)
    studentized = residuals / (1 if fit.single_trials else np.sqrt(spread))
    return outliers_in(fit.design, studentized, fit.df - 1 if free else np.inf, _resistant(fit))


def _sways(fit: Glm, influence: Influence, row: int, task: Task) -> bool:
    """Found by refitting without it."""
    design = fit.design
    assert influence.root_weights is not None
    try:
        without = fit.refit(design.on_rows(np.delete(design.rows, row)), task)
    except UserError:  # Nothing can be fitted without it.
        return True
    own, spread = design.frame(design.rows[[row]]), spread_of(without)
    move = abs(without.linear_predictor(own, 1).value[0] - fit.linear_predictor(own, 1).value[0])
    shift = move * np.sqrt(influence.root_weights[row] ** 2 / influence.leverage[row] / (spread or np.nan))
    if np.isnan(shift):
        shift = np.sqrt(influence.solution.rank * influence.cooks_distance[row])
    drop = max(fit.deviance - without.deviance, 0) / (spread or 1e-300)
    p = special.fdtrc(1, without.df, drop) if fit.family.free_dispersion else special.chdtrc(1, drop)
    surprising = p < surprise_needed(influence.leverage, np.array([row]))[0]
    # A yes or a no can never be very surprising, so there it is enough that the row lies far out.
    deciding = _decided(fit, without) or (fit.single_trials and influence.leverage[row] > _FAR_OUT)
    return bool(shift > LEAST_SHIFT and (surprising or (shift > _GREAT_SHIFT and deciding)))


def _decided(fit: Glm, without: Glm) -> bool:
    """Whether a slope that is clear in one of the two fits is open in the other."""
    if fit.design.names != without.design.names:
        return True
    z = np.abs([each.coefficients.each.statistic[int(fit.design.intercept) :] for each in (fit, without)])
    return bool(np.any((z.max(axis=0) > 2) & (z.min(axis=0) < 2) & (z.max(axis=0) > 2 * z.min(axis=0))))
