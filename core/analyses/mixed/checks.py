"""Whether a fitted mixed model can be trusted."""

from functools import partial

import numpy as np

from core import words
from core.analyses.mixed.options import MixedOptions
from core.analyses.mixed.structure import changing, dropping_slope, evidence, removing
from core.arrays import Floats
from core.data.study import Role
from core.inference.checks.added_terms import AddedTerms, curve_terms
from core.inference.checks.any_model import form_checks, on_cases
from core.inference.checks.grouping import Clusters, WayOut, grouping_check
from core.inference.checks.logarithm import log_column_remedies
from core.inference.checks.pulling import pulling_check
from core.inference.checks.residuals import bell_shape_check, outliers_in, outlying
from core.inference.checks.serial import serial_check
from core.inference.checks.spread import spread_check
from core.inference.checks.verdict import worst
from core.models.grouped import GroupedFit
from core.models.mixed import MixedFit
from core.options.grouping_fields import RandomTerms
from core.results.notice import ChangeOptions, Notice, Remedy, warning
from core.task import Task

# lme4's limit for a group SD, as a share of the residual SD, that counts as none.
_SINGULAR = 1e-4
_MANY_ROWS, _FALSE_GROUPING = 100, 0.004


def mixed_checks(fit: MixedFit, options: MixedOptions, seed: int, task: Task) -> list[Notice]:
    search = _of_pattern(fit, options) if options.has_pattern else search_checks(fit, options.random)
    return [*search, *on_cases(fit, partial(_of_rows, options, seed, task), task)]


def _of_pattern(fit: MixedFit, options: MixedOptions) -> list[Notice]:
    """Correlated errors may rightly leave the groups no spread of their own, so that is no fault."""
    if fit.converged:
        return [_convergence(fit, options.random)]
    text = "The search stopped before it reached the best fit, so these numbers may be off. Try a simpler pattern."
    simpler = {"errors": "ar1" if options.errors == "unstructured" else "independent", "spread_by": None}
    return [
        warning("not_converged", "The fit did not settle", text, "residuals", (ChangeOptions("Simplify", simpler),))
    ]


def search_checks(fit: GroupedFit, terms: RandomTerms) -> list[Notice]:
    singular = [_singular(fit, place, terms) for place in range(len(fit.random)) if is_singular(fit, place)]
    return [_convergence(fit, terms), *singular]


def independence_checks(fit: GroupedFit, options: MixedOptions, residuals: Floats, found: list[Notice]) -> list[Notice]:
    # Along a missed curve in time, neighbours are bound to miss alike.
    is_moot = curve_terms(found) or options.in_force().errors != "independent"
    serial = None if is_moot else serial_check(fit, residuals, partial(_for_serial, fit, options))
    return list(filter(None, [_grouping(fit, options, residuals), serial]))


def _of_rows(options: MixedOptions, seed: int, task: Task, fit: MixedFit) -> list[Notice]:
    residuals, df, use_log = fit.scaled_residuals, fit.fixed.ordinary.df, log_column_remedies(fit)
    # The groups' effects take up part of every residual.
    residuals = residuals / residuals.std()
    # Each against the spread of the others, or a far row would hide itself.
    count = len(residuals)
    studentized = residuals * np.sqrt((count - 2) / np.maximum(count - 1 - residuals**2, 1e-9))
    far = outlying(studentized, df)
    ordinary = np.delete(np.arange(len(residuals)), far if len(far) <= 3 else [])
    columns = fit.fixed.columns[:, :-1]
    leverage = np.einsum("ij,ij->i", columns, columns)
    leverage *= columns.shape[1] / leverage.sum()
    pulls = np.abs(residuals) * np.sqrt(leverage) / np.maximum(1 - leverage, 0.01)
    strays = [outliers_in(fit.design, studentized, df), pulling_check(fit, pulls, "residuals", (), task, leverage)]
    found = form_checks(AddedTerms(fit, task), strays)
    more = [
        spread_check(fit, residuals, fit.fitted_values, ordinary, (), use_log, seed, lenience=0.5),
        bell_shape_check(residuals[ordinary], fit.outcome.name, df >= _MANY_ROWS, seed, "qq", for_skew=use_log),
    ]
    return [*found, *filter(None, more), *independence_checks(fit, options, residuals, found)]


def is_singular(fit: GroupedFit, place: int) -> bool:
    return bool(np.abs(np.diag(fit.relative_factors[place])).min() < _SINGULAR)


def _simpler(fit: GroupedFit, place: int, terms: RandomTerms) -> list[ChangeOptions]:
    """Without the slope that differs least between groups, or with no slopes, without the grouping."""
    each = fit.random[place]
    if each.grouping.width == 1:
        return [removing(terms, each.term)]
    sizes = np.linalg.norm(fit.relative_factors[place], axis=1)
    least = min(each.design.terms, key=lambda slope: sizes[each.design.term_columns[slope]].max())
    remedies = [dropping_slope(terms, each.term, least[0])]
    if each.term.correlated and each.grouping.width > 1:
        remedies.append(changing("No correlation", terms, each.term, each.term.changed(correlated=False)))
    return remedies


def _singular(fit: GroupedFit, place: int, terms: RandomTerms) -> Notice:
    term = fit.random[place].term
    text = (
        f"The groups by {words.quoted(term.label)} differ no more than chance would make them, so their spread is "
        "estimated as zero. They may still differ. The estimates are the same without this grouping, which "
        "belongs in the model if it is part of how the study was done."
    )
    if term.slopes:
        text = (
            f"The data cannot tell apart all the ways in which groups by {words.quoted(term.label)} may differ: a "
            "spread came out as zero, or levels and slopes as perfectly tied. A simpler model may do as well."
        )
    remedies = tuple(_simpler(fit, place, terms))
    return warning("singular_fit", "Singular fit", text, evidence(term), remedies)


def _convergence(fit: GroupedFit, terms: RandomTerms) -> Notice:
    if fit.settled or not fit.random:
        text = "No small change to the spreads between groups fits the data better."
        return Notice(code="not_converged", level="passed", title="Best fit found", text=text)
    text = "The search stopped before it reached the best fit, so these numbers may be off."
    widest = int(np.argmax([each.grouping.width for each in fit.random]))
    remedies = tuple(_simpler(fit, widest, terms))
    return warning(
        "not_converged",
        "The fit did not settle",
        text,
        evidence(fit.random[widest].term),
        remedies,
        "Try a simpler model.",
    )


def _grouping(fit: GroupedFit, options: MixedOptions, residuals: Floats) -> Notice | None:
    """One that crosses the model's shows in the residuals, and one that holds whole groups in the groups' effects."""

    def way_out(found: Clusters) -> WayOut:
        random = [*options.to_recipe().get("random", []), {"group": [found.column.name]}]
        return "", (ChangeOptions("Add the grouping", {"random": random}),)

    design, parts = fit.design, [(fit.design, residuals, "what is unexplained")]
    for each, effects in zip(fit.random[:1], fit.effects, strict=False):
        one_row = np.empty(each.count, int)
        one_row[each.groups.codes] = design.rows
        parts.append((design.on_rows(one_row), effects[0], f"the variation between groups by {each.term.label}"))
    found = [
        grouping_check(own, left, options.columns_used(), _FALSE_GROUPING, way_out, whole=whole)
        for own, left, whole in parts
    ]
    return worst(*(each for each in found if each and each.is_raised)) or found[0]


def _for_serial(fit: GroupedFit, options: MixedOptions, role: Role) -> tuple[Remedy, ...]:
    can = (
        fit.outcome_kind == "number" and role.column and not (fit.weight_columns or fit.design.frequencies is not None)
    )
    ar1 = ChangeOptions("Let near visits be alike", {"errors": "ar1", "visit": role.column})
    return _own_slopes(fit, options.random, role) or (ar1,) * bool(can and fit.random)


def _own_slopes(fit: GroupedFit, terms: RandomTerms, role: Role) -> tuple[Remedy, ...]:
    """With a slope in time for each group, rows that are close in time may be more alike."""
    own = (each.term for each in fit.random if each.term.group == (role.of,) and role.column not in each.term.slopes)
    label = f"Give each {role.of} a slope"
    found = (changing(label, terms, term, term.changed(slopes=(*term.slopes, role.column))) for term in own)
    return tuple(found) if role.column and fit.design.data[role.column].is_measured else ()
