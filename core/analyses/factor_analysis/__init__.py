"""Exploratory factor analysis."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy import special

from core import words
from core.analyses.factor_analysis import checks
from core.analyses.factor_analysis.options import METHODS, FactorOptions
from core.analyses.factor_analysis.script import script
from core.analyses.factor_analysis.study import Study, fitted
from core.analysis import Analysis, Context
from core.analysis.result import Result
from core.analysis.settings import Settings
from core.arrays import Floats
from core.inference.multivariate.items import matrix_plot, residuals_offer, rotated_by, rotated_tables
from core.inference.multivariate.matrix import shared_units
from core.inference.multivariate.options import FAMILY, title_of
from core.inference.multivariate.scores import Scores
from core.results.brevity import headed
from core.results.findings import Findings, PlotOffer
from core.results.plot import PlotSpec
from core.results.table import Heading, Table
from core.stats.factors.confirmatory import rmsea
from core.stats.factors.extraction import CHANCE_QUANTILE, SIMULATIONS, degrees_of_freedom, kmo
from core.stats.one_thread import one_thread
from core.task import Task

_MOST_DESCRIBED = 6


@one_thread()
def run(options: FactorOptions, context: Context) -> Result:
    study = fitted(options, context)
    items, keys, r, pattern = study.items, study.keys, study.r, study.rotated.pattern
    (overall, adequacy), p, measures = kmo(r), len(r), items.measures
    fit, shares = _fit_table(study, options, overall), study.rotated.variances / p
    sorted_loadings, *about_factors = rotated_tables(items.names, keys, study.rotated, options.hide_below, "factor", p)
    meanings = [_meaning(study, factor) for factor in range(len(keys))]
    how = "Parallel analysis chose the number of factors. " * (not options.factors and study.suggested == len(keys))
    findings = Findings(
        sentences=(*headed(_lead(study, shares.sum()), *meanings * (len(keys) <= 2)), *_grouped(meanings)),
        context=(f"{how}{items.based_on()}",),
        detail=tuple(meanings[_MOST_DESCRIBED:]),
        notices=(
            checks.factorable(study, options, overall, adequacy, float(fit.value("model", "sphericity_p") or 0)),
            checks.enough_factors(study),
            *checks.solution(study, options),
            *checks.about_correlations(study, options),
            *checks.scales(study),
            *items.enough_rows("factors"),
            *shared_units(context.data, measures.rows.used, items.names),
            *measures.notices,
        ),
        tables=(sorted_loadings, _loadings_table(study, adequacy), *about_factors, fit),
    )
    order, names = study.rotated.order, items.named(study.rotated.order)
    scores = Scores.of(measures, items.z, "F", study.score_weights, pattern, shares)

    def loadings(task: Task) -> PlotSpec:
        caption = "Items are sorted by their factor. The stronger the colour, the more an item reflects that factor."
        return replace(matrix_plot(names, keys, pattern[order], "Loading"), caption=caption)

    plots = (
        PlotOffer("loadings", "Loadings", loadings),
        items.scree(context.seed),
        PlotOffer(
            "correlations", "Correlations", lambda _: matrix_plot(names, names, r[order][:, order], "Correlation")
        ),
        residuals_offer(names, study.extraction.residuals(r)[order][:, order]),
        *[PlotOffer("scores", "Scores", lambda _: scores.plot(0, 1, None), panel=1)] * (len(keys) > 1),
    )
    return Result(findings, plots, scores.offers(len(keys)))


def _lead(study: Study, share: float) -> str:
    count, p = len(study.keys), len(study.r)
    held = f"{words.count(count, 'factor accounts', 'factors account')} for {words.percent(share)} of their variation"
    if not study.suggested:
        return f"The {p} items show no clear factor: they are hardly more related than by chance, although {held}."
    sizes = [words.whole(len(own)) for own in study.members]
    split = f", with {words.listing(sizes)} items" * (2 < count <= _MOST_DESCRIBED)
    return f"Among the {p} items, {held}{split}."


def _meaning(study: Study, factor: int) -> str:
    own, key, data = study.members[factor], study.keys[factor], study.items.measures.data
    signs = study.rotated.pattern[own, factor]
    sides = {"high": study.items.named(own[signs > 0]), "low": study.items.named(own[signs < 0])}
    told = [f"{side} {words.listing([data[n].noun for n in names], most=4)}" for side, names in sides.items() if names]
    return f"{key} goes with {', and '.join(told)}." if told else f"{key} has no item of its own."


def _grouped(meanings: list[str]) -> list[str]:
    """Up to two are in the headline."""
    return [" ".join(meanings[:_MOST_DESCRIBED])] * (len(meanings) > 2)


def _loadings_table(study: Study, adequacy: Floats) -> Table:
    about, unique = (
        "How much the item rises with this factor, with the others held still.",
        study.extraction.uniquenesses,
    )
    columns = [
        *(
            (Heading(key, key, about, "ratio"), own)
            for key, own in zip(study.keys, study.rotated.pattern.T, strict=True)
        ),
        (
            Heading("communality", "Communality", "The share of its variance that the factors explain.", "ratio"),
            1 - unique,
        ),
        (Heading("uniqueness", "Uniqueness", "The share that they do not.", "ratio"), unique),
        (Heading("kmo", "KMO", "From 0 to 1: how well this item suits a factor analysis.", "ratio"), adequacy),
    ]
    return Table.of("loadings", "All loadings", "Item", [(name, name) for name in study.items.names], columns)


def _fit_table(study: Study, options: FactorOptions, overall: float) -> Table:
    n, p = study.items.n, len(study.r)
    pairs, df = p * (p - 1) // 2, degrees_of_freedom(p, len(study.keys))
    sphericity = -max(n - 1 - (2 * p + 5) / 6, 0) * np.linalg.slogdet(study.items.r)[1]
    left = np.sqrt(np.sum(study.extraction.residuals(study.r) ** 2) / (2 * pairs))
    columns = [
        (Heading("n", "Rows", "Those with every item answered.", "count"), n),
        (Heading("kmo", "KMO", "From 0 to 1: how well the items suit a factor analysis.", "ratio"), overall),
        (Heading("sphericity", "Bartlett's χ²", "Tests whether the items are unrelated.", "statistic"), sphericity),
        (Heading("sphericity_df", "Bartlett's df", "The number of correlations.", "count"), pairs),
        (Heading("sphericity_p", "Bartlett's p", "Small if they are related.", "p"), special.chdtrc(pairs, sphericity)),
        (Heading("rmsr", "RMSR", "By how much the factors typically miss a correlation.", "ratio"), left),
    ]
    # The test holds only for the likelihood of the answers themselves.
    if options.method == "ml" and options.correlation == "pearson" and df > 0:
        statistic = study.extraction.bartlett(study.r, n)
        columns += [
            (Heading("statistic", "χ² of fit", "Tests whether these factors are enough.", "statistic"), statistic),
            (Heading("df", "df", "Its degrees of freedom.", "count"), df),
            (Heading("p", "p", "Small if the fit is not exact, as is usual.", "p"), special.chdtrc(df, statistic)),
            (Heading("rmsea", "RMSEA", "Misfit for each degree of freedom.", "ratio"), rmsea(statistic, df, n - 1)[0]),
        ]
    return Table.of("fit", "Suitability and fit", "", [("model", "Model")], columns, sideways=True)


def methods(given: Settings) -> Iterator[str]:
    asked, rotation = given["factors"], given["rotation"]
    yield (
        f"An exploratory factor analysis of {given.text('columns')} was made by {METHODS[given['method']].lower()}, "
        f"from the {'polychoric' if given['correlation'] == 'polychoric' else 'Pearson'} correlations of complete rows."
    )
    yield (
        f"The number of factors was set to {asked}."
        if asked
        else "The number of factors was chosen by parallel analysis of the eigenvalues of the Pearson correlations, "
        f"against the {words.percent(CHANCE_QUANTILE)} point of {SIMULATIONS} simulations."
    )
    if len(given.result.columns) != 1:
        yield f"The factors were {rotated_by(rotation)}."
    yield "Any factor scores are by regression."


ANALYSIS = Analysis(
    key="factor_analysis",
    question="Find the factors behind items",
    method="exploratory factor analysis",
    other_names="EFA, oblimin, varimax, promax, parallel analysis, KMO, polychoric correlations, subscales",
    family=FAMILY,
    place=13,
    options=FactorOptions,
    run=run,
    title=lambda options: title_of("Factors", options.columns),
    script=script,
    methods=methods,
    weights=("frequency",),
    sample={"columns": ["y", "x", "z", "count"]},
)
