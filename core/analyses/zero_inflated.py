"""Counts with more zeros than a count model allows."""

from collections.abc import Iterator
from typing import Annotated

import msgspec
import numpy as np
from scipy import special, stats

from core import words
from core.analysis import Analysis, Context
from core.analysis.result import Result
from core.analysis.settings import Settings
from core.design.design import Design
from core.design.model_rows import model_rows
from core.design.rows import Rows
from core.inference.checks.added_terms import AddedTerms
from core.inference.checks.verdict import fault, not_checked, passed, standing
from core.inference.effects.curves import prediction_offers
from core.inference.effects.plots import coefficient_offers
from core.inference.effects.ratios import without_far_intercept
from core.inference.effects.sentences import closing_sentences, model_title
from core.inference.headline import answer_of
from core.inference.methods import of_design, of_exposure, on_terms
from core.inference.regression.formula import ModelCode, r_variable
from core.inference.regression.options import Confidence, ModelTerms, OfInterest, References, TermBases
from core.inference.regression.tables import (
    AIC,
    LOG_LIKELIHOOD,
    coefficient_table,
    fit_measures,
    interval_columns,
    rows_used,
)
from core.models.equation import Equation
from core.models.zero_inflated import ZeroInflated, fit_zero_inflated
from core.options.base import Options
from core.options.fields import NUMBERS, ChoiceField, ColumnField, FlagField
from core.options.terms import distinct
from core.results.brevity import first_headline
from core.results.findings import Findings, PlotOffer
from core.results.notice import AddAnalysis, ChangeOptions, Notice, warning
from core.results.plot import Axis, Intervals, Line, PlotSpec
from core.results.table import Heading, Table
from core.scripting.script import Fitting, Script
from core.scripting.values import Code
from core.task import Task

_FAMILIES = {"negative_binomial": "Negative binomial", "poisson": "Poisson"}
_MOST_COUNTS, _FEW_EXCESS = 20, 0.005


class ZeroInflatedOptions(Options, frozen=True, kw_only=True):
    outcome: Annotated[str | None, ColumnField("Outcome", "A count that is often zero.", NUMBERS)] = None
    terms: ModelTerms = ()
    bases: TermBases = {}
    of_interest: OfInterest = None
    references: References = {}
    exposure: Annotated[
        str | None, ColumnField("Exposure (optional)", "The time or size behind each count.", NUMBERS, fewest=0)
    ] = None
    family: Annotated[str, ChoiceField("Counts", "The negative binomial also allows for extra spread.", _FAMILIES)] = (
        "negative_binomial"
    )
    zeros_vary: Annotated[
        bool, FlagField("Explain the zeros too", "The terms also change the chance that a row can only be zero.")
    ] = False
    confidence: Confidence = 0.95

    def design(self, context: Context) -> tuple[Design, Rows]:
        terms = distinct(self.terms)
        rows = model_rows(context.data, self.outcome or "", terms, None, [*filter(None, [self.exposure])])
        return Design(context.data, rows.used, terms, references=self.references, bases=self.bases), rows


def _ratios(equation: Equation, confidence: float, name: str) -> Table:
    each = equation.coefficients.each
    ratio, low, high = np.exp(np.clip([each.value, *each.interval(confidence)], -700, 700))
    extra = [(Heading("ratio", name, "The estimate as a ratio.", "loose"), ratio)]
    extra += interval_columns(low, high, confidence, "ratio_ci", style="loose")
    return without_far_intercept(coefficient_table(equation, confidence, "none", extra, ""), equation.design)


def _by_row(fit: ZeroInflated) -> tuple[np.ndarray, np.ndarray]:
    """The chance of an excess zero, and the mean otherwise."""
    rows = fit.design.rows
    excess = special.expit(fit.zeros.fitted_rows(rows, Task()))
    return excess, fit.fitted_rows(rows, Task()) * (fit.design.data[fit.per].values[rows] if fit.per else 1)


def _counts_plot(fit: ZeroInflated, task: Task) -> PlotSpec:
    y, (excess, mean), shape = fit.outcome.values, _by_row(fit), min(fit.shape or np.inf, 1e7)
    x, weights = (
        np.arange(min(y.max(), _MOST_COUNTS) + 1),
        np.ones(len(y)) if fit.design.frequencies is None else fit.design.frequencies,
    )
    seen = np.array([weights @ (y == at) for at in x])
    chances = (excess * (at == 0) + (1 - excess) * stats.nbinom.pmf(at, shape, shape / (shape + mean)) for at in x)
    layers = (
        Intervals(x, seen, 0 * x, seen, group=0),
        Line(x, np.array([weights @ each for each in chances]), group=1),
    )
    return PlotSpec(Axis(fit.outcome.column.title, whole=True), Axis("Rows"), layers, None, "", ("Seen", "Expected"))


def _checks(fit: ZeroInflated, options: ZeroInflatedOptions, share: float, task: Task) -> Iterator[Notice]:
    if share < _FEW_EXCESS:
        plain = {name: options.to_recipe()[name] for name in ("outcome", "terms", "bases", "exposure", "family")}
        remedy = AddAnalysis("Use a plain count model", "count_regression", plain, instead=True)
        yield warning(
            "no_excess_zeros", "No excess zeros", "The count model alone explains the zeros.", "counts", (remedy,)
        )
    if fit.shape is None:
        wider = fit_zero_inflated(fit.design, fit.zeros.design.terms, fit.outcome.name, fit.per, True, task)
        p = special.chdtrc(1, max(2 * (wider.log_likelihood - fit.log_likelihood), 0)) / 2
        text, remedies = (
            f"The counts spread more than a Poisson's ({words.p_statement(p)}).",
            (ChangeOptions("Use negative binomial", {"family": "negative_binomial"}),),
        )
        level = standing(p, 0.01)
        yield (
            passed("overdispersed", "A negative binomial fits no better.")
            if level == "passed"
            else fault(level, "overdispersed", "Overdispersion", text, "counts", remedies)
        )
    yield from filter(None, [AddedTerms(fit, task).proportion()])
    for code in ("nonlinear", "influential"):
        yield not_checked(code, "“Explain a count”, with the same terms, checks this.")


def run(options: ZeroInflatedOptions, context: Context) -> Result:
    (design, rows), task, confidence = options.design(context), context.task, options.confidence
    zero_terms, is_spread = design.terms * options.zeros_vary, options.family != "poisson"
    fit = fit_zero_inflated(design, zero_terms, options.outcome or "", options.exposure, is_spread, task.part(0, 0.7))
    share = float(np.average(_by_row(fit)[0], weights=design.frequencies))
    measures = [
        rows_used(design),
        (Heading("share", "Excess zeros", "The share of rows that could only be zero.", "percent"), 100 * share),
        *[
            (
                Heading(
                    "theta", "Shape (θ)", "The smaller, the more spread. Blank for no more than a Poisson's.", "loose"
                ),
                fit.shape,
            )
        ]
        * is_spread,
        (LOG_LIKELIHOOD, fit.log_likelihood),
        (AIC, fit.likelihood.aic),
    ]
    zeros = msgspec.structs.replace(
        _ratios(fit.zeros, confidence, "Odds ratio"), key="zeros", title="Chance of an excess zero"
    )
    tables = (_ratios(fit, confidence, "Rate ratio"), *[zeros] * (share >= _FEW_EXCESS), fit_measures(measures))
    answer = answer_of(fit, options, ())
    findings = answer.leading(
        Findings(
            sentences=(f"About {words.percent(round(share, 3))} of the rows seem able to give only zeros.",),
            context=tuple(closing_sentences(None)) * bool(design.terms),
            notices=(*_checks(fit, options, share, task.part(0.7, 1)), *rows.notices),
            tables=tables,
        )
    )
    if zero_terms:  # A ratio then holds only for the rows that are not excess zeros.
        said = first_headline(
            f"Excess zeros aside: {words.uncapitalised(findings.headline)}",
            "The terms change both the counts and the zeros.",
        )
        findings = msgspec.structs.replace(findings, sentences=(said, *findings.sentences[1:]))
    plots = (
        *prediction_offers(fit, confidence, answer.view),
        *coefficient_offers(fit, confidence),
        PlotOffer("counts", "Counts seen and expected", lambda task: _counts_plot(fit, task), panel=1),
    )
    return Result(findings, plots, fit=fit)


def script(options: ZeroInflatedOptions, context: Context) -> Script:
    name, per = options.outcome or "", options.exposure
    code = ModelCode(options.design(context)[0], [name, *filter(None, [per])])
    formula = code.r_formula(r_variable(name)) + (f" + offset(log({r_variable(per)}))" if per else "")
    zeros = code.r_formula("").partition("~")[2] if options.zeros_vary else " 1"
    family = "poisson" if options.family == "poisson" else "negbin"
    fitting = Fitting(
        Script(code.frame().r, ("# The R script gives this model.",)),
        f'pscl::zeroinfl({formula} |{zeros}, data, dist = "{family}", reltol = 1e-14)',
        predictions=Script(("cbind(fit = predict(model, new))",), ()),
        held_out=Code("predict(model, every[held, ])", ""),
    )
    return fitting.reported(Script(("summary(model)$coefficients", "c(AIC = AIC(model))"), ()))


def methods(given: Settings) -> Iterator[str]:
    zeros = "depended on the same terms" if given["zeros_vary"] else "was the same for all rows"
    yield (
        f"A zero-inflated {'Poisson' if given['family'] == 'poisson' else 'negative binomial'} regression of "
        f"{given['outcome']}{on_terms(given)} was fitted by maximum likelihood. The chance of an excess zero {zeros}."
    )
    yield from of_exposure(given)
    yield from of_design(given)


ANALYSIS = Analysis(
    key="zero_inflated",
    question="Explain a count with many zeros",
    method="zero-inflated regression",
    other_names="ZIP, ZINB, excess zeros",
    family="Explain",
    place=13,
    options=ZeroInflatedOptions,
    run=run,
    title=lambda options: model_title(options.outcome or "", options.terms) or "Zero-inflated regression",
    script=script,
    methods=methods,
    weights=("frequency",),
    sample={"outcome": "visits", "terms": ["x", "arm"], "family": "poisson"},
)
