"""Likelihood-ratio tests of each term, and against a smaller model."""

from dataclasses import replace

import msgspec
import numpy as np

from core.analyses.glm.options import AnyGlm
from core.inference.regression.sampled import WaldTests
from core.inference.regression.tables import AIC_WITHOUT, likelihood_ratio_columns, smaller_model_table, term_test_table
from core.options.terms import distinct
from core.results.table import Heading, Table
from core.task import Task

SHAPE_HELD = "Tests of terms, and the test against no terms, hold the shape θ fixed at the full model's estimate."


def with_shape_note(fit: AnyGlm, table: Table) -> Table:
    """For the table of those tests, and the tables under which a report quotes them."""
    design = fit.design
    is_held = fit.options.family == "negative_binomial" and design.terms and not (design.sample or design.serial)
    if not is_held or table.key not in ("anova", "fit", "means", "coefficients"):
        return table
    return msgspec.structs.replace(table, note=f"{table.note} {SHAPE_HELD}".strip())


def term_table(fit: AnyGlm, task: Task) -> Table:
    design, kind = fit.design, fit.options.ss
    if design.sample or design.serial:
        return WaldTests(fit, fit.problem.basis).of_terms(kind, task)
    beyond = [design.tested_without(term, kind) for term in design.terms]
    gains, df = fit.likelihood_ratios(
        [([term], others) for term, others in zip(design.terms, beyond, strict=True)], task
    )
    columns = likelihood_ratio_columns(gains, df, fit.dispersion)
    note = (
        f"Likelihood-ratio tests{' (analysis of deviance)' * (kind == 1)}, each term after "
        f"{'those above it' if kind == 1 else 'all that do not contain it'}."
    )
    if fit.options.firth:
        note += " The likelihood has Firth's penalty."
    elif kind == 1:
        columns += [
            (
                Heading("deviance", "Deviance", "How much misfit the term takes away.", "loose"),
                np.maximum(gains, 0),
            ),
            (
                Heading(
                    "residual_deviance", "Deviance left", "The misfit after this term and those above it.", "loose"
                ),
                np.maximum(fit.null_deviance - np.cumsum(gains), 0),
            ),
        ]
    elif fit.dispersion == 1 and fit.options.family != "negative_binomial":
        columns.append(
            (AIC_WITHOUT, np.where([bool(others) for others in beyond], np.nan, fit.likelihood.aic + gains - 2 * df))
        )
    return term_test_table(design, columns, note)


def comparison_table(fit: AnyGlm, task: Task) -> Table:
    smaller = fit.options.compare_with or ()
    if fit.design.sample or fit.design.serial:
        return WaldTests(fit, fit.problem.basis).against(smaller, task)
    dropped, change = fit.design.lacking(smaller), np.nan
    if fit.options.firth:
        # Penalised likelihoods compare only under one penalty, the larger model's.
        gains, df = fit.likelihood_ratios([(dropped, [])], task) if dropped else (np.zeros(1), np.zeros(1))
    else:
        small = fit.refit(replace(fit.design, terms=distinct(smaller)), task)
        gain, change = small.deviance - fit.deviance, small.likelihood.aic - fit.likelihood.aic
        if fit.options.family == "negative_binomial":
            gain = 2 * (fit.log_likelihood - small.log_likelihood)
        gains, df = np.array([gain]), np.array([fit.parameters - small.parameters])
    return smaller_model_table(
        fit.design, dropped, [("test", "Likelihood ratio")], likelihood_ratio_columns(gains, df, fit.dispersion), change
    )
