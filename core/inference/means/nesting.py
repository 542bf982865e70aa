"""Means where each level of one category lies within one level of another, averaged as emmeans does."""

from collections.abc import Mapping
from itertools import permutations

import numpy as np

from core.arrays import Array, Floats
from core.design.design import Design

_MOST_LEVELS, _MOST_CATEGORIES = 500, 8


def nested_rows(design: Design, held: Mapping[str, Array], count: int) -> Floats:
    """As `Design.averaged_rows`, but over only those inner levels that an outer level has."""
    categories = [each for each in design.variables.values() if each.is_category]
    for outer, inner in permutations(categories[:_MOST_CATEGORIES], 2):
        codes = np.array(design.settings(inner.name), int)
        if not len(design.settings(outer.name)) < len(codes) <= _MOST_LEVELS:
            continue
        parents = np.zeros(codes.max() + 1, int)

        def holds(some: slice) -> bool:
            parents[inner.values[some]] = outer.values[some]  # noqa: B023
            return np.array_equal(parents[inner.values[some]], outer.values[some])  # noqa: B023

        # A few rows are enough to rule out most pairs.
        if holds(slice(None, None, len(design.rows) // 199 + 1)) and holds(slice(None)):
            total, weights, sizes = np.zeros((count, design.width)), np.zeros(count), np.bincount(parents[codes])
            for code in codes:
                pair = {inner.name: np.full(count, code), outer.name: np.full(count, parents[code])}
                weight = np.all([held.get(name, at) == at for name, at in pair.items()], 0) / sizes[parents[code]]
                total, weights = (
                    total + weight[:, None] * design.averaged_rows({**held, **pair}, count),
                    weights + weight,
                )
            # A pair of levels that does not occur is left as it is, and so has no estimate.
            return np.where(
                weights[:, None] > 0, total / weights.clip(1e-9)[:, None], design.averaged_rows(held, count)
            )
    return design.averaged_rows(held, count)
