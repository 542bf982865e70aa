"""What a mixed model found about its groups."""

import numpy as np

from core import words
from core.analyses.mixed.structure import layout_sentence
from core.analyses.mixed.tables import Shares
from core.inference.effects.comparisons import natural_step
from core.inference.effects.sentences import closing_sentences, one_step
from core.models.grouped import GroupedFit
from core.models.mixed import MixedFit
from core.models.scale import Scale
from core.results.table import Table

_MOST_SLOPES = 3
_MIDDLE_95 = 1.96


def group_sentences(fit: MixedFit, scale: Scale, shares: Shares) -> list[str]:
    if not fit.random:
        return []
    sizes = [
        f"{scale.miss(np.sqrt(variance))} from one {each.term.label} to another"
        + " (slopes included)" * bool(each.term.slopes)
        for each, variance in zip(fit.random, fit.group_variances, strict=True)
    ]
    beyond = "Beyond the terms, " if fit.predictors else ""
    sentence = (
        f"{beyond}{scale.noun} varies with an SD of about {', '.join(sizes)}, and {scale.miss(fit.sigma)} from row to "
        f"row within them. The groups account for {words.percent(round(shares.icc, 4))} of this variation (ICC)."
    )
    return [sentence if beyond else f"The {sentence}", *slope_sentences(fit, scale)]


def slope_sentences(fit: GroupedFit, scale: Scale) -> list[str]:
    sentences = []
    for place, each in enumerate(fit.random):
        sds = np.sqrt(np.diag(fit.covariance(place)))
        for (name,), columns in each.design.term_columns.items():
            variable, sd = each.design.variables[name], float(sds[columns].max())
            if variable.is_category:
                size = f"{'up to' if len(columns) > 1 else 'about'} {scale.miss(sd)}"
                what = f"The differences by {variable.column.noun} vary"
            else:
                step = natural_step(variable)
                size = f"about {scale.miss(sd * step)} for each {one_step(variable)}"
                what = f"The slope of {variable.column.noun} varies"
                size += _usual_slopes(fit, name, sd, step)
            sentences.append(f"{what} from one {each.term.label} to another, with an SD of {size}.")
    return sentences[:_MOST_SLOPES]


def _usual_slopes(fit: GroupedFit, name: str, sd: float, step: float) -> str:
    """Only where the column has one average slope for them to lie around."""
    if [term for term in fit.design.term_columns if name in term] != [(name,)] or not sd:
        return ""
    average = float(fit.coefficients.values[fit.design.term_columns[name,]][0])
    decimals = words.decimals_for(sd * step, 2)
    low, high = (words.fixed((average + side * _MIDDLE_95 * sd) * step, decimals) for side in (-1, 1))
    return f": for about 95% of them it lies between {low} and {high}"


def context(fit: MixedFit, comparison: Table | None) -> list[str]:
    if not fit.random:
        return ["With no groups in the model, every row counts as independent, as in linear regression."]
    return [layout_sentence(fit.random, fit.design), *closing_sentences(comparison) * bool(fit.predictors)]


def explained(fit: MixedFit, shares: Shares) -> list[str]:
    noun = fit.outcome.column.noun
    alone, together = (words.percent(round(share, 4)) for share in (shares.terms, 1 - shares.residual))
    sentence = f"The model accounts for {together} of the variation in {noun}, or {alone} without the groups."
    return [sentence] * bool(fit.random and fit.predictors)
