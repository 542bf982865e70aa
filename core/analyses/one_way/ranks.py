"""The comparison of groups, told by rank."""

import numpy as np

from core import words
from core.analyses.one_way.sample import Sample


def rank_sentence(sample: Sample, confidence: float) -> str:
    column, p = sample.outcome.column, sample.ranks.kruskal_wallis().p
    medians = sample.medians
    low, *_, high = (f"{column.spoken(medians[i])} for {sample.levels[i]}" for i in np.argsort(medians, kind="stable"))
    verdict = (
        "the groups differ by more than chance would explain" if p < 1 - confidence else "whether they differ is open"
    )
    return (
        f"The groups' median {column.noun} runs from {low} to {high}. By rank, {verdict} "
        f"(Kruskal-Wallis test, {words.p_statement(p)})."
    )
