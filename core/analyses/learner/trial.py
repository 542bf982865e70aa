"""A learner's cross-validation: what it predicts for rows that it has not seen, and which columns it leans on."""

from dataclasses import dataclass

import numpy as np

from core import words
from core.analyses.learner.options import LearnerOptions
from core.arrays import Floats, Ints
from core.data.dataset import Dataset
from core.design.design import refuse_constant, refuse_extreme
from core.design.model_rows import model_rows
from core.design.rows import Rows, complete_rows
from core.design.wide import together_in
from core.errors import UserError
from core.models.learned import GappyDesign, Lesson
from core.options.terms import columns_in
from core.stats.learners import shuffled_losses, trained
from core.task import Task

_FEWEST = 10


def lesson_of(options: LearnerOptions, data: Dataset) -> tuple[Lesson, Rows]:
    """Trees find interactions and curves for themselves, so only a term's columns count."""
    outcome, names = options.outcome or "", columns_in(options.terms)
    rows = model_rows(data, outcome, ((outcome,),) * (outcome in names), None, [*filter(None, [options.keep_together])])
    for name in names:
        if data[name].blank[rows.used].all():
            complete_rows(data, [outcome, name])
    together = together_in(options, data, rows.used, (outcome, *names))
    design = GappyDesign(data, rows.used, tuple((name,) for name in names), together=together)
    if design.cases < _FEWEST:
        raise UserError(f"This needs at least {_FEWEST} rows to learn from, and has {design.cases}. Add more.")
    refuse_constant(design.variable(data[outcome]), "so there is nothing to predict. Choose another outcome")
    for each in (design.variable(data[outcome]), *design.variables.values()):
        refuse_extreme(each)
    return Lesson.of(design, data[outcome], options.method), rows


@dataclass(frozen=True, eq=False)
class Trial:
    folds: Ints
    # Each fold's own number of leaves, rounds or neighbours.
    settings: list[int]
    predicted: Floats
    # Each case's squared error: the model's, and that of the other folds' average.
    missed: Floats
    baseline: Floats
    # Folds × columns, as shares of the baseline's error.
    importances: Floats

    @classmethod
    def of(cls, lesson: Lesson, options: LearnerOptions, seed: int, task: Task) -> "Trial":
        examples, together = lesson.examples, lesson.design.together
        if not (folds := examples.folds(options.folds, seed)).any():
            raise UserError(f"{words.quoted(together or '')} is the same in every row, so no group can be held out.")
        predicted, guessed = np.empty((2, *examples.y.shape))
        settings, added = [], []
        for fold in range(count := folds.max() + 1):
            held, rest = examples.take(folds == fold), examples.take(folds != fold)
            model = trained(options.method, rest, options.size, seed, task.share(fold, count))
            predicted[folds == fold], guessed[folds == fold] = model.predict(held.x, task), rest.y.mean(axis=0)
            settings.append(model.setting)
            added.append(shuffled_losses(model, held, lesson.encoding.sources, seed, task))
        missed, baseline = (np.sum((each - examples.y) ** 2, axis=1) for each in (predicted, guessed))
        return cls(folds, settings, predicted, missed, baseline, np.array(added) / baseline.mean())

    @property
    def skill(self) -> float:
        return float(1 - self.missed.sum() / self.baseline.sum())

    def skill_se(self, groups: Ints | None) -> float:
        """Between rows, or between the groups that were held out together."""
        parts = (1 - self.skill) * self.baseline - self.missed
        parts = parts if groups is None else np.bincount(groups, parts)
        return float(np.sqrt(len(parts)) * parts.std(ddof=1) / self.baseline.sum())
