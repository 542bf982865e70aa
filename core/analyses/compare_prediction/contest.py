"""Every model's predictions for the same held-out rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial, reduce
from typing import Any

import numpy as np

from core import words
from core.analyses.compare_prediction.options import CompareOptions
from core.analyses.compare_prediction.weighting import Weighting
from core.analysis import Context, ModelSource, source_of
from core.arrays import Array, Floats, Ints
from core.data.column import Column, Kind
from core.design.rows import complete_rows, left_out, with_contrast
from core.design.variable import Variable
from core.design.wide import FEWEST_ROWS, Shared, deal_for, together_in
from core.errors import UserError
from core.inference.validation.named_model import NamedModel
from core.inference.validation.report import cross_validated
from core.options.terms import columns_in
from core.results.notice import ChangeOptions, Notice, warning
from core.stats.glm.classification import RocCurve
from core.task import Task

BASELINE = "Baseline"
# By title: what a paper calls each of the usual models, and the method of those that are learners.
USUAL = {
    "Linear": "linear regression",
    "Logistic": "logistic regression",
    "Multinomial": "multinomial logistic regression",
    "Lasso": "lasso regression",
    "Ridge": "ridge regression",
    "PLS": "partial least squares (PLS) regression",
    "Random forest": "a random forest",
    "Boosting": "gradient boosting",
}
LEARNERS = {"Random forest": "forest", "Boosting": "boosting"}


@dataclass(frozen=True, eq=False)
class Contest:
    # The baseline first.
    titles: list[str]
    models: list[NamedModel]
    targets: list[Column]
    rows: Ints
    folds: Ints
    # They average 1.
    weights: Floats
    # Models × targets × rows.
    predicted: Floats
    notices: list[Notice]
    remarks: tuple[str, ...]
    # False if the models also learnt from rows that they could not predict, which are not among `rows`.
    all_scored: bool
    cases: int
    # The column whose rows were held out together.
    together: str | None

    @classmethod
    def of(cls, options: CompareOptions, context: Context) -> "Contest":
        data, task, failures = context.data, context.task, dict[str, str]()
        entrants = entrants_of(options, context)
        if not entrants:
            raise UserError("The models to compare are not in the project. Tick others, or start a new comparison.")
        models = []
        for place, entrant in enumerate(entrants):
            try:
                models.append(_scorable(NamedModel.of(entrant, task.part(0, 0.1).share(place, len(entrants)))))
            except UserError as error:
                failures[entrant.title] = str(error)
        _refuse_if_none(models, failures)
        targets = _shared_targets(models)
        usable = complete_rows(data, [*filter(None, [options.keep_together])])
        rows = reduce(partial(np.intersect1d, assume_unique=True), (m.design.rows for m in models), usable.used)
        if data.cases_in(rows) <= FEWEST_ROWS:
            raise UserError(f"The models share only {words.count(len(rows), 'row')}. Add rows, or fill in blanks.")
        notices = [notice for notice in usable.notices if notice.code != "rows_dropped"]
        if len(unshared := np.setdiff1d(np.flatnonzero(data.in_use), rows, assume_unique=True)):
            notice = left_out(data, unshared, "for blanks or filters, so that all models get the same rows")
            notices.append(notice if options.models else with_contrast(notice, data, data[options.outcome or ""], rows))
        together = together_in(options, data, rows, {name for m in models for name in columns_in(m.design.terms)})
        weighting = Weighting.of(data, rows, models, bool(together))
        rows, weights, models = weighting.rows, weighting.weights, weighting.models
        y = np.array([target.values[rows] for target in targets])
        strata = np.arange(1, len(y) + 1) @ y if models[0].fit.predicts_chances else None
        deal = deal_for(data, rows, options.folds, context.seed, together, strata)
        rows, y, folds, counts = rows[deal.places], y[:, deal.places], deal.folds, deal.counts
        weights = weights[deal.places] * (1 if counts is None else counts)
        sizes = weights.sum() - np.bincount(folds, weights)
        others = np.array([(line.sum() - np.bincount(folds, line)) / sizes for line in weights * y])
        titles, kept, predicted = [BASELINE], [], [others[:, folds]]
        for model, lines in _held_out(models, rows, folds, counts, failures, task.part(0.1, 1)).items():
            predicted.append(lines[[places_of(each, model)[0] for each in targets]])
            titles.append(words.unused_name(model.title, titles))
            kept.append(model)
        _refuse_if_none(kept, failures)
        scored = np.isfinite(predicted).all(axis=(0, 1))
        if len(np.unique(folds[scored])) < 2:
            raise UserError(
                "Held-out rows cannot be predicted, as their categories occur in no other fold. "
                "Take identifiers, and the column in “Keep together”, out of the predictors."
            )
        if not scored.all():
            notices.append(
                left_out(
                    data, np.unique(rows[~scored]), "because a model fitted to the other folds cannot predict them"
                )
            )
        for title, reason in failures.items():
            # The usual models were not asked for by name, and one that does not suit the data is no fault.
            unticked = [entrant.id for entrant in entrants if entrant.title != title]
            remedies = (ChangeOptions("Compare without it", {"models": unticked}),) * bool(options.models and unticked)
            notices.append(warning("model_failed", f"Not compared: {title}", reason, "skill", remedies))
        folds = np.unique(folds[scored], return_inverse=True)[1]
        weights, lines = weights[scored] / weights[scored].mean(), np.array(predicted)[:, :, scored]
        remarks = (*weighting.remarks, *(remark for model in kept for remark in model.remarks))
        rows, cases, whole = rows[scored], int(scored.sum() if counts is None else counts @ scored), bool(scored.all())
        return cls(titles, kept, targets, rows, folds, weights, lines, notices, remarks, whole, cases, together)

    @property
    def of_chances(self) -> bool:
        return all(model.fit.predicts_chances for model in self.models)

    @property
    def units(self) -> str:
        return "cases" if self.cases > len(self.rows) or np.any(np.diff(self.rows) == 0) else "rows"

    @property
    def how(self) -> str:
        return cross_validated(self.totals.shape[1], f"{words.whole(self.cases)} {self.units}")

    @cached_property
    def observed(self) -> Floats:
        return np.array([target.values[self.rows] for target in self.targets])

    @cached_property
    def is_yes_no(self) -> bool:
        """Whether each row is one event or non-event, and not a share of several."""
        return self.of_chances and len(self.observed) == 1 and not np.any(self.observed % 1)

    def ranking(self, place: int) -> RocCurve:
        """Of one model's held-out chances of a yes/no outcome."""
        chances, y = self.predicted[place, 0], self.observed[0]
        return RocCurve.of(chances, chances, self.weights * y, self.weights * (1 - y))

    @cached_property
    def totals(self) -> Floats:
        """The squared misses of each model (lines) in each fold."""
        misses = (np.sum((each - self.observed) ** 2, axis=0) for each in self.predicted)
        return np.array([np.bincount(self.folds, self.weights * each) for each in misses])

    def gain_over(self, place: int) -> tuple[Floats, Floats]:
        """The squared error that each model saves over that one, as a share of the baseline's, and its SE."""
        base = self.totals[0] / (self.totals[0].sum() or 1)
        saved = (self.totals[place] - self.totals) / (self.totals[0].sum() or 1)
        gains = saved.sum(axis=1)
        return gains, np.sqrt(len(base)) * np.std(saved - gains[:, None] * base, axis=1, ddof=1)


def entrants_of(options: CompareOptions, context: Context) -> Sequence[ModelSource]:
    return context.models if options.models else _usual(options, context)


def _usual(options: CompareOptions, context: Context) -> Sequence[ModelSource]:
    def model(title: str, key: str, **settings: Any) -> ModelSource:
        return source_of(title, key, context, terms=options.terms, **settings)

    outcome, together = options.outcome or "", {"keep_together": options.keep_together, "by_unit": options.by_unit}
    shrunk = [model(each.title(), "penalized", method=each, outcome=outcome, **together) for each in ("lasso", "ridge")]
    kinds = LEARNERS if options.learners else {}
    trees = [model(title, "learner", method=kind, outcome=outcome, **together) for title, kind in kinds.items()]
    if (column := context.data[outcome]).kind is Kind.CATEGORY:
        if len(Variable.of(column, complete_rows(context.data, [outcome]).used).codes) > 2:
            return [model("Multinomial", "glm", outcome=outcome), *trees]
        return [model("Logistic", "glm", outcome=outcome), *shrunk, *trees]
    pls = model("PLS", "component_regression", outcomes=(outcome,), **together)
    return [model("Linear", "linear", outcome=outcome), *shrunk, pls, *trees]


def _scorable(model: NamedModel) -> NamedModel:
    if model.fit.outcome_kind == "time":
        raise UserError("Rows that left before the event cannot be scored here. Compare such models' concordance.")
    return model


def _refuse_if_none(models: list[NamedModel], failures: dict[str, str]) -> None:
    if not models:
        title, reason = next(iter(failures.items()))
        raise UserError(f"There is no model to compare, not even {words.quoted(title)}. {reason}")


def places_of(target: Column, model: NamedModel) -> list[int]:
    """By its values, since a 0 or 1 outcome is a number to one model and a chance to another."""
    return [i for i, own in enumerate(model.targets) if np.array_equal(target.values, own.values, equal_nan=True)]


def _shared_targets(models: list[NamedModel]) -> list[Column]:
    first, shared = models[0], list(models[0].targets)
    for model in models[1:]:
        if not (shared := [target for target in shared if places_of(target, model)]):
            raise UserError(
                f"{words.quoted(first.title)} predicts {words.quoted(first.targets[0].name)}, but "
                f"{words.quoted(model.title)} predicts {words.quoted(model.targets[0].name)}. "
                "Tick models of one outcome."
            )
    return shared if first.fit.predicts_chances else shared[:1]


def _held_out(
    models: list[NamedModel], rows: Ints, folds: Ints, counts: Floats | None, failures: dict[str, str], task: Task
) -> dict[NamedModel, Floats]:
    """A model that cannot be fitted goes to `failures` instead."""
    predicted: dict[NamedModel, Floats] = {model: np.empty((len(model.targets), len(rows))) for model in models}
    count = folds.max() + 1
    for fold in range(count):
        held, others, shared = np.flatnonzero(folds == fold), rows[folds != fold], Shared()
        cases: Array | None = None if counts is None else np.bincount(rows, counts * (folds != fold))
        for part, (model, lines) in task.share(fold, count).shares(list(predicted.items())):
            try:
                lines[:, held] = model.held_out(others, rows[held], shared, part, cases)
            except UserError as error:
                failures[model.title] = f"It cannot be fitted without one of the folds. {error}"
                del predicted[model]
    return predicted
