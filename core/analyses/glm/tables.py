"""The tables of a generalized linear model, other than its tests of terms."""

from dataclasses import replace

import msgspec
import numpy as np
from scipy import special

from core import words
from core.analyses.glm.options import AnyGlm, Glm
from core.data.column import Kind
from core.errors import UserError
from core.inference.effects.ratios import ratio_table
from core.inference.regression.cases import Cases
from core.inference.regression.sampled import WaldTests
from core.inference.regression.tables import (
    AIC,
    BIC,
    LOG_LIKELIHOOD,
    RESIDUAL_DF,
    STANDARD_ERROR,
    Columns,
    against_no_terms,
    fit_measures,
    interval_columns,
    likelihood_ratio_columns,
    rows_used,
)
from core.options.model_fields import Case
from core.results.table import Heading, Table
from core.stats.estimates import Estimates
from core.task import Task

_MOST_DOSE_GROUPS = 8
CHANCE = Heading("estimate", "Chance", "The predicted chance, from 0 to 1.", "estimate")
PEARSON = Heading(
    "pearson", "Pearson residual", "The observed less the fitted value, in units of its expected spread.", "statistic"
)


def coefficients(fit: Glm) -> Table:
    scale = fit.scale
    on = f" Estimates are on the {scale.line} scale." * bool(scale.line)
    return ratio_table(fit, fit.options.confidence, f"The model is of the {scale.average} {scale.noun}.{on}")


def fit_table(fit: AnyGlm, more: Columns, task: Task) -> Table:
    if fit.design.sample or fit.design.serial:
        return WaldTests(fit, fit.problem.basis).fit_table(more, task)
    df = len(fit.null) - fit.problem.likelihood.equations * fit.design.intercept
    # With Firth's penalty the two deviances are not those of a likelihood ratio.
    gain = np.nan if fit.options.firth else fit.null_deviance - fit.deviance
    (_, statistic), _, (_, p) = likelihood_ratio_columns(np.array([gain]), np.array([df]), fit.dispersion)
    columns: Columns = [
        rows_used(fit.design),
        (
            Heading("null_deviance", "Null deviance", "The misfit of a model with no terms.", "statistic"),
            fit.null_deviance,
        ),
        (Heading("deviance", "Residual deviance", "The misfit that the model leaves.", "statistic"), fit.deviance),
        (
            Heading(
                "explained", "Deviance explained", "The share of the null deviance that the terms take away.", "ratio"
            ),
            fit.explained,
        ),
        *against_no_terms(statistic, df, p),
        *more,
        (LOG_LIKELIHOOD, fit.log_likelihood),
        (AIC, fit.likelihood.aic),
        (BIC, fit.likelihood.aic + (np.log(fit.cases) - 2) * fit.parameters),
    ]
    return fit_measures(columns)


def goodness_columns(fit: Glm) -> Columns:
    chi_square = fit.rows.chi_square if fit.converged else np.nan
    columns: Columns = [
        (RESIDUAL_DF, fit.df),
        (Heading("pearson", "Pearson's χ²", "The sum of the squared Pearson residuals.", "statistic"), chi_square),
    ]
    if tests_goodness(fit):
        about = "How often a sound model would miss by this much. Small means a poor fit."
        columns += [
            (Heading("pearson_p", "p, Pearson's goodness of fit", about, "p"), special.chdtrc(fit.df, chi_square)),
            (Heading("deviance_p", "p, deviance goodness of fit", about, "p"), special.chdtrc(fit.df, fit.deviance)),
        ]
    about = "How many times the family's basic variance the rows show. Some families fix it at 1."
    columns.append((Heading("dispersion", "Dispersion", about, "loose"), fit.dispersion if fit.converged else np.nan))
    if fit.shape is not None:
        about = "The smaller it is, the more the counts spread beyond a Poisson's."
        columns.append((Heading("theta", "Shape (θ)", about, "loose"), fit.shape if fit.converged else np.nan))
    return columns


def tests_goodness(fit: Glm) -> bool:
    """The χ² distribution holds only where most rows expect several events."""
    if fit.family.key not in ("binomial", "poisson") or not fit.df or not fit.converged or fit.single_trials:
        return False
    if fit.design.sample or fit.design.serial:
        return False
    mean = fit.rows.mean
    expected = np.minimum(mean, 1 - mean) * fit.model.seen.weights if fit.of_chances else mean
    return bool(np.average(expected >= 3, weights=fit.design.frequencies) >= 0.5)


def prediction_table(fit: Glm) -> Table:
    options, scale = fit.options, fit.scale
    cases = Cases.of(fit.design, options.predict)
    middle, low, high = fit.on_own_scale(fit.linear_predictor(cases.frame, len(cases.labels)), options.confidence)
    note = f"The interval is for the {scale.average} {scale.noun} among many such rows."
    if options.exposure and any(options.exposure in case for case in options.predict):
        sizes = np.array([_exposure(case, options.exposure) for case in options.predict])
        middle, low, high = middle * sizes, low * sizes, high * sizes
        noun = fit.design.data[options.exposure].noun
        note = f"The interval is for the average {options.outcome} among many such rows."
        if options.exposure not in fit.design.variables:
            given = (f"{noun} {size:.10g}" for size in sizes)
            cases = replace(
                cases, labels=[", ".join(filter(None, two)) for two in zip(cases.labels, given, strict=True)]
            )
    heading = (
        CHANCE if fit.of_chances else Heading("estimate", "Predicted", "The expected value of the outcome.", "estimate")
    )
    return cases.table([(heading, middle), *interval_columns(low, high, options.confidence)], note)


def _exposure(case: Case, name: str) -> float:
    size = case.get(name, 1)
    if isinstance(size, str) or not 0 < size < 1e100:
        raise UserError(
            f"A prediction gives {words.quoted(name)} the value {words.quoted(str(size))}. "
            "Change it to a number above zero."
        )
    return size


def dose_tables(fit: Glm) -> list[Table]:
    """As `MASS::dose.p`, for each number that enters straight or as a log, and in each level of a lone category."""
    design, options = fit.design, fit.options
    numbers = [v for v in fit.predictors if v.column.kind is Kind.NUMBER and not design.is_curved(v.name)]
    if not numbers:
        return []
    groups = [variable for variable in fit.predictors if variable.is_category]
    settings: list[dict[str, float]] = [{}]
    if len(groups) == 1 and len(groups[0].codes) <= _MOST_DOSE_GROUPS:
        settings = [{groups[0].name: code} for code in groups[0].codes]
    target, rows, found, outside = fit.model.link.linear(np.array(options.dose_for)), [], [], []
    for variable, at in ((variable, at) for variable in numbers for at in settings):
        step = variable.typical * (np.e - 1) if variable.basis else variable.spread
        here, further = design.model_matrix(
            design.typical_frame(2, {**at, variable.name: variable.typical + np.array([0, step])}), 2
        ).T
        per_unit = (further - here) / (1 if variable.basis else step)
        height, slope = fit.estimate(np.array([here, per_unit])).value
        move = (target - height) / (slope or np.nan)
        se = fit.estimate((here + move * per_unit)[None]).se / abs(slope or np.nan)
        moves = np.concatenate(
            [[move], *Estimates(np.array([move]), se, fit.coefficients.df).interval(options.confidence)]
        )
        with np.errstate(over="ignore"):
            dose, low, high = variable.typical * np.exp(moves) if variable.basis else variable.typical + moves
        levels = [design.variables[name].column.spoken(code) for name, code in at.items()]
        rows.append(("|".join([variable.name, *levels]), ", ".join([variable.column.title, *levels])))
        found.append((dose, low, high, se[0] * (dose if variable.basis else 1)))
        if dose < variable.extent[0] or dose > variable.extent[1]:
            outside.append(variable.name)
    values, lows, highs, errors = np.array(found).T
    columns: Columns = [
        (Heading("estimate", "Value", "The value at which the event has the chosen chance.", "loose"), values),
        *interval_columns(lows, highs, options.confidence, style="loose"),
        (msgspec.structs.replace(STANDARD_ERROR, style="loose"), errors),
    ]
    note = "Other columns are held at typical values. The interval holds only where the column's effect is clear."
    if outside:
        note += f" Take care: for {words.quoted_listing(dict.fromkeys(outside))} the value lies outside the data."
    return [
        Table.of(
            "doses", f"Value for a {words.percent(options.dose_for, 6)} chance", "Column", rows, columns, note=note
        )
    ]
