"""The tables of a confirmatory factor analysis."""

from collections.abc import Iterator

import numpy as np

from core.analyses.cfa.study import Study
from core.arrays import Ints
from core.inference.regression.tables import estimate_columns
from core.results.table import Heading, Table
from core.stats.estimates import Estimates

_FIT = (
    Heading("statistic", "χ²", "How far the model's covariances are from the data's.", "statistic"),
    Heading("df", "df", "The covariances that are left to test the model by.", "count"),
    Heading("p", "p", "Small if the fit is not exact, as with many rows it seldom is.", "p"),
    Heading("cfi", "CFI", "The share of the misfit of unrelated items that the model removes.", "ratio"),
    Heading("tli", "TLI", "Like CFI, with a charge for each parameter.", "ratio"),
    Heading("rmsea", "RMSEA", "The misfit for each degree of freedom.", "ratio"),
    *Heading.of_interval("rmsea", "RMSEA, {} CI", 0.9, "The values that fit the data.", "ratio"),
    Heading("srmr", "SRMR", "By how much the model typically misses a correlation.", "ratio"),
)


def tables(study: Study, confidence: float, robust: bool) -> Iterator[Table]:
    pattern, names, factors = study.solution.pattern, study.items.names, study.factors
    loadings, between, residuals = (
        each.astype(int) for each in pattern.split(np.arange(len(study.solution.values), dtype=float))
    )

    def columns(places: Ints, about: str, standardized: str = "") -> list[tuple[Heading, np.ndarray]]:
        own = Estimates(study.estimates.value[places], study.estimates.se[places], np.inf)
        last = Heading("standardized", "Standardised", standardized, "ratio"), study.standardized.value[places]
        return [*[last] * bool(standardized), *estimate_columns(own, confidence, about)]

    rows = [(f"{factors[f]}|{names[i]}", f"{factors[f]}: {names[i]}") for i, f in pattern.loadings]
    about = "The rise in the item for one SD of the factor.", "The same, in SDs of the item."
    yield Table.of("loadings", "Loadings", "Factor: item", rows, columns(loadings, *about), unfolded=True)
    fit = [(Heading("n", "Rows", "Those with every item answered.", "count"), float(study.items.n))]
    fit += [(heading, study.fit[heading.key]) for heading in _FIT]
    fit += [(Heading("scaling", "Scaling factor", "What χ² was divided by.", "ratio"), study.scaling)] * robust
    yield Table.of("fit", "Robust fit" if robust else "Fit", "", [("model", "Model")], fit, sideways=True)
    if len(between):
        rows = [(f"{factors[f]}|{factors[g]}", f"{factors[f]} with {factors[g]}") for f, g in pattern.correlations]
        found = columns(between, "The correlation of the two factors, free of the items' errors.")
        yield Table.of("correlations", "Correlations between factors", "Factors", rows, found, unfolded=True)
    rows = [(f"{names[i]}|{names[j]}", names[i] + f" with {names[j]}" * bool(i != j)) for i, j in pattern.residuals]
    about = "The variance, or for a pair the covariance, that the factors leave.", "As a share, or as a correlation."
    yield Table.of("errors", "Residual variances and covariances", "Item", rows, columns(residuals, *about))
    if changes := study.modifications:
        index = Heading("mi", "Index", "Roughly how much χ² would fall if this were allowed.", "statistic")
        size = Heading("epc", "Expected size", "The standardised loading or correlation that it would get.", "ratio")
        yield Table.of(
            "modifications",
            "Modification indices",
            "Allow",
            [
                (f"{each.other}|{each.item}" if each.is_loading else f"{each.item}|{each.other}", each.label)
                for each in changes
            ],
            [(index, [each.index for each in changes]), (size, [each.change for each in changes])],
            note="“On” is a further loading, and “with” a pair of correlated residuals. Only the largest are listed.",
        )
