"""The rows that checks are made on."""

from dataclasses import replace
from typing import TypeVar

import msgspec
import numpy as np

from core.design.design import Design
from core.errors import UserError
from core.models.base import Model
from core.stats.sampling import at_most
from core.task import Task

MOST_CASES = 200_000
# A check that refits takes at least this many rows, and more to have this many events.
_FEWEST_REFITTED, _MOST_REFITTED, _EVENTS = 4000, 50_000, 500
_MOST_OUTER_GROUPS, _FEWEST_WHOLE_GROUPS = 150, 30

F = TypeVar("F", bound=Model)


def as_cases(fit: F, task: Task, counted: bool = True) -> F | None:
    """
    The model of one row for each case that its rows stand for, if that can be fitted. Past `MOST_CASES` and the number
    of rows, they are an evenly spaced sample, so memory does not grow with the weights. Unless `counted`, only the
    table's own weights are undone.
    """
    design, own = fit.design, fit.case_counts if counted else None
    counts = [each for each in (design.frequencies, own) if each is not None]
    if not counts or design.data.sampling_weights is not None:
        return fit
    ends = np.cumsum(np.prod(counts, axis=0))
    ends = np.rint(ends * min(max(MOST_CASES, len(ends)) / ends[-1], 1)).astype(int)
    data = replace(design.data, study=msgspec.structs.replace(design.data.study, weight=None))
    cases = replace(design, data=data, rows=np.repeat(design.rows, np.diff(ends, prepend=0)))
    return refitted(fit if own is None else fit.unweighted(), cases, task)


def refitted(fit: F, design: Design, task: Task) -> F | None:
    try:
        found = fit.refit(design, task)
    except UserError:
        return None
    return found if found.converged else None


def some_rows(fit: Model, events: float) -> Design:
    """All, or a sample that is quick to refit, with a mixed model's groups whole. `events` is their share of rows."""
    design, kept = fit.design, np.ones(len(fit.design.rows), bool)
    most = int(np.clip(_EVENTS / max(events, 1e-9), _FEWEST_REFITTED, _MOST_REFITTED))
    if len(kept) <= 2 * most:
        return design
    groupings = sorted(fit.random_effects.random if fit.random_effects else (), key=lambda each: each.count)
    for each in groupings[:-1]:
        kept &= np.isin(each.groups.codes, at_most(_MOST_OUTER_GROUPS, each.count, seed=1))
    if groupings and (wanted := groupings[-1].count * most // kept.sum()) >= _FEWEST_WHOLE_GROUPS:
        kept &= np.isin(groupings[-1].groups.codes, at_most(wanted, groupings[-1].count, seed=1))
    rows = design.rows[kept]
    return design.on_rows(rows[at_most(most, len(rows), seed=1)])
