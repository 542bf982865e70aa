"""The tests, from columns or from models, on the rows that have them all."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from core import words
from core.analyses.roc.options import RocOptions
from core.analysis import Context, ModelSource
from core.arrays import Floats, Ints
from core.data.column import Column, Kind
from core.design.events import Events
from core.design.rows import Rows, complete_rows
from core.errors import UserError
from core.inference.validation.named_model import NamedModel
from core.options.models import outcomes_of
from core.stats.diagnostic import Roc, accuracy
from core.stats.linear.blocks import repeated
from core.task import Task

MOST_TESTS, FOLDS = 20, 10


@dataclass(frozen=True, eq=False)
class Marker:
    column: Column
    # −1 where lower is positive.
    sign: int
    roc: Roc
    # As given, on the column's own scale.
    chosen: float | None
    options: RocOptions
    model: NamedModel | None

    @property
    def name(self) -> str:
        return self.column.name

    @property
    def is_yes_no(self) -> bool:
        return len(self.roc.cutoffs) == 2

    @property
    def cutoff(self) -> float:
        """On the scale of the scores."""
        if self.chosen is not None:
            return self.sign * self.chosen
        return float(self.roc.cutoffs[1]) if self.is_yes_no else self.roc.youden[1]

    @property
    def is_tuned(self) -> bool:
        return self.chosen is None and len(self.roc.cutoffs) > 2

    def shortened(self, score: float) -> float:
        """The shortest number that parts the rows as this cut-off does, on the column's own scale."""
        cutoffs, place = self.roc.cutoffs, int(np.searchsorted(self.roc.cutoffs, score))
        if not 0 < place < len(cutoffs):
            return self.sign * float(cutoffs[-1] if place else cutoffs[0])
        scales = (10.0 ** (words.decimals_for(cutoffs[place], digits)) for digits in range(3, 13))
        tried = (float(np.floor(np.round(cutoffs[place] * scale, 3)) / scale) for scale in scales)
        return self.sign * next(
            (each for each in tried if cutoffs[place - 1] < each <= cutoffs[place]), float(cutoffs[place])
        )

    @property
    def rule(self) -> str:
        """ "0.22 or more"."""
        own = self.shortened(self.cutoff)
        if self.column.kind is Kind.CATEGORY and self.cutoff <= self.roc.cutoffs[-1]:
            level = self.column.levels[int(np.flatnonzero(self.column.scores == own)[0])]
            return level if self.is_yes_no else f"{level} or {'higher' if self.sign > 0 else 'lower'}"
        return f"{words.exact(own if self.chosen is None else self.chosen)} or {'more' if self.sign > 0 else 'less'}"

    @cached_property
    def accuracy(self) -> Floats:
        return accuracy(self.roc.confusion(self.cutoff), self.options.confidence, self.options.prevalence)

    def held_out_auc(self, rows: Ints, seed: int, task: Task) -> float:
        """Of a model, from each row's chance by a refit without its fold. Events are dealt evenly among the folds."""
        assert self.model
        order = np.lexsort((np.random.default_rng(abs(seed)).random(len(rows)), self.roc.events))
        chances = np.empty(len(rows))
        for fold in range(min(FOLDS, len(rows))):
            held = order[fold::FOLDS]
            learnt = np.setdiff1d(self.model.design.rows, rows[held])
            try:
                chances[held] = self.model.held_out(learnt, rows[held], {}, task.share(fold, FOLDS))[0]
            except UserError:
                return np.nan
        return Roc.of(chances, self.roc.events, self.roc.counts).auc if np.isfinite(chances).all() else np.nan


def _chances(source: ModelSource, task: Task) -> tuple[NamedModel, Column]:
    named = NamedModel.of(source, task)
    fit, title = named.fit, words.quoted(source.title)
    rows = fit.design.rows
    if not (fit.outcome_kind == "yes_no" and fit.predicts_chances) or fit.trials is not None or fit.weight_columns:
        raise UserError(f"{title} is not an unweighted model of one yes or no in each row. Untick it under “Models”.")
    if not fit.converged:
        raise UserError(f"The fit of {title} did not settle, so it has no chances. See its warning.")
    values = np.full(len(fit.design.data), np.nan)
    # Rows with equal values must be tied.
    values[rows] = fit.predict_rows(rows, task)[0].round(13)
    return named, Column(source.title, Kind.NUMBER, values)


def _scores(column: Column, rows: Ints) -> Floats:
    if column.kind is not Kind.CATEGORY:
        return column.values[rows]
    if not column.has_given_order and np.count_nonzero(np.bincount(column.values[rows])) > 2:
        raise UserError(
            f"The levels of {words.quoted(column.name)} have no order. Make it an ordered scale from its heading in "
            "the table, or remove it from “Tests”."
        )
    return column.scores[column.values[rows]]


def markers_of(options: RocOptions, context: Context) -> tuple[list[Marker], Events, Rows]:
    data, tests = context.data, list[tuple[NamedModel | None, Column]]()
    if len(options.tested) + len(context.models) > MOST_TESTS:
        raise UserError(f"Up to {MOST_TESTS} tests can be compared at once. Remove some.")
    tests += [(None, data[name]) for name in options.tested]
    for source in context.models:
        named, column = _chances(source, context.task.part(0, 0.1))
        name = "the model" if len(context.models) == 1 else words.quoted(source.title)
        tests.append((named, replace(column, name=words.unused_name(name, data.names))))
        data = data.with_column(tests[-1][1])
    outcome = options.outcome or next((outcomes_of(each.options)[0] for each in context.models), None)
    if not (outcome and tests):
        raise UserError("The model that this asks about is no longer in the project. Choose another under “Models”.")
    if outcome in options.tested:
        raise UserError(f"{words.quoted(outcome)} is in two places. Remove it from one of them.")
    rows = complete_rows(data, [outcome, *(column.name for _, column in tests)])
    truths = {named.title: named.targets[0].values[rows.used] == 1 for named, _ in tests if named}
    first = next((data[outcome].cell(rows.used[own.argmax()]) for own in truths.values() if own.any()), None)
    events = Events.of(data[outcome], rows.used, options.event or first).of_both_kinds()
    happened = events.happened
    if wrong := [title for title, own in truths.items() if np.any(own != happened)]:
        raise UserError(f"{words.quoted(wrong[0])} is not a model of {events.told}. Untick it, or change “Event”.")
    counts = repeated(np.ones(len(happened)), None if data.frequencies is None else data.frequencies[rows.used])
    markers: list[Marker] = []
    for model, column in tests:
        context.task.check()
        sign = -1 if column.name in options.lower else 1
        roc = Roc.of(sign * _scores(column, rows.used), happened, counts)
        markers.append(Marker(column, sign, roc, None if markers else options.cutoff, options, model))
    return markers, events, rows
