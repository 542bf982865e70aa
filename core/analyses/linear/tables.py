"""The tables of a linear model, other than its tests of terms."""

import numpy as np
from scipy import special

from core import words
from core.analyses.linear.options import LinearOptions
from core.analyses.linear.term_tests import aic
from core.inference.regression.cases import Cases, predicted_columns
from core.inference.regression.sampled import WaldTests
from core.inference.regression.tables import (
    AIC,
    BIC,
    DEGREES,
    LOG_LIKELIHOOD,
    P_VALUE,
    RESIDUAL_DF,
    Columns,
    coefficient_table,
    fit_measures,
    interval_columns,
    rows_used,
)
from core.models.linear import LinearFit
from core.models.scale import Scale
from core.options.terms import term_rows
from core.results.table import Heading, Table
from core.stats.estimates import Estimates
from core.stats.linear.blocks import repeated
from core.stats.linear.influence import Influence
from core.task import Task

STUDENTIZED = Heading(
    "studentized",
    "Studentized residual",
    "The residual in standard errors, judged by a fit without this row. Beyond ±3 is unusual.",
    "statistic",
)
LEAVE_ONE_OUT = Heading("leave_one_out", "Leave-one-out residual", "How far a fit without this row misses it.")


def standardised(fit: LinearFit) -> Estimates | None:
    """The coefficients, had the outcome and each column been standardised before any were multiplied together."""
    design, own, solution = fit.design, fit.coefficients, fit.solution
    if not design.intercept:
        return None
    if all(len(term) == 1 for term in design.terms):
        found, scale = own.each, solution.spreads[:-1] / solution.spreads[-1]
    else:
        weights = repeated(fit.weights.values, design.multiplicities) if fit.weights else design.multiplicities
        found = own.combine(design.standardising(weights), ~own.kept)
        sd = solution.spreads[-1] / solution.triangle.norms[0] * np.sqrt(design.cases / (design.cases - 1))
        scale = np.where(own.kept, 1 / sd, np.nan)
    scale[0] = np.nan
    return Estimates(found.value * scale, found.se * scale, found.df)


def coefficients(fit: LinearFit, options: LinearOptions) -> Table:
    about = "The change in the outcome, in standard deviations, for one standard deviation more of this term."
    found, is_crossed = standardised(fit), any(len(term) > 1 for term in fit.design.terms)
    note = "For the standardised coefficients, columns were centred before they were multiplied." * is_crossed
    heading = Heading("standardized", "Standardised", f"{about} {note}".strip(), "ratio")
    extra = [(heading, found.value)] if found else []
    return coefficient_table(fit, options.confidence, options.adjust_coefficients, extra, note * bool(found))


def fit_table(fit: LinearFit, confidence: float, task: Task) -> Table:
    solution, n, first = fit.solution, fit.design.cases, int(fit.design.intercept)
    r2 = Heading("r2", "R²", "The share of the outcome's variation that the model accounts for.", "ratio"), fit.r2
    if fit.design.sample:
        return WaldTests(fit, solution).fit_table([r2], task)
    overall = fit.test(np.arange(first, fit.design.width), np.empty(0, int), task, fit.robust)
    low, high = np.sqrt(solution.rss / special.chdtri(solution.df, np.array([1 - confidence, 1 + confidence]) / 2))
    level, about_interval = words.percent(confidence, 6), "The range of values of σ that the data are consistent with."
    columns: Columns = [
        rows_used(fit.design),
        r2,
        (
            Heading("adj_r2", "Adjusted R²", "R², less what this many terms would account for by chance.", "ratio"),
            1 - (1 - fit.r2) * (n - first) / solution.df,
        ),
        (
            Heading("sigma", "Residual SD", "How far a row typically is from its fitted value.", "loose"),
            solution.sigma,
        ),
        (Heading("sigma_ci_low", f"σ, {level} CI from", about_interval, "loose"), low),
        (Heading("sigma_ci_high", f"σ, {level} CI to", about_interval, "loose"), high),
        (Heading("f", "F", "How much all the terms explain, as a multiple of chance.", "statistic"), overall.statistic),
        (Heading("df_model", "Model df", "How many coefficients the F test covers.", "count"), overall.df),
        (RESIDUAL_DF, solution.df),
        (P_VALUE, overall.p),
        (LOG_LIKELIHOOD, fit.log_likelihood(solution.rss)),
        (AIC, aic(fit, solution.rss, solution.rank)),
        (BIC, aic(fit, solution.rss, solution.rank, np.log(n))),
    ]
    note = "" if first else "Without an intercept, R² is measured from zero and cannot be compared with the usual one."
    return fit_measures(columns, note)


def residual_columns(influence: Influence) -> Columns:
    return [
        (Heading("residual", "Residual", "The observed value less the fitted one."), influence.residuals),
        (STUDENTIZED, influence.studentized),
        (LEAVE_ONE_OUT, influence.leave_one_out),
    ]


def collinearity_tables(fit: LinearFit) -> list[Table]:
    design = fit.design
    if len(design.terms) < 2 or not design.intercept or not fit.coefficients.kept.all():
        return []
    groups = list(design.term_columns.values())
    gvif, df = fit.solution.gvif(groups), np.array([len(group) for group in groups])
    columns: Columns = [
        (
            Heading("vif", "VIF", "How many times overlap with other terms inflates this one's variance.", "statistic"),
            gvif,
        ),
        (DEGREES, df),
        (
            Heading("widening", "Widens intervals by", "The same, on the scale of one interval's width.", "statistic"),
            gvif ** (0.5 / df),
        ),
    ]
    rows = term_rows(design.terms)
    note = "Powers and interactions are bound to overlap with their parts, which harms nothing."
    note = note if any(len(term) > 1 for term in design.terms) else ""
    return [Table.of("collinearity", "Overlap between terms (VIF)", "Term", rows, columns, note=note)]


def prediction_table(fit: LinearFit, options: LinearOptions, scale: Scale) -> Table:
    cases, confidence = Cases.of(fit.design, options.predict), options.confidence
    design_rows = fit.design.model_matrix(cases.frame, len(cases.labels)).T
    if fit.serial or fit.design.sample:
        columns = predicted_columns(found := fit.estimate(design_rows), found.se, confidence)[:3]
        note = f"The interval is for the {scale.average} {scale.noun} of many such rows.{fit.errors_note}"
        return cases.table([(heading, scale.back(values)) for heading, values in columns], note)
    mean = fit.classical.combine(design_rows, fit.left_out_columns)
    columns = predicted_columns(mean, np.hypot(mean.se, fit.solution.sigma), confidence)
    note = (
        f"The confidence interval (CI) is for the {scale.average} {scale.noun} of many such rows. The prediction "
        "interval (PI) is for one new row, so it is wider: it includes the scatter of rows around that average."
    )
    if fit.robust:
        about = "The confidence interval with robust errors."
        columns += interval_columns(*fit.estimate(design_rows).interval(confidence), confidence, "robust_ci", about)
        note += " Both assume even spread; the robust interval does not."
    if fit.weights:
        note += " The new row is taken to have a weight of 1."
    columns = [(heading, scale.back(values)) for heading, values in columns]
    return cases.table(columns, note)
