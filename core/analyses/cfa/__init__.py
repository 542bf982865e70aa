"""Confirmatory factor analysis."""

from collections.abc import Iterator

import numpy as np

from core import words
from core.analyses.cfa import checks, plots
from core.analyses.cfa.options import ConfirmatoryOptions
from core.analyses.cfa.script import script
from core.analyses.cfa.study import Study, fitted
from core.analyses.cfa.tables import tables
from core.analysis import Analysis, Context
from core.analysis.result import Result
from core.analysis.settings import Settings
from core.inference.multivariate.items import residuals_offer
from core.inference.multivariate.matrix import shared_units
from core.inference.multivariate.options import FAMILY
from core.inference.multivariate.scores import Scores
from core.results.brevity import headed
from core.results.findings import Findings, PlotOffer
from core.stats.one_thread import one_thread

_MEANINGS = {
    "cfi": "CFI is the share of the items' relatedness that the model explains",
    "tli": "TLI is the like, with a charge for each parameter",
    "rmsea": "RMSEA is the misfit for each degree of freedom",
    "srmr": "SRMR is by how much the model typically misses a correlation",
}


@one_thread()
def run(options: ConfirmatoryOptions, context: Context) -> Result:
    study = fitted(options, context)
    items, fit, measures = study.items, study.fit, study.items.measures
    findings = Findings(
        sentences=(*_headline(study, options.robust), _sizes(study)),
        context=(*[_exact_fit(study, options.robust)] * bool(fit["df"]), items.based_on()),
        detail=tuple(_in_plain_words(study)) if fit["df"] else (),
        notices=(
            checks.fits(study, options, context.task),
            *checks.estimates(study),
            *checks.distribution(study, options),
            *items.enough_rows("loadings and fit"),
            *shared_units(context.data, measures.rows.used, items.names),
            *measures.notices,
        ),
        tables=tuple(tables(study, options.confidence, options.robust)),
    )
    offers = (
        *[PlotOffer("fit", "Fit", lambda _: plots.fit_plot(study))] * bool(fit["df"]),
        PlotOffer("paths", "Path diagram", lambda _: plots.diagram(study), panel=int(fit["df"] > 0)),
        residuals_offer(items.names, study.residuals),
        PlotOffer("tails", "Unusual rows", lambda _: plots.tails_plot(study), panel=1),
    )
    lam, phi, _ = study.solution.matrices
    weights = study.solution.weight @ lam @ phi / np.sqrt(1 - 1 / items.n)
    scores = Scores.of(measures, items.z, "", weights, lam, np.empty(0)).values
    columns = (measures.offer(name, f"Scores on {name}", scores[:, f]) for f, name in enumerate(study.factors))
    return Result(findings, offers, tuple(columns))


def _headline(study: Study, robust: bool) -> tuple[str, ...]:
    model, fit = f"The model of {words.count(len(study.factors), 'factor')} for {len(study.items.r)} items", study.fit
    impossible = "Do not rely on this model: some of its estimates are impossible." * bool(checks.improper(study))
    if not fit["df"]:
        return headed(impossible, f"{model} cannot be tested: with no degrees of freedom, it would fit any data.")
    grades = checks.grades(study)
    best, worst = min(grades.values()), max(grades.values())
    verdict = ("fits well", "fits fairly well", "fits poorly")[worst]
    if checks.is_unsure(study):
        verdict = "shows no clear misfit, but more rows are needed to be sure"
    elif worst == 2 and best < 2:
        verdict += f" by {words.listing([key.upper() for key, grade in grades.items() if grade == 2])}"
    told = {key: f"{key.upper()} {words.bounded(fit[key], 3)}" for key in grades}
    low, high = (words.bounded(fit[key], 3) for key in ("rmsea_low", "rmsea_high"))
    told["rmsea"] += f" ({words.percent(0.9)} CI {low} to {high})"
    return headed(impossible, f"{model} {verdict}: {'robust ' * robust}{words.listing(list(told.values()))}.")


def _sizes(study: Study) -> str:
    def spread(values: np.ndarray) -> str:
        low, high = words.fixed(values.min(), 2), words.fixed(values.max(), 2)
        return f"at {low}" if low == high else f"from {low} to {high}"

    loadings, between, _ = study.solution.pattern.split(study.standardized.value)
    related = f", and the factors correlate {spread(between)}" if len(between) else ""
    return f"The standardised loadings lie {spread(loadings)}{related}."


def _exact_fit(study: Study, robust: bool) -> str:
    fit = study.fit
    test = f"{'scaled ' * robust}χ²({fit['df']}) = {words.fixed(fit['statistic'], 1)}, {words.p_statement(fit['p'])}"
    return f"An exact fit is {'' if fit['p'] < 0.05 else 'not '}ruled out: {test}."


def _in_plain_words(study: Study) -> Iterator[str]:
    for key, grade in checks.grades(study).items():
        good, fair = checks.LIMITS[key]
        limits = f"{words.exact(good)} or {'more' if good > fair else 'less'} is good, and {words.exact(fair)} fair"
        yield f"{_MEANINGS[key]}. At {words.bounded(study.fit[key], 3)} it is {checks.GRADES[grade]} ({limits})."


def methods(given: Settings) -> Iterator[str]:
    yield (
        f"A confirmatory factor model of {given.text('factors')} was fitted to the covariances of complete rows by "
        "maximum likelihood, with factor variances fixed at 1 and any factors free to correlate."
    )
    yield from given.said(
        correlated="Residuals were allowed to correlate for {}.",
        robust="Standard errors, χ², CFI, TLI and RMSEA were corrected by Satorra and Bentler's method.",
    )


ANALYSIS = Analysis(
    key="cfa",
    question="Test a planned set of factors",
    method="confirmatory factor analysis",
    other_names="CFA, measurement model, construct validity, fit indices, RMSEA, modification indices, lavaan",
    family=FAMILY,
    place=14,
    options=ConfirmatoryOptions,
    run=run,
    title=lambda options: f"CFA of {words.count(len(options.factors), 'factor')}" if options.factors else "CFA",
    script=script,
    methods=methods,
    weights=("frequency",),
    sample={"factors": {"ability": ["y", "x", "z", "count"]}},
)
