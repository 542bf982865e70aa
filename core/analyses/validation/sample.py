"""The rows that a model is tested on, and what there is to say about the others."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from core import words
from core.analyses.validation.options import ValidationOptions
from core.analysis import Context
from core.arrays import Bools, Floats, Ints
from core.data.column import Column, Kind
from core.data.dataset import Dataset
from core.data.keys import unordered_groups
from core.design.rows import complete_rows, left_out
from core.errors import UserError
from core.inference.validation.named_model import NamedModel
from core.inference.validation.new_rows import NewRows, observed_in, refuse_unscorable, values_in
from core.inference.validation.scores import Scores
from core.inference.validation.tested import TestedModel
from core.options.models import outcomes_of
from core.results.notice import Notice

_FEWEST = 3
_NO_OUTCOMES = " If the outcomes are not known, go to the model and choose “Apply to a new file”."


@dataclass(frozen=True, eq=False)
class Sample:
    source: TestedModel
    data: Dataset
    # As the model's own table has it.
    outcome: Column
    new: NewRows
    rows: Ints
    scores: Scores
    # The columns that went through the model's steps.
    prepared: tuple[str, ...]
    notices: tuple[Notice, ...]

    @classmethod
    def of(cls, options: ValidationOptions, context: Context) -> "Sample":
        data, task, source = context.data, context.task, next(iter(context.models), None)
        if not isinstance(source, TestedModel):
            raise UserError("The model that this tests is no longer in the project. Choose another under “Model”.")
        in_use = complete_rows(data, [])
        model = NamedModel.of(source, task.part(0, 0.7))
        refuse_unscorable(model)
        if any(each.code == "ignores_blank_code" for each in source.result(task.part(0.7, 0.7)).findings.notices):
            raise UserError(f"{words.quoted(model.title)} has no answer yet. Go to it, and deal with its warning.")
        outcome = outcomes_of(source.options)[0]
        names = [outcome, *model.needs]
        prepared = source.prepared(names, data, task.part(0.7, 0.8))
        if missing := [name for name in names if name not in prepared and name not in data]:
            raise UserError(
                f"The model needs {words.quoted_listing(missing)}, which this table lacks. "
                f"Add or rename columns to match.{_NO_OUTCOMES * (outcome in missing)}"
            )
        given = {name: prepared.get(name) or data[name] for name in names}
        new, observed = NewRows.of(model, given, len(data), task.part(0.8, 0.9)), observed_in(model, given[outcome])
        usable = np.isfinite(observed + new.predicted).all(axis=0)
        rows, lost = np.flatnonzero(data.in_use & usable), data.in_use & ~usable
        unseen = new.unseen | {outcome: np.isnan(observed[0]) & ~given[outcome].blank}
        why = words.long_listing(_reasons(given, {outcome: given[outcome].blank} | new.blank, unseen, lost))
        if data.cases_in(rows) < _FEWEST:
            way_out = f"The others are left out {why}. Mend those." if why else "Add more."
            raise UserError(f"This needs at least {_FEWEST} rows to score, and has {len(rows)}. {way_out}")
        if not np.ptp(observed[:, rows], axis=1).any():
            raise UserError(f"{words.quoted(outcome)} is the same in every row that can be scored. Add other rows.")
        counts = np.ones(len(rows)) if data.frequencies is None else data.frequencies[rows]
        scores = Scores(model, observed[:, rows], new.predicted[:, rows], counts, options.confidence, options.threshold)
        notices = (*([left_out(data, np.flatnonzero(lost), why)] if why else []), *in_use.notices)
        return cls(source, data, model.design.data[outcome], new, rows, scores, tuple(prepared), notices)

    @property
    def levels(self) -> list[str]:
        """Of an outcome of categories, with any event last."""
        model = self.scores.model
        if model.fit.levels:
            return list(model.fit.levels)
        rows, named = model.design.rows, []
        for side in (0, 1):
            own = rows[model.targets[0].values[rows] == side]
            codes, firsts = np.unique(self.outcome.values[own], return_index=True)
            spoken = self.outcome.spoken(codes[0]) if self.outcome.levels else self.outcome.cell(own[firsts[0]])
            named.append(spoken if len(codes) == 1 else "any other")
        return named

    def seen_before(self) -> Bools:
        """Which of the rows the model was fitted to. In another table, those alike beyond what chance would give."""
        model = self.scores.model
        fitted, count = model.design.rows, len(self.rows)
        if not self.source.table:
            return np.isin(self.data.row_ids[self.rows], model.design.data.row_ids[fitted])
        pairs: list[tuple[Floats, Floats]] = [
            *((model.design.data[name].values[fitted], own[self.rows]) for name, own in self.new.frame.items()),
            *((y.values[fitted], own) for y, own in zip(model.targets, self.scores.observed, strict=True)),
        ]
        columns = [Column("", Kind.NUMBER, np.concatenate(each).astype(float)) for each in pairs]
        groups, kinds = unordered_groups(columns, len(fitted) + count)
        old, new = (np.bincount(each, minlength=kinds) for each in np.split(groups, [len(fitted)]))
        alike = old[groups[len(fitted) :]] > 0
        # A fresh row has a twin among those fitted about as often as they have among themselves.
        by_chance = (old[old > 1].sum() + 1) / (len(fitted) + 1)
        spread = np.sqrt(count * by_chance * (1 - by_chance) * (1 + count / len(fitted)))
        return alike & bool(np.array_equal(old, new) or alike.sum() > count * by_chance + 3 * spread)


def _reasons(
    given: Mapping[str, Column], blank: Mapping[str, Bools], unseen: Mapping[str, Bools], lost: Bools
) -> Iterator[str]:
    """A row counts under the first that holds of it."""
    left = lost.copy()
    for marks in (blank, unseen):
        for name, rows in marks.items():
            if (own := rows & left).any():
                what = "a blank" if marks is blank else f"the new level {values_in(given[name], own)}"
                yield f"for {what} in {name} ({words.whole(own.sum())})"
                left &= ~own
    if left.any():
        yield f"for values that the model has no prediction at ({words.whole(left.sum())})"
