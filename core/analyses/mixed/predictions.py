"""Predictions for a group that the model has seen, or for a new one."""

from dataclasses import replace

import numpy as np

from core import words
from core.analyses.mixed.tables import group_name
from core.data.cells.rules import as_cell
from core.errors import UserError
from core.inference.regression.cases import Cases, predicted_columns
from core.models.grouped import GroupedFit
from core.models.groupings import RandomFactor
from core.models.mixed import MixedFit
from core.options.model_fields import Case
from core.results.table import Table
from core.stats.estimates import Estimates


def prediction_table(fit: MixedFit, typed: tuple[Case, ...], confidence: float) -> Table:
    slopes = tuple(slope for each in fit.random for slope in each.design.terms)
    cases = Cases.of(replace(fit.design, terms=fit.design.terms + slopes), typed)
    design_rows = fit.design.model_matrix(cases.frame, len(typed)).T
    overall = fit.estimate(design_rows)
    along = fit.coefficients.shifted(design_rows) @ fit.fixed.ordinary.inverse
    lines = [each.zt(cases.frame, len(typed)) for each in fit.random]
    values, errors, unseen, labels = overall.value.copy(), np.empty(len(typed)), np.zeros(len(typed)), []
    for i, case in enumerate(typed):
        groups, names = known_groups(fit, case), []
        for place, each in enumerate(fit.random):
            if place in groups:
                values[i] += fit.unit * lines[place][:, i] @ fit.solution.blups[place][:, groups[place]]
                names.append(group_name(each.term.group, each.groups.levels[groups[place]]))
            else:
                unseen[i] += fit.added_variance(place, lines[place])[i]
                names.append(f"a new {each.term.label}")
        known = {place: (group, lines[place][:, i]) for place, group in groups.items()}
        errors[i] = fit.unit * np.sqrt(fit.solution.error_variance(along[i], known))
        labels.append(", ".join(filter(None, [cases.labels[i], *names])))
    one_row = np.sqrt(errors**2 + unseen + fit.sigma_at_unit_weight**2)
    columns = predicted_columns(Estimates(values, errors, overall.df), one_row, confidence)
    note = (
        "The confidence interval (CI) is for the average of a named group, or else of all groups. The prediction "
        "interval (PI) is for one new row: it adds the scatter of rows and, for a new group, that of groups."
    )
    note += " The new row is taken to have a weight of 1." * bool(fit.fixed.weights)
    return replace(cases, labels=labels).table(columns, note)


def known_groups(fit: GroupedFit, case: Case) -> dict[int, int]:
    """By the grouping's position. Naming a group also names those that it lies within."""
    named = {p: _group(each, case) for p, each in enumerate(fit.random) if all(n in case for n in each.term.group)}
    known = dict(named)
    for place, group in named.items():
        inner = fit.random[place]
        for other, outer in enumerate(fit.random):
            parents = inner.grouping.within(outer.grouping)
            if parents is not None and known.setdefault(other, int(parents[group])) != parents[group]:
                raise UserError(
                    f"A prediction puts {group_name(inner.term.group, inner.groups.levels[group])} in another "
                    f"{outer.term.label} than the data do. Leave {words.quoted(outer.term.label)} empty."
                )
    return known


def _group(each: RandomFactor, case: Case) -> int:
    levels = tuple(as_cell(case[name]) for name in dict.fromkeys(each.term.group))
    if levels not in each.groups.levels:
        raise UserError(
            f"A prediction is for {group_name(each.term.group, levels)}, which is not in the rows used. Correct it, or "
            "leave it empty to predict for a new group."
        )
    return each.groups.levels.index(levels)
