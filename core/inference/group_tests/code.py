"""Pieces of R and Python that the scripts share."""

import numpy as np

from core.data.column import Column, Kind
from core.data.dataset import Dataset
from core.design.weights import sample_design
from core.scripting.code import number, string
from core.scripting.script import Script


def r_alternative(alternative: str) -> str:
    return f'alternative = "{alternative.replace("_", ".")}"'


def python_alternative(alternative: str) -> str:
    return f'alternative="{alternative.replace("_", "-")}"'


def level_literals(column: Column, *levels: str) -> str:
    """Levels as `python_levels` has them, and as R matches them."""
    return ", ".join(number(float(level)) if column.kind is Kind.NUMBER else string(level) for level in levels)


def python_levels(column: Column) -> str:
    """The column of `frame`, as text unless it holds numbers."""
    return f"frame[{string(column.name)}]" + ("" if column.kind is Kind.NUMBER else ".astype(str)")


def r_factor(column: Column, levels: tuple[str, ...]) -> str:
    return f"factor(data[[{string(column.name)}]], c({level_literals(column, *levels)}))"


def survey_script(data: Dataset, *lines: str) -> Script:
    """In the lines of R, `known(names)` is the design of the rows that have values in those columns."""
    weight, sample = data.study.weight, sample_design(data, np.flatnonzero(data.in_use))
    assert weight and sample
    ids, strata, weights = (
        name and f"rows[[{string(name)}]]" for name in (weight.clusters, weight.strata, weight.column)
    )
    r = [
        "library(survey)",
        f"design_of <- function(rows) svydesign({f'data.frame({ids})' if ids else '~1'}, strata = {strata or 'NULL'},",
        f"  weights = {weights}, data = rows, nest = TRUE)",
    ]
    lists = {}
    if ids or strata:
        r += ["whole <- design_of(data)", "known <- function(names) whole[complete.cases(data[names]), ]"]
        if not np.bincount(sample.cluster, minlength=len(sample.stratum_of_cluster)).all():
            lists["drawn"] = np.bincount(sample.stratum_of_cluster)[sample.stratum_of_cluster[sample.cluster]]
            r.append("whole$fpc$sampsize[] <- drawn  # Clusters with no row here count too.")
    else:
        r.append("known <- function(names) design_of(data[complete.cases(data[names]), ])")
    return Script(
        (*r, *lines), ("# statsmodels has no errors for a sample's design: the R script gives these.",), lists
    )
