"""Whether a generalized mixed model can be trusted."""

from functools import partial

import numpy as np
from scipy import special

from core import words
from core.analyses.mixed.checks import independence_checks, search_checks
from core.analyses.mixed.generalized.setup import spread_test, wider
from core.analyses.mixed.options import MixedOptions
from core.analyses.mixed.structure import evidence
from core.arrays import Floats
from core.errors import UserError
from core.inference.checks.added_terms import AddedTerms
from core.inference.checks.any_model import form_checks, on_cases
from core.inference.checks.cases import refitted, some_rows
from core.inference.checks.collinearity import removal
from core.inference.checks.likelihood_checks import MERGE_OR_REMOVE, enough_events
from core.inference.checks.pulling import pulling_check
from core.inference.checks.residuals import outliers_in
from core.inference.checks.verdict import fault, not_checked, passed, standing
from core.inference.effects.plots import effect_plot_key
from core.models.generalized_mixed import NEGATIVE_BINOMIAL, GlmmFit
from core.options.terms import term_label
from core.results.notice import ChangeOptions, Notice, warning
from core.task import Task

ZEROS = "counts"
_FALSE_SPREAD, _FALSE_ZEROS, _LEAST_SPREAD, _LEAST_ZEROS = 0.02, 0.01, 1.2, 0.03
# On the log-odds scale: an SD at which most groups are all yes or all no, and one at which Laplace's method strays.
_ALL_OR_NONE, _STRAYING, _FEW_TRIALS = 8, 2, 10
_USE_NEGATIVE_BINOMIAL = ChangeOptions("Use negative binomial", {"family": NEGATIVE_BINOMIAL, "row_effects": False})


def glmm_checks(fit: GlmmFit, options: MixedOptions, task: Task) -> list[Notice]:
    seen, found = fit.plain.model.seen, search_checks(fit, options.random)
    events = float(seen.totals @ seen.y)
    events = min(events, seen.totals.sum() - events) if fit.of_chances else events
    found += enough_events(fit.plain.problem.basis.rank - fit.design.intercept, events, "events")
    if fit.coefficients.separation is not None:
        return [_separation(fit), *(each for each in found if each.code != "not_converged" or each.is_raised)]
    if not fit.converged:
        return found
    return [*found, *_large_spread(fit), *on_cases(fit, partial(_of_rows, options, task), task)]


def _of_rows(options: MixedOptions, task: Task, fit: GlmmFit) -> list[Notice]:
    rows, added = fit.rows, AddedTerms(fit, task)
    spread = _spread(fit, task)
    # Overdispersion has its own warning, and should not make every row look far out.
    excess = 1 if fit.plain.single_trials else max(rows.chi_square / len(rows.mean), 1)
    xt, resistant = fit.maximum.best.model.xt, (_USE_NEGATIVE_BINOMIAL,) * (fit.options.family == "poisson")
    leverage = np.minimum(fit.arranged.unsorted(np.einsum("in,in->n", xt, xt)) * fit.plain.rows.working_weights, 1)
    pulls = np.abs(rows.pearson) * np.sqrt(leverage / excess) / np.maximum(1 - leverage, 0.01)
    strays = [
        outliers_in(fit.design, rows.deviance_residuals() / np.sqrt(excess), np.inf, resistant),
        pulling_check(fit, pulls, "residuals", resistant, task, leverage, excess),
    ]
    found = form_checks(AddedTerms(fit, task, lambda other: excess) if excess > 1 else added, strays)
    return [*spread, *_zeros(fit), *found, *independence_checks(fit, options, rows.pearson, found)]


def _separation(fit: GlmmFit) -> Notice:
    own, design = fit.coefficients, fit.design
    lost = np.isnan(own.each.value) & own.kept
    terms = [term for term, columns in design.term_columns.items() if lost[columns].any()] or list(design.terms)
    what = "the event never happens, or always does" if fit.of_chances else "every count is zero"
    text = (
        f"For some values of {words.quoted_listing(map(term_label, terms))}, {what}. The estimates concerned would "
        "grow without end, so they are left empty. Tests of terms still hold."
    )
    return warning(
        "separation", "Separation", text, effect_plot_key(terms[-1][0]), removal(fit, terms[-1]), MERGE_OR_REMOVE
    )


def _large_spread(fit: GlmmFit) -> list[Notice]:
    place = int(fit.group_variances.argmax())
    each, sd = fit.random[place], float(np.sqrt(fit.group_variances[place]))
    name, averaging = each.term.label, (ChangeOptions("Add the population average", {"population_average": True}),)
    if sd > _ALL_OR_NONE:
        text = (
            f"The outcome hardly changes within one {name}: their SD is {words.number(sd, 2)} on the {fit.scale.line} "
            "scale. The data can barely support this model, and its ratios are unstable. Averages over all are safer."
        )
        return [warning("all_or_none", "Groups are all or none", text, evidence(each.term), averaging)]
    is_small = fit.of_chances and fit.plain.model.seen.totals.sum() < _FEW_TRIALS * each.grouping.size
    if fit.options.quadrature != 1 or sd < _STRAYING or not is_small:
        return []
    text = f"With few outcomes for each {name}, and groups that differ this much, Laplace's approximation is biased."
    if len(fit.arranged.layout.zt) == 1:
        remedies = (ChangeOptions("Use quadrature", {"quadrature": None}),)
    else:
        text += " With one grouping and no slopes, the likelihood is worked out in full."
        remedies = (ChangeOptions("Keep only its levels", {"random": [{"group": list(each.term.group)}]}),)
    return [warning("laplace", "A rough approximation", text, evidence(each.term), remedies)]


def _spread(fit: GlmmFit, task: Task) -> list[Notice]:
    """By the likelihood ratio against a model that allows for more."""
    if not (changes := wider(fit)):
        return []
    design = some_rows(fit, 0.05)
    try:
        some = fit if design is fit.design else refitted(fit, design, task)
        p = spread_test(some, task).p_at_boundary if some else np.nan
    except (UserError, np.linalg.LinAlgError):
        p = np.nan
    if np.isnan(p):
        return [not_checked("overdispersed", "A model with more spread could not be fitted.", "residuals")]
    best = fit.maximum.best
    ratio = fit.rows.chi_square / max(len(best.eta) - len(best.model.xt) - float(best.weights @ best.variances), 1)
    size = 1 if len(best.eta) < 1000 else max((ratio - 1) / (_LEAST_SPREAD - 1), 0) ** 2
    if (level := standing(p, _FALSE_SPREAD, size, 0.1)) == "passed":
        return [
            passed("overdispersed", "Beyond the groups, the rows spread no more than the family allows.", "residuals")
        ]
    text = (
        f"Even within groups, {words.quoted(fit.options.outcome or '')} spreads more than the {fit.plain.family.name} "
        f"family allows ({words.p_statement(p)}), so intervals are too narrow and p-values too small."
    )
    remedy = ChangeOptions("Allow for extra spread", dict(changes)) if fit.of_chances else _USE_NEGATIVE_BINOMIAL
    return [fault(level, "overdispersed", "Overdispersion", text, "residuals", (remedy,))]


def count_chances(fit: GlmmFit, most: int) -> Floats:
    """How many rows are expected to have each count from 0 to `most`, given what is known of their groups."""
    best, seen = fit.maximum.best, fit.maximum.best.model.rows
    variances, (nodes, masses) = best.variances, special.roots_hermitenorm(3)
    # From the mode of each row's η to its mean, to first order.
    centre = best.eta - np.minimum(variances * variances * best.weights / seen.weights, variances) / 2
    found = np.zeros(most + 1)
    for node, mass in zip(nodes, masses / masses.sum(), strict=True):
        mean, alpha = np.exp(centre + node * np.sqrt(variances)), best.alpha
        chance = np.exp(-np.log1p(alpha * mean) / alpha if alpha else -mean)
        for count in range(most + 1):
            found[count] += mass * seen.weights @ chance
            chance *= mean * (1 + alpha * count) / ((1 + alpha * mean) * (count + 1))
    return found


def _zeros(fit: GlmmFit) -> list[Notice]:
    if fit.of_chances:
        return []
    seen = fit.plain.model.seen
    total, zeros, expected = seen.totals.sum(), seen.totals @ (seen.y == 0), float(count_chances(fit, 0)[0])
    p = float(special.betainc(zeros, total - zeros + 1, expected / total)) if zeros else 1
    text = f"There are {words.whole(round(zeros))} zeros, and the model expects about {words.whole(round(expected))}."
    if (level := standing(p, _FALSE_ZEROS, max(zeros - expected, 0) / total / _LEAST_ZEROS, 0.15)) == "passed":
        return [Notice(code="excess_zeros", level="passed", title="No excess zeros", text=text, plot=ZEROS)]
    text += " Some rows may have had no chance of an event. If so, explain whether there was any, as a yes or no."
    return [fault(level, "excess_zeros", "Excess zeros", text, ZEROS, (_USE_NEGATIVE_BINOMIAL,) * (not fit.shape))]
