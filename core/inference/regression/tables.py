"""Tables, and parts of tables, that regressions share."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import special

from core import words
from core.arrays import Floats
from core.design.design import Design
from core.models.base import Model
from core.models.equation import Equation
from core.options.terms import Term, term_label, term_rows
from core.results.table import Heading, Style, Table
from core.stats.adjust import ADJUSTMENTS, adjusted
from core.stats.estimates import Estimates
from core.stats.glm.multinomial_influence import MultinomialInfluence
from core.stats.linear.influence import Influence
from core.stats.sampling import largest

Columns = list[tuple[Heading, Any]]

MOST_CORRELATED = 100
_INFLUENTIAL_ROWS = 10

P_VALUE = Heading(
    "p",
    "p",
    "How often a result at least this far from zero would turn up if the true value were zero and the model right.",
    "p",
)
STANDARD_ERROR = Heading(
    "se", "SE", "Standard error: how much the estimate would vary from sample to sample.", "estimate"
)
F_RATIO = Heading("statistic", "F", "How much it explains, as a multiple of what chance alone would.", "statistic")
DEGREES = Heading("df", "df", "Degrees of freedom: how many separate quantities are involved.", "count")
ROWS_USED = Heading("n", "Rows used", "The rows that the model was fitted to.", "count")
RESIDUAL_DF = Heading("df_residual", "Residual df", "Rows used, less coefficients estimated.", "count")
LOG_LIKELIHOOD = Heading("log_likelihood", "Log-likelihood", "How probable the data are under the model.", "statistic")
AIC = Heading("aic", "AIC", "For comparing models of the same rows: lower is better.", "statistic")
BIC = Heading("bic", "BIC", f"{AIC.help} It favours fewer terms than AIC does.", "statistic")
AIC_WITHOUT = Heading(
    "aic_without",
    "AIC without",
    "The model's AIC with this term dropped. Lower than the model's own suggests that it can go.",
    "statistic",
)
LEVERAGE = Heading("leverage", "Leverage", "How unusual the row's explaining values are, from 0 to 1.", "ratio")
COOKS = Heading("cooks_d", "Cook's distance", "How far the fit moves without this row. Near 1 or more is far.", "ratio")


def rows_used(design: Design) -> tuple[Heading, int]:
    cases = Heading("n", "Cases used", "The cases that the rows stand for.", "count")
    return ROWS_USED if design.frequencies is None else cases, design.cases


def interval_columns(
    low: Floats, high: Floats, confidence: float, key: str = "ci", about: str = "", style: Style = "estimate"
) -> Columns:
    name = f"{'Robust ' * key.startswith('robust')}{{}} {key[-2:].upper()}"
    about = about or "The range of true values that the data are reasonably consistent with."
    return list(zip(Heading.of_interval(key, name, confidence, about, style), (low, high), strict=True))


def estimate_columns(estimates: Estimates, confidence: float, about: str) -> Columns:
    letter = "z" if np.all(np.isinf(estimates.df)) else "t"
    return [
        (Heading("estimate", "Estimate", about, "estimate"), estimates.value),
        *interval_columns(*estimates.interval(confidence), confidence),
        (STANDARD_ERROR, estimates.se),
        (Heading("statistic", letter, "The estimate divided by its standard error.", "statistic"), estimates.statistic),
        (P_VALUE, estimates.p),
    ]


def coefficient_table(fit: Equation, confidence: float, adjust: str, extra: Columns, note: str) -> Table:
    """`adjust` is "none" or a key of ADJUSTMENTS."""
    each = fit.coefficients.each
    columns = estimate_columns(each, confidence, "The change in the outcome for one more of this term, the rest fixed.")
    if adjust != "none":
        tested = np.where(np.arange(len(each.value)) < fit.design.intercept, np.nan, each.p)
        about = "The p-value, allowing for the number of coefficients tested. The intercept is not counted."
        columns.append((Heading("p_adjusted", f"p ({ADJUSTMENTS[adjust]})", about, "p"), adjusted(tested, adjust)))
    notes = " ".join(filter(None, [coding_note(fit), note, fit.errors_note.strip()]))
    return Table.of(
        "coefficients", "Coefficients", "Term", fit.design.names, columns + extra, note=notes, unfolded=True
    )


def coding_note(fit: Equation | Model) -> str:
    splined = any(basis != "log" for basis in fit.design.bases.values())
    splines = " A spline's coefficients mean nothing one by one: see its effect plot." * splined
    return f"{_levels_note(fit)}{splines}".strip()


def _levels_note(fit: Equation | Model) -> str:
    categories = [variable for variable in fit.design.variables.values() if variable.is_category]
    if not fit.design.intercept:
        categories = categories[1:]
    if not categories:
        return ""
    if fit.design.coding != "treatment":
        return (
            f"Each level is compared with the average of all {'rows' if fit.design.coding == 'weighted' else 'levels'}."
        )
    references = [f"{variable.name}: {variable.column.levels[variable.model_codes[0]]}" for variable in categories]
    return f"Levels are compared with {words.listing(references)}."


def fit_measures(columns: Columns, note: str = "") -> Table:
    return Table.of("fit", "Fit", "Measure", [("model", "Value")], columns, note=note, sideways=True)


def term_test_table(design: Design, columns: Columns, note: str, more: Sequence[tuple[str, str]] = ()) -> Table:
    """It is unfolded if there is an interaction, whose test comes before all else."""
    rows, crossed = [*term_rows(design.terms, design.bases), *more], any(len(set(term)) > 1 for term in design.terms)
    return Table.of("anova", "Tests of terms", "Term", rows, columns, note=note, unfolded=crossed)


def correlation_tables(fit: Equation) -> list[Table]:
    names = fit.design.names
    if not 1 < len(names) <= MOST_CORRELATED:
        return []
    about = "Near 1 or −1, the data can hardly tell these two coefficients apart."
    headings = [Heading(key, label, about, "ratio") for key, label in names]
    kept = fit.coefficients.kept
    correlations = np.where(np.outer(kept, kept), fit.coefficients.correlations(np.eye(len(names))), np.nan)
    columns = zip(headings, correlations, strict=True)
    se, about = fit.coefficients.each.se, "On the diagonal is a coefficient's variance: its standard error squared."
    covariances = zip((Heading(*each, about, "loose") for each in names), correlations * np.outer(se, se), strict=True)
    return [
        Table.of("coefficient_correlations", "Correlation of coefficients", "Term", names, columns),
        Table.of("coefficient_covariances", "Covariance of coefficients", "Term", names, covariances),
    ]


def influence_table(design: Design, influence: Influence | MultinomialInfluence, residuals: Columns) -> Table:
    """`residuals` have a value for every row used."""
    data, unit_leverage = design.data, np.flatnonzero(influence.unit_leverage)[:_INFLUENTIAL_ROWS]
    top = np.array(list(dict.fromkeys([*unit_leverage, *largest(influence.cooks_distance, _INFLUENTIAL_ROWS)])))
    rows = design.rows[top]
    whole = [(COOKS, influence.cooks_distance), (LEVERAGE, influence.leverage), *residuals]
    columns = [(heading, values[top]) for heading, values in whole]
    names = [(str(row + 1), data.row_name(row)) for row in rows]
    return Table.of(
        "influence",
        "Influential rows",
        "Row",
        names,
        columns,
        note="The rows that pull the fit most.",
        advice="Click one to select it.",
        row_ids=tuple(data.row_ids[rows].tolist()),
    )


def smaller_model_table(
    design: Design, dropped: list[Term], rows: list[tuple[str, str]], tests: Columns, aic_change: float | None
) -> Table:
    about = "The smaller model's AIC less this one's. Above zero favours this model."
    columns = tests + [(Heading("aic_change", "AIC change", about, "statistic"), aic_change)] * (aic_change is not None)
    lacking = words.listing([term_label(term) for term in dropped])
    note = f"The smaller model lacks {lacking}, and uses the same {design.size_in_words}."
    note = note if dropped else "The two models are the same."
    advice = "Untick the terms to be tested." * (not dropped)
    return Table.of(
        "model_comparison", "Against a smaller model", "", rows, columns, note=note, advice=advice, unfolded=True
    )


AUC = Heading("auc", "AUC", "How often an event gets a higher chance than a non-event: 0.5 is a coin's toss.", "ratio")


def likelihood_ratio_columns(gains: Floats, df: Floats, dispersion: float = 1) -> Columns:
    """`gains` are falls in the deviance."""
    statistic = np.where(df > 0, np.maximum(gains, 0) / (dispersion or np.nan), np.nan)
    heading = Heading(
        "statistic", "χ²", "The likelihood ratio: how much worse the model fits without this.", "statistic"
    )
    return [(heading, statistic), (DEGREES, df), (P_VALUE, special.chdtrc(df, statistic))]


def against_no_terms(statistic: Floats, df: int, p: Floats) -> Columns:
    about = "The likelihood ratio for all the terms together."
    return [
        (Heading("statistic", "χ² against no terms", about, "statistic"), statistic),
        (Heading("df_model", "Model df", "How many coefficients that test covers.", "count"), df),
        (Heading("p", "p against no terms", "How often terms unrelated to the outcome would do as well.", "p"), p),
    ]
