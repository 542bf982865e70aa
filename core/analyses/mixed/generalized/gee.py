"""The population-average answer, by generalized estimating equations (Liang and Zeger, 1986) from statsmodels."""

from dataclasses import replace
from typing import Any

import numpy as np

from core import words
from core.errors import UserError
from core.inference.effects.ratios import with_ratios
from core.late import late
from core.models.between_within import BetweenWithin
from core.models.generalized_mixed import GlmmFit
from core.models.groupings import RandomFactor
from core.results.table import Table
from core.stats.one_thread import one_thread
from core.task import Task

_MOST_CASES, _MOST_IN_A_GROUP = 200_000, 2000
_WAY_OUT = "Turn off “Population average (GEE)”, and read the table “Typical and averaged”."


def outermost(fit: GlmmFit) -> RandomFactor:
    outer = min(fit.random, key=lambda each: each.count)
    if not all(each.is_within(outer) for each in fit.random):
        raise UserError(f"GEE needs groups that are independent, which crossed ones are not. {_WAY_OUT}")
    return outer


def gee_coefficients(fit: GlmmFit, task: Task) -> BetweenWithin:
    """Each trial is a row of its own. The errors are Mancl and DeRouen's (2001), which hold in few groups."""
    design, seen, start, codes = fit.design, fit.plain.model.seen, fit.plain.coefficients, outermost(fit).groups.codes
    y, rows, counts = seen.y, np.arange(len(codes)), seen.totals
    if fit.of_chances:
        y, rows, counts = np.repeat([1.0, 0.0], len(y)), np.tile(rows, 2), np.append(counts * y, counts * (1 - y))
    if start.separation is not None or np.abs(counts - np.rint(counts)).max() > 1e-3:
        raise UserError(f"GEE needs finite estimates, and weights that are whole numbers. {_WAY_OUT}")
    if counts.sum() > _MOST_CASES or np.bincount(codes[rows], counts).max() > _MOST_IN_A_GROUP:
        limits = f"{words.whole(_MOST_CASES)} cases, and {words.whole(_MOST_IN_A_GROUP)} in one group"
        raise UserError(f"GEE takes at most {limits}. {_WAY_OUT}")
    copies = np.rint(counts).astype(int)
    y, rows = y.repeat(copies), rows.repeat(copies)
    x = design.combined(start.root.T, start.shift, design.frame(design.rows[rows]), len(rows), task.part(0, 0)).T
    families = late("statsmodels.genmod.families")

    class Cancellable(late("statsmodels.genmod.cov_struct").Exchangeable):  # type: ignore[misc]
        def covariance_matrix_solve(self, *given: Any) -> Any:
            task.check()
            return super().covariance_matrix_solve(*given)

    family = families.Binomial() if fit.of_chances else families.Poisson()
    model = late("statsmodels.genmod.generalized_estimating_equations").GEE(
        y, x, codes[rows], family=family, cov_struct=Cancellable(), offset=fit.plain.rows.linear[rows]
    )
    try:
        with one_thread(), np.errstate(all="ignore"):
            found = model.fit(start_params=np.zeros(x.shape[1]), cov_type="bias_reduced", ctol=1e-7)
        root = np.linalg.cholesky(found.cov_params()) if found and found.converged else None
    except (np.linalg.LinAlgError, ValueError):
        root = None
    if root is None or not np.isfinite(root).all():
        raise UserError(f"GEE found no answer for these groups and terms. {_WAY_OUT}")
    # A sandwich rests on the number of groups, whichever term it is for.
    df = np.full(design.width, gee_df(fit))
    return replace(
        fit.coefficients, values=start.values + start.root @ found.params, root=start.root @ root, column_df=df
    )


def gee_df(fit: GlmmFit) -> float:
    return max(outermost(fit).count - fit.plain.problem.basis.rank, 1) if fit.options.small_sample else np.inf


def gee_table(fit: GlmmFit, confidence: float, task: Task) -> Table:
    about = f"The change on the {fit.scale.line} scale, in the whole population, for one more of this term."
    columns = with_ratios(gee_coefficients(fit, task).each, fit.scale.ratio, confidence, about)
    note = (
        f"{fit.scale.ratio}s compare whole populations (marginal). By GEE with an exchangeable correlation within each "
        f"{outermost(fit).term.label}, and bias-reduced robust errors."
    )
    title = "Population average (GEE)"
    return Table.of("population_average", title, "Term", fit.design.names, columns, note=note, unfolded=True)
