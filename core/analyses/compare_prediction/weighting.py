"""How much each row counts when models are scored."""

import math
from dataclasses import dataclass

import numpy as np

from core import words
from core.arrays import Floats, Ints
from core.data.dataset import Dataset
from core.data.row_names import is_identifier
from core.inference.validation.named_model import NamedModel
from core.options.level_fields import levels_offered

_MOST_CASES = 2_000_000


@dataclass(frozen=True, eq=False)
class Weighting:
    # A row of a table of counts is here once for each of its cases.
    rows: Ints
    weights: Floats
    models: list[NamedModel]
    remarks: tuple[str, ...] = ()

    @classmethod
    def of(cls, data: Dataset, rows: Ints, models: list[NamedModel], keeping_groups: bool) -> "Weighting":
        asked, equal = {model.fit.weight_columns for model in models} - {()}, np.ones(len(rows))
        if not asked:
            return cls(rows, equal, models)
        if len(asked) > 1:
            return cls(rows, equal, models, ("The models' weights differ, so every row counts equally in the scores.",))
        names = asked.pop()
        weights = np.prod([data[name].values[rows] for name in names], axis=0)
        what = " times ".join(map(words.quoted, names))
        if not keeping_groups and data.frequencies is None and _counts_cases(data, rows, models, names, weights):
            # Holding out a whole cell would tell the models that such cases never occur.
            cases = np.repeat(rows, weights.astype(int))
            remark = f"Each row of the table stands for as many cases as {what} says, in every model."
            return cls(cases, np.ones(len(cases)), [model.unweighted() for model in models], (remark,))
        return cls(rows, weights, models, (f"In the scores and the baseline, each row is weighted by {what}.",))


def _counts_cases(data: Dataset, rows: Ints, models: list[NamedModel], names: tuple[str, ...], weights: Floats) -> bool:
    """Whether the rows are the cells of a cross-table that has the outcome among its sides."""
    if np.any(weights % 1) or weights.sum() > _MOST_CASES:
        return False
    if not all(model.fit.predicts_chances and not np.any(model.targets[0].values[rows] % 1) for model in models):
        return False
    sides = (column for column in data.columns if column.name not in names and not is_identifier(column))
    return len(rows) <= math.prod(len(levels_offered(column)) for column in sides) <= 4 * len(data)
