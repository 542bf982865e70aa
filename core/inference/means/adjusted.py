"""A regression's adjusted means, as emmeans gives them: other numbers at their means, other levels weighted equally."""

import math
from dataclasses import replace
from itertools import product

import numpy as np

from core import words
from core.arrays import Array, Floats, Ints
from core.design.design import Design
from core.design.variable import Variable
from core.errors import UserError
from core.inference.means.comparisons import ADJUSTED_P, compare
from core.inference.means.groups import Factor, Groups
from core.inference.means.nesting import nested_rows
from core.inference.means.options import MeansOptions
from core.inference.means.report import MeansReport, can_compare, means_report
from core.inference.regression.tables import estimate_columns
from core.models.equation import Equation
from core.models.scale import Scale
from core.options.means_fields import Contrast
from core.plots.shown import Shown
from core.results.notice import ChangeOptions, Notice
from core.results.table import Heading, Table
from core.stats.adjust import ADJUSTMENTS, adjusted
from core.task import Task

MOST_MEANS = 2000
_HELD = {False: "Other numbers are held at their means.", True: "Other categories' levels count equally."}
_SIZE = Heading("n", "n", "How many rows of the group were used.", "count")


def adjusted_means(
    fit: Equation, options: MeansOptions, scale: Scale, confidence: float, excluded: Ints, task: Task
) -> MeansReport:
    design = fit.design
    if not (names := options.grouping(design.data)):
        return MeansReport()
    variables = [design.variables[name] for name in (*names, *filter(None, [options.within]))]
    settings = [design.settings(variable.name) for variable in variables]
    if (count := math.prod(map(len, settings))) > MOST_MEANS:
        raise UserError(
            f"Means by {words.quoted_listing(v.name for v in variables)} would be {words.whole(count)} groups, and "
            "the limit is "
            f"{words.whole(MOST_MEANS)}. Choose fewer columns, or merge some levels."
        )
    grid = np.array(list(product(*reversed(settings))))[:, ::-1]
    rows = nested_rows(design, {v.name: grid[:, i] for i, v in enumerate(variables)}, count)
    factors = tuple(
        Factor(v.name, v.column.noun, tuple(map(v.column.spoken, own)))
        for v, own in zip(variables, settings, strict=True)
    )
    groups = Groups(factors, fit.estimate(rows, strict=True), scale, confidence, split=options.within is not None)

    comparisons = None
    if options.comparisons != "none" and can_compare(groups):
        references = [variable.model_codes[0] for variable in variables[: len(names)]]
        control = int(np.all(grid[:, : len(names)] == references, axis=1).argmax())
        comparisons = compare(
            groups,
            lambda first, second: fit.estimate(rows[first] - rows[second], strict=True),
            options.adjust,
            task,
            control if options.comparisons == "control" else None,
            lambda first, second: fit.coefficients.correlations(rows[first] - rows[second]),
        )
    others = [other.column.noun for other in design.variables.values() if other not in variables]
    kinds = {other.is_category for other in design.variables.values() if other not in variables}
    note = " ".join(_HELD[kind] for kind in sorted(kinds))
    note += fit.errors_note
    sizes = [(_SIZE, _sizes(design, variables))] if all(v.is_category for v in variables) else []
    report = means_report(
        groups, comparisons, Shown(design.data, design.rows, excluded), options.marks, others, note, sizes
    )
    if any(contrast.weights for contrast in options.contrasts):
        report = replace(report, tables=(*report.tables, _contrast_table(fit, groups, rows, options)))
    hidden = [other for name in names for other in design.partners(name) if design.variables[other] not in variables]
    notices = (_averaged_over(names, hidden[0], options),) if hidden else ()
    return replace(report, notices=notices, by=tuple(variable.name for variable in variables))


def _sizes(design: Design, variables: list[Variable]) -> Array:
    places, shape = [np.searchsorted(v.codes, v.values) for v in variables], [len(v.codes) for v in variables]
    return np.bincount(np.ravel_multi_index(places, shape, order="F"), design.frequencies, math.prod(shape))


def _averaged_over(names: tuple[str, ...], partner: str, options: MeansOptions) -> Notice:
    text = (
        f"The model lets the differences by {words.quoted_listing(names)} depend on {words.quoted(partner)}. "
        "These means average over that, and can hide it."
    )
    remedies = () if options.within else (ChangeOptions("Compare separately", {"within": partner}),)
    return Notice(
        code="averaged_interaction", level="note", title="An interaction is averaged over", text=text, remedies=remedies
    )


def _weights(contrast: Contrast, title: str, groups: Groups) -> Floats:
    keys = ["|".join(groups.cells[group][: len(groups.compared)]) for group in groups.families[0]]
    if unknown := [key for key, weight in contrast.weights.items() if weight and key not in keys]:
        raise UserError(
            f"{words.quoted(title)} gives a weight to {words.quoted(unknown[0])}, but the groups are "
            f"{words.quoted_listing(keys)}. Change that contrast, or remove it."
        )
    return np.array([contrast.weights.get(key, 0.0) for key in keys])


def _contrast_table(fit: Equation, groups: Groups, rows: Floats, options: MeansOptions) -> Table:
    titles = [contrast.name or f"Contrast {i}" for i, contrast in enumerate(options.contrasts, 1)]
    weights = np.array([_weights(c, title, groups) for c, title in zip(options.contrasts, titles, strict=True)])
    found = fit.estimate(np.vstack([weights @ rows[family] for family in groups.families]), strict=True)
    names = [title + groups.setting(family[0]) for family in groups.families for title in titles]
    columns, note = estimate_columns(found, groups.confidence, "The weighted sum of the means."), ""
    if options.adjust != "none" and len(titles) > 1:
        method = options.adjust if options.adjust in ADJUSTMENTS else "holm"
        columns.append((ADJUSTED_P, np.concatenate([adjusted(p, method) for p in found.p.reshape(-1, len(titles))])))
        note = f"Adjusted by the {ADJUSTMENTS[method]} method; the intervals are not."
    if lopsided := [
        title for title, own in zip(titles, weights, strict=True) if abs(own.sum()) > 1e-9 * np.abs(own).sum()
    ]:
        note += (
            f" The weights of {words.quoted_listing(lopsided)} do not add up to zero, so it is not a pure comparison."
        )
    return Table.of(
        "contrasts",
        "Your contrasts",
        "Contrast",
        zip(names, names, strict=True),
        columns,
        note=note.strip(),
        unfolded=True,
    )
