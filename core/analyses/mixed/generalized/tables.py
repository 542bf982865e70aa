"""The tables of a generalized mixed model."""

from dataclasses import replace
from functools import cache

import msgspec
import numpy as np

from core.analyses.mixed.likelihood_tests import RatioTest, ratio_columns
from core.analyses.mixed.predictions import known_groups
from core.analyses.mixed.tables import RowVariance, group_name, variance_table
from core.inference.effects.ratios import ratio_table
from core.inference.regression.cases import Cases
from core.inference.regression.tables import (
    AIC,
    BIC,
    LOG_LIKELIHOOD,
    Columns,
    fit_measures,
    interval_columns,
    rows_used,
    smaller_model_table,
    term_test_table,
)
from core.models.base import Likelihood
from core.models.generalized_mixed import GlmmFit
from core.options.model_fields import Case
from core.options.terms import Terms, distinct
from core.results.table import Heading, Table
from core.stats.estimates import Estimates
from core.task import Task

_ERROR_DF = Heading(
    "df_denominator", "Error df", "The independent units that it rests on, less the estimates made from them.", "count"
)
_BY_GROUPS = " What is compared between groups has degrees of freedom that count the groups (between-within)."


def quantity(fit: GlmmFit) -> str:
    return "chance" if fit.of_chances else "rate" if fit.exposure else "average count"


def how_fitted(fit: GlmmFit) -> str:
    nodes = fit.options.quadrature or 1
    return f"adaptive Gauss-Hermite quadrature with {nodes} points" if nodes > 1 else "Laplace's approximation"


def _finite(df: object) -> object:
    return np.where(np.isinf(df), np.nan, df)  # type: ignore[call-overload]


def coefficients(fit: GlmmFit, confidence: float) -> Table:
    note = f"{fit.scale.ratio}s are for one and the same {fit.typical_unit}, or two that are alike (conditional)."
    table = ratio_table(fit, confidence, note + _BY_GROUPS * fit.options.small_sample)
    if not fit.options.small_sample:
        return table
    df = Table.of("", "", "", fit.design.names, [(_ERROR_DF, _finite(fit.coefficients.each.known_df))])
    return msgspec.structs.replace(table, headings=table.headings + df.headings, columns=table.columns + df.columns)


def latent_variance(fit: GlmmFit) -> float:
    """The family's own scatter on the link's scale, after Nakagawa, Johnson and Schielzeth (2017)."""
    if fit.of_chances:
        return np.pi**2 / 3
    seen = fit.plain.model.seen
    return float(np.log1p(1 / np.average(seen.y, weights=seen.totals) + 1 / (fit.shape or np.inf)))


def icc(fit: GlmmFit) -> float:
    return float((groups := fit.group_variances.sum()) / (groups + fit.row_variance + latent_variance(fit)))


def variances(fit: GlmmFit) -> Table:
    own, scatter = fit.row_variance, latent_variance(fit)
    rows = [RowVariance("Rows", "Rows (extra spread)", own, own)] * fit.options.row_effects
    rows.append(RowVariance("Residual", "Rows (chance, set by the family)", scatter, scatter))
    return variance_table(fit, rows, f"These are on the {fit.scale.line} scale.")


def fit_table(fit: GlmmFit) -> Table:
    likelihood, about = fit.likelihood, f"On the {fit.scale.line} scale, the share of "
    terms = replace(fit.outcome, values=fit.overall_linear).sd ** 2 if fit.predictors else 0
    groups = fit.group_variances.sum()
    total = terms + groups + fit.row_variance + latent_variance(fit) if fit.coefficients.separation is None else np.nan
    columns: Columns = [
        rows_used(fit.design),
        (Heading("icc", "ICC", f"{about}what the terms leave that lies between groups.", "ratio"), icc(fit)),
        (
            Heading("r2_marginal", "Marginal R²", f"{about}the variation that goes with the terms.", "ratio"),
            terms / total,
        ),
        (Heading("r2_conditional", "Conditional R²", f"{about}terms and groups.", "ratio"), (terms + groups) / total),
        (LOG_LIKELIHOOD, likelihood.log),
        (AIC, likelihood.aic),
        (BIC, likelihood.aic + (np.log(fit.design.cases) - 2) * likelihood.parameters),
    ]
    about = "The smaller it is, the more the counts spread beyond a Poisson's."
    columns += [(Heading("theta", "Shape (θ)", about, "loose"), fit.shape)] * bool(fit.shape)
    return fit_measures(columns, f"Fitted by maximum likelihood, with {how_fitted(fit)}.")


def test_tables(fit: GlmmFit, kind: int, compare_with: Terms | None, task: Task) -> list[Table]:
    design, pairs = fit.design, fit.design.nested_pairs(min(kind, 2))
    parts = (task.share(min(done, len(pairs)), len(pairs) + 1) for done in range(2 * len(pairs) + 1))

    @cache
    def likelihood(terms: Terms) -> Likelihood:
        if terms == design.terms:
            return fit.likelihood
        if not (terms or design.intercept):
            return Likelihood(np.nan, 0, None)
        return fit.lesser(replace(design, terms=terms), fit.random, next(parts))

    def columns(tested: list[tuple[Terms, Terms, Terms]]) -> Columns:
        tests = [RatioTest.of(likelihood(smaller), likelihood(larger)) for _, smaller, larger in tested]
        each = zip(tests, tested, strict=True)
        found = [fit.coefficients.ratio_p(t.statistic, t.df, design.columns_of(own[0])) for t, own in each]
        statistic, df, p, aic, _ = ratio_columns(fit, tests, [p for p, _ in found])
        error_df = [(_ERROR_DF, _finite([left for _, left in found]))] * fit.options.small_sample
        return [statistic, df, *error_df, p, aic]

    tables = []
    if compare_with is not None:
        dropped = design.lacking(compare_with)
        *own, (_, change) = columns([(tuple(dropped), distinct(compare_with), design.terms)])
        tables.append(smaller_model_table(design, dropped, [("test", "Likelihood ratio")], own, change))
    if pairs:
        after = "those above it" if kind == 1 else "all that do not contain it"
        note = f"Likelihood-ratio tests, each term after {after}."
        note += " Where there is an error df, p allows for there being only so many units." * fit.options.small_sample
        tables.append(term_test_table(design, columns([((term,), *rest) for term, *rest in pairs])[:-1], note))  # type: ignore[misc]
    return tables


def prediction_table(fit: GlmmFit, typed: tuple[Case, ...], confidence: float) -> Table:
    slopes, count = tuple(slope for each in fit.random for slope in each.design.terms), len(typed)
    cases = Cases.of(replace(fit.design, terms=fit.design.terms + slopes), typed)
    rows, own, labels = fit.design.model_matrix(cases.frame, count).T, np.full(count, np.nan), []
    typical, lines = fit.estimate(rows), [each.zt(cases.frame, count) for each in fit.random]
    for i, case in enumerate(typed):
        groups = known_groups(fit, case).items()
        if groups:
            own[i] = typical.value[i] + sum(lines[p][:, i] @ fit.effects[p][:, group] for p, group in groups)
        names = (group_name(fit.random[p].term.group, fit.random[p].groups.levels[group]) for p, group in groups)
        labels.append(", ".join(filter(None, [cases.labels[i], *names])))
    columns = typical_and_averaged(fit, typical, fit.averaged(rows, cases.frame), confidence)
    named = Heading("own", "In the named group", "With what the model learnt of that group.", "number")
    columns += [(named, fit.response(own))] * bool(np.isfinite(own).any())
    return replace(cases, labels=labels).table(columns, two_meanings(fit))


def typical_and_averaged(fit: GlmmFit, typical: Estimates, averaged: Estimates, confidence: float) -> Columns:
    columns: Columns = []
    for key, ends, label, about, found in (
        ("estimate", "ci", f"Typical {fit.typical_unit}", "in a group whose own effect is zero", typical),
        ("averaged", "averaged_ci", "Averaged over all", "over all such groups (marginal)", averaged),
    ):
        middle, low, high = fit.on_own_scale(found, confidence)
        columns += [(Heading(key, label, f"The {quantity(fit)} {about}.", "number"), middle)]
        columns += interval_columns(low, high, confidence, ends, style="number")
    return columns


def two_meanings(fit: GlmmFit) -> str:
    return (
        f"The {quantity(fit)} for a typical {fit.typical_unit} is that of one in the middle. The averaged one is what "
        "the whole population would show."
    ) + f" Both are {fit.scale.per}." * bool(fit.exposure)
