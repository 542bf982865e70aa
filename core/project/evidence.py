"""Adds to any result the plots that only its warnings need, and the way out of losing many rows to blanks."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import msgspec
import numpy as np

from core import words
from core.analysis import Context
from core.analysis.result import Result
from core.arrays import Ints
from core.data.dataset import Dataset
from core.design.rows import complete_rows
from core.errors import UserError
from core.late import late
from core.options.base import Options
from core.options.fields import ColumnsField
from core.options.model_fields import TermsField
from core.options.models import fits_a_model
from core.plots.bars import lying_bars
from core.plots.weighing import weighed
from core.results.findings import PlotOffer
from core.results.notice import ChangeOptions, Notice, Remedy, level_for
from core.results.plot import Axis, Members, PlotSpec
from core.stats.sampling import largest
from core.stats.weighted import Weighted
from core.task import Task

_BLANKS, _MOST_BARS = "blanks", 15


def with_evidence(run: Callable[[Any, Context], Result], options: Options, context: Context) -> Result:
    result, data = run(options, context), context.data
    offers, notices = list(result.plots), []
    for notice in result.findings.notices:
        if notice.code == "rows_dropped" and notice.level == "warning":
            notice = _about_blanks(notice, result, options, data, data.rows_of(notice.row_ids))
        if notice.plot and all(offer.key != notice.plot for offer in offers):
            offers += filter(None, [_offer(notice, result, options, data)])
        notices.append(notice)
    findings = msgspec.structs.replace(result.findings, notices=tuple(notices))
    if data.study.weight:
        offers = [replace(offer, build=partial(_weighed, offer.build, data)) for offer in offers]
    return replace(result, findings=findings, plots=tuple(offers))


def _weighed(build: Callable[[Task], PlotSpec], data: Dataset, task: Task) -> PlotSpec:
    return weighed(build(task), data)


def _offer(notice: Notice, result: Result, options: Options, data: Dataset) -> PlotOffer | None:
    # These need SciPy, which the first window must not wait for.
    from core.inference.checks.evidence import offer_for
    from core.inference.multivariate.matrix import SPREADS

    if notice.plot == _BLANKS:
        return PlotOffer(_BLANKS, "Blanks", partial(_blanks_plot, data, options, notice.row_ids), panel=1)
    if notice.plot == SPREADS:
        return PlotOffer(SPREADS, "Spread of each column", partial(_spreads_plot, data, options), panel=1)
    return offer_for(result.fit, notice.plot, options.columns_used()) if result.fit and result.fit.equations else None


def _blank_counts(data: Dataset, options: Options, rows: Ints) -> dict[str, int]:
    """Commonest first."""
    names = [name for name in options.columns_used() if data[name].blank_count]
    counts = np.array([np.count_nonzero(data[name].blank[rows]) for name in names], float)
    return {names[i]: int(counts[i]) for i in largest(counts, _MOST_BARS) if counts[i]}


def _about_blanks(notice: Notice, result: Result, options: Options, data: Dataset, rows: Ints) -> Notice:
    counts = _blank_counts(data, options, rows)
    remedies = next((found for name in counts if (found := _doing_without(name, options, data, rows))), ())
    if counts and fits_a_model(options) and not late("core.inference.imputing").why_not(result.fit):
        remedies = (ChangeOptions("Fill in the blanks", {"impute": True}), *remedies)
    return msgspec.structs.replace(notice, level=level_for(remedies), plot=_BLANKS if counts else "", remedies=remedies)


def _doing_without(name: str, options: Options, data: Dataset, rows: Ints) -> tuple[Remedy, ...]:
    """If the analysis can go on without the column, and would win back a fair part of the rows."""
    changes: dict[str, Any] = {}
    for option in options.form():
        value = getattr(options, option.attribute)
        if isinstance(option.field, TermsField):
            changes[option.recipe_name] = [list(term) for term in value if name not in term]
        elif isinstance(option.field, ColumnsField):
            changes[option.recipe_name] = [each for each in value if each != name]
    try:
        smaller = options.from_recipe(options.to_recipe() | changes).changed()
        smaller.check(data)
    except UserError:
        return ()
    lost = np.zeros(len(rows), bool)
    for column in (data[each] for each in smaller.columns_used() if data[each].blank_count):
        lost |= column.blank[rows]
    return (ChangeOptions(f"Do without {name}", changes),) if lost.mean() < 0.8 else ()


def _blanks_plot(data: Dataset, options: Options, ids: Ints, task: Task) -> PlotSpec:
    rows = data.rows_of(ids)
    counts, total = _blank_counts(data, options, rows), np.count_nonzero(data.in_use)
    blank = [rows[data[name].blank[rows]] for name in counts]
    at, sizes = np.arange(len(counts)), np.array(list(counts.values()))
    members = Members(np.concatenate(blank), np.repeat(at, sizes))
    tips = tuple(f"{name}\n{words.count(count, 'blank')}" for name, count in counts.items())
    bars = lying_bars(100 * sizes / total, tips, members)
    axes = Axis("Rows that are blank (%)", limits=(0, 100)), Axis("", tuple(counts), inverted=True)
    return PlotSpec(*axes, (bars,), data.row_ids, advice="Click a bar to select its rows.")


def _spreads_plot(data: Dataset, options: Options, task: Task) -> PlotSpec:
    names = next(value for field, value in options.applicable() if isinstance(field, ColumnsField))
    rows = complete_rows(data, names).used
    cases = None if data.frequencies is None else data.frequencies[rows]
    sds = np.array([Weighted(data[name].values[rows], cases).sd for name in names])
    drawn = largest(sds, _MOST_BARS)
    bars = lying_bars(sds[drawn])
    axes = Axis("Standard deviation"), Axis("", tuple(names[i] for i in drawn), inverted=True)
    return PlotSpec(*axes, (bars,), caption="Unscaled, a column counts for the square of its bar.")
