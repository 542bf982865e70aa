"""Whether a fitted mixed model can be trusted."""

import numpy as np

from core import words
from core.analyses.mixed.options import MixedOptions
from core.analyses.mixed.structure import changing, dropping_slope, evidence, removing
from core.inference.checks.logarithm import log_step
from core.inference.checks.residuals import bell_shape_check, outlier_check, outlying
from core.models.mixed import MixedFit
from core.options.grouping_fields import RandomTerms
from core.results.notice import ChangeOptions, Notice, warning
from core.task import Task

# lme4's limit for a group SD, as a share of the residual SD, that counts as none.
_SINGULAR = 1e-4
_MANY_ROWS = 100
# Of the residual SD, between the thirds of the rows with the lowest and the highest fitted values.
_UNEVEN_RATIO = 2


def mixed_checks(fit: MixedFit, options: MixedOptions, seed: int, task: Task) -> list[Notice]:
    return fit_notices(fit, options.random, seed)


def fit_notices(fit: MixedFit, terms: RandomTerms, seed: int) -> list[Notice]:
    singular = [_singular(fit, place, terms) for place in range(len(fit.random)) if is_singular(fit, place)]
    residuals, rows = fit.scaled_residuals, fit.design.rows
    return [
        _convergence(fit, terms),
        *singular,
        _spread(fit),
        bell_shape_check(residuals, fit.outcome.name, len(rows) >= _MANY_ROWS, seed, "qq", for_skew=_use_log(fit)),
        outlier_check(fit.design.data, rows[outlying(residuals, fit.fixed.ordinary.df)], "residuals"),
    ]


def is_singular(fit: MixedFit, place: int) -> bool:
    return bool(np.abs(np.diag(fit.solution.best.factors[place])).min() < _SINGULAR)


def _simpler(fit: MixedFit, place: int, terms: RandomTerms) -> list[ChangeOptions]:
    """Without the slope that differs least between groups, or with no slopes, without the grouping."""
    each = fit.random[place]
    if not each.term.slopes:
        return [removing(terms, each.term)]
    sizes = np.linalg.norm(fit.solution.best.factors[place], axis=1)
    least = min(each.design.terms, key=lambda slope: sizes[each.design.term_columns[slope]].max())
    remedies = [dropping_slope(terms, each.term, least[0])]
    if each.term.correlated:
        remedies.append(changing("No correlation", terms, each.term, each.term.changed(correlated=False)))
    return remedies


def _singular(fit: MixedFit, place: int, terms: RandomTerms) -> Notice:
    term = fit.random[place].term
    text = (
        f"The groups by {words.quoted(term.label)} differ no more than chance would make them, so their spread is "
        "estimated as zero. They may still differ. The estimates are the same without this grouping; keep it if it is "
        "part of how the study was done."
    )
    if term.slopes:
        text = (
            f"The data cannot tell apart all the ways in which groups by {words.quoted(term.label)} may differ: a "
            "spread came out as zero, or levels and slopes as perfectly tied. A simpler model may do as well."
        )
    remedies = tuple(_simpler(fit, place, terms))
    return warning("singular_fit", "Singular fit", text, evidence(term), remedies)


def _convergence(fit: MixedFit, terms: RandomTerms) -> Notice:
    if fit.solution.converged:
        text = "No small change to the spreads between groups fits the data better."
        return Notice(code="not_converged", level="passed", title="Best fit found", text=text)
    text = "The search stopped before it reached the best fit, so these numbers may be off. Try a simpler model."
    widest = int(np.argmax([each.grouping.width for each in fit.random]))
    remedies = tuple(_simpler(fit, widest, terms))
    return warning("not_converged", "The fit did not settle", text, evidence(fit.random[widest].term), remedies)


def _spread(fit: MixedFit) -> Notice:
    fitted, squares = fit.fitted_values, fit.scaled_residuals**2
    low, high = np.quantile(fitted, [1 / 3, 2 / 3])
    lower, upper = squares[fitted <= low], squares[fitted >= high]
    with np.errstate(divide="ignore", invalid="ignore"):
        log_ratio = np.log(upper.mean() / lower.mean()) / 2
    chance = np.sqrt(0.5 / len(lower) + 0.5 / len(upper))
    if not max(np.log(_UNEVEN_RATIO), 3 * chance) < abs(log_ratio) < np.inf:
        text = "Rows scatter about as much where the fitted value is high as where it is low."
        return Notice(code="unequal_variance", level="passed", title="Even spread", text=text, plot="residuals")
    text = (
        f"Rows scatter about {words.number(np.exp(abs(log_ratio)), 2)} times as much where the fitted "
        f"{fit.outcome.column.noun} is {'high' if log_ratio > 0 else 'low'}, so intervals and p-values may be off."
    )
    text += " Its logarithm may suit the model better." * bool(log_ratio > 0 and fit.outcome.extent[0] > 0)
    remedies = _use_log(fit) if log_ratio > 0 else ()
    return warning("unequal_variance", "Uneven spread", text, "residuals", remedies)


def _use_log(fit: MixedFit) -> tuple[ChangeOptions, ...]:
    name, steps = log_step(fit.design.data, fit.outcome.name)
    return (ChangeOptions("Use the log", {"outcome": name}, steps),) if fit.outcome.extent[0] > 0 else ()
