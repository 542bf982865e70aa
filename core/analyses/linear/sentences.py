"""The smaller print under a linear model's findings."""

import numpy as np

from core import words
from core.inference.effects.sentences import (
    closing_sentences,
)
from core.models.linear import LinearFit
from core.models.scale import Scale
from core.results.table import Table
from core.stats.linear.blocks import repeated


def context(fit: LinearFit, scale: Scale, comparison: Table | None) -> list[str]:
    if not fit.predictors:
        return []
    noun = fit.outcome.column.noun
    rows = fit.design.size_in_words
    squares = repeated(fit.influence.residuals**2, fit.design.multiplicities)
    sd = np.sqrt(squares.sum() / fit.solution.df)
    is_manifold = scale.log_base and 2 < (factor := float(scale.ratios(sd))) < np.inf
    miss = f"a factor of {words.number(factor, 2)}" if is_manifold else scale.miss(float(sd))
    share = (
        f"accounts for {words.percent(round(fit.r2, 6))} of the variation in {noun} and "
        if fit.design.intercept
        else ""
    )
    sentences = [f"Across {rows}, the model {share}typically misses a row by about {miss}."]
    return [*sentences, *closing_sentences(comparison)]
