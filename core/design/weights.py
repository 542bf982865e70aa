"""A table's weights, checked and made ready for an analysis."""

import numpy as np

from core import words
from core.arrays import Ints
from core.data.column import Kind
from core.data.dataset import Dataset
from core.data.keys import groups_of
from core.errors import UserError
from core.stats.survey import SampleDesign

WAY_OUT = "under Data ▸ Weight the Rows"
_MOST_CASES = 1e12


def with_weights_checked(data: Dataset) -> Dataset:
    """Refuses weights that cannot be used, and filters out the rows that weigh nothing or lack a part of the design."""
    if not (weight := data.study.weight):
        return data
    if gone := [name for name in weight.columns if name not in data]:
        raise UserError(f"The weights need {words.quoted(gone[0])}, which is gone. Change them {WAY_OUT}.")
    column, name = data[weight.column], words.quoted(weight.column)
    if column.kind is not Kind.NUMBER:
        raise UserError(
            f"The weights, {name}, are {column.kind.noun}. Treat them as numbers, or change them {WAY_OUT}."
        )
    values = np.where(column.blank, 0, column.values)
    if len(rows := np.flatnonzero((values < 0) & data.in_use)):
        raise UserError(f"Weights cannot be negative, but {name} is in {data.name_rows(rows)}. Correct the data.")
    if weight.kind == "frequency" and len(rows := np.flatnonzero((values % 1 != 0) & data.in_use)):
        raise UserError(
            f"Frequency weights count cases, but {name} is not a whole number in {data.name_rows(rows)}. "
            f"If these are a survey's weights, choose sampling weights {WAY_OUT}."
        )
    if weight.kind == "frequency" and values[data.in_use].sum() > _MOST_CASES:
        raise UserError(
            f"{name} adds up to more than {words.whole(_MOST_CASES)} cases. Choose other weights {WAY_OUT}."
        )
    counted = (values > 0) & ~np.any([data[each].blank for each in weight.columns], axis=0)
    if data.in_use.any() and not (counted & data.in_use).any():
        raise UserError(f"No row in use has a weight above zero in {name}. Change the weights {WAY_OUT}.")
    return data if counted.all() else data.keeping(counted)


def sample_design(data: Dataset, rows: Ints) -> SampleDesign | None:
    """
    For those rows, if the table has sampling weights. With strata or clusters they are a subpopulation of the whole
    sample; with neither, they are the sample.
    """
    weight, weights = data.study.weight, data.sampling_weights
    if weight is None or weights is None:
        return None
    sample = rows
    if weight.strata or weight.clusters:
        sample = np.flatnonzero((weights > 0) & ~np.any([data[name].blank for name in weight.columns], axis=0))

    def groups(*names: str | None) -> tuple[Ints, Ints]:
        keys = [data[name].take(sample) for name in names if name]
        return groups_of(keys, len(sample)) if keys else (np.zeros(len(sample), np.int64), np.zeros(1, np.int64))

    stratum, first_rows = groups(weight.strata)
    cluster, firsts = groups(weight.strata, weight.clusters) if weight.clusters else (np.arange(len(sample)),) * 2
    if len(lonely := np.flatnonzero(np.bincount(stratum[firsts]) < 2)):
        row, unit = int(sample[first_rows[lonely[0]]]), "cluster" if weight.clusters else "row"
        where = f"The stratum {words.quoted(data[weight.strata].cell(row))}" if weight.strata else "The sample"
        raise UserError(f"{where} has only one {unit}, which gives no standard error. Merge strata, or add rows.")
    return SampleDesign(
        weights[rows], cluster if sample is rows else cluster[np.searchsorted(sample, rows)], stratum[firsts]
    )
