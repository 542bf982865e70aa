"""The smaller print under a linear model's findings."""

import numpy as np

from core import words
from core.inference.effects.sentences import (
    closing_sentences,
)
from core.models.linear import LinearFit
from core.models.scale import Scale
from core.results.table import Table


def context(fit: LinearFit, scale: Scale, comparison: Table | None) -> list[str]:
    if not fit.predictors:
        return []
    noun = fit.outcome.column.noun
    rows = words.count(len(fit.design.rows), "row")
    miss = scale.miss(float(np.sqrt(np.sum(fit.influence.residuals**2) / fit.solution.df)))
    share = (
        f"accounts for {words.percent(round(fit.r2, 6))} of the variation in {noun} and "
        if fit.design.intercept
        else ""
    )
    sentences = [f"Across {rows}, the model {share}typically misses a row by about {miss}."]
    return [*sentences, *closing_sentences(comparison)]
