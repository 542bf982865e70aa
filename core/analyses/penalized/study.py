"""The path of a penalised model and its cross-validation, which serve for any choice of penalty."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from core import words
from core.analyses.penalized.options import PenalizedOptions
from core.analyses.penalized.validation import Splits, chosen_near, validated
from core.arrays import Array, Floats, Ints
from core.data.column import Column, Kind
from core.design.variable import Variable
from core.design.wide import WideDesign
from core.errors import UserError
from core.models.outcome import yes_or_no
from core.models.regularized import RegularizedFit
from core.stats.glm.families import BINOMIAL, POISSON, Canonical
from core.stats.one_thread import one_thread
from core.stats.penalized.folds import ValidationCurve
from core.stats.penalized.newton import Newton
from core.stats.penalized.paths import Path, likelihood_path, squares_path, uneven_ridge_path
from core.stats.penalized.products import ExplicitGram
from core.stats.penalized.resampling import linearised_slopes
from core.stats.penalized.training import GramMoments, Training
from core.task import Task

_PENALTIES, _ROUGH, _FINE = 100, 1e-3, 1e-9
# With this many rows, and this many rows or events for each predictor, resampling is linearised.
_TALL, _ROWS_A_PREDICTOR, _BLOCKS = 2000, 50, 1000
_LIKELIHOODS = {"binomial": BINOMIAL, "poisson": POISSON}


@dataclass(frozen=True, eq=False)
class Learner:
    """The kind of model, apart from any rows."""

    options: PenalizedOptions
    outcome: Column
    # None for least squares.
    family: Canonical | None
    seed: int
    event: str = ""
    # For ridge, what each predictor's penalty is multiplied by.
    factors: Floats | None = None

    @classmethod
    def of(cls, options: PenalizedOptions, design: WideDesign, seed: int) -> "Learner":
        outcome = design.data[options.outcome or ""]
        family = options.family_for(outcome)
        if options.penalty is None and options.choose == "gcv" and (options.method, family) != ("ridge", "gaussian"):
            raise UserError("GCV is only for ridge with a number as the outcome. Change “Automatic penalty”.")
        name, values = words.quoted(outcome.name), outcome.values[design.rows]
        if outcome.kind is Kind.CATEGORY and family != "binomial":
            raise UserError(f"{name} holds categories. Under “Kind of outcome”, choose “Yes or no”.")
        if outcome.kind is Kind.CATEGORY and options.event is None and len(np.unique(values)) > 2:
            raise UserError(f"{name} has more than two categories. Under “Event”, choose the one to predict.")
        if outcome.kind is Kind.NUMBER and family == "binomial" and not np.isin(values, (0, 1)).all():
            raise UserError(f"{name} is not all 0 or 1. Treat it as categories, or change “Kind of outcome”.")
        if family == "poisson" and values.min() < 0:
            where = design.data.name_rows(design.rows[values < 0])
            raise UserError(f"{name} is negative in {where}, so it is no count. Change “Kind of outcome”.")
        if family != "gaussian" and options.penalty == 0:
            raise UserError("With no penalty this is an ordinary logistic or count regression. Use that, or raise it.")
        if options.method == "ridge" and options.factors:
            if (
                family != "gaussian"
                or len(options.factors) != len(design.terms)
                or (options.penalty is None and options.choose == "gcv")
            ):
                raise UserError(
                    f"“Penalty for each term” needs {words.count(len(design.terms), 'number')}, an outcome that is a "
                    "number, and no GCV. Change that, or empty it."
                )
            return cls(
                options,
                outcome,
                None,
                seed,
                factors=np.repeat(options.factors, [*map(len, design.term_columns.values())]),
            )
        if family == "binomial":
            event = options.event if outcome.kind is Kind.CATEGORY else None
            seen = yes_or_no(Variable.of(outcome, design.rows), event, np.ones(len(design.rows)))
            return cls(options, seen.column, BINOMIAL, seed, seen.chance_of)
        return cls(options, outcome, _LIKELIHOODS.get(family), seed)

    def path(self, rows: Training | GramMoments, penalties: Floats, task: Task, start: Floats | None = None) -> Path:
        """From a `start`, it is solved finely."""
        rows = rows.moments() if isinstance(rows, Training) and self.family is None else rows
        l1, l2 = self.split(rows, penalties)
        if isinstance(rows, GramMoments) and self.factors is not None:
            return uneven_ridge_path(rows, l2, self.factors)
        if isinstance(rows, GramMoments):
            return squares_path(rows, l1, l2, task, start)
        assert self.family is not None
        return likelihood_path(rows, self.family, l1, l2, _ROUGH if start is None else _FINE, task, start)

    def split(self, rows: Training | GramMoments, penalties: Floats) -> tuple[Floats, Floats]:
        """The lasso's part and ridge's, of penalties that mean what they do in MASS::lm.ridge and in glmnet."""
        share = self.options.lasso_share
        return share * penalties, (1 - share) * penalties / self._ridge_unit(rows)

    def without(self, share: Floats | float, l2: Floats) -> Floats:
        """With this share of the rows held out: ridge's penalty is on a sum of losses, and fewer are left."""
        return l2 / (1 - (self.options.method == "ridge") * share)

    def _ridge_unit(self, rows: Training | GramMoments) -> float:
        if self.options.method == "ridge":
            return rows.count
        return float(np.sqrt(rows.y_variance[0]) or 1) if isinstance(rows, GramMoments) else 1

    def splits(
        self, design: WideDesign, training: Training, folds: Ints, task: Task
    ) -> tuple[Training | GramMoments, Splits]:
        """All the rows, and each fold's other rows, in the form that is quickest to learn from."""
        if self.family is not None:
            return training, training.splits(folds, self.family.deviance, task)
        squares = design.squares(training, folds, task)
        return squares.whole, squares.splits(task)

    def penalties(self, rows: Training | GramMoments, training: Training) -> Floats:
        """From one that leaves next to nothing, down to one that hardly binds."""
        width, count = len(training.xt), training.count
        if not self.options.lasso_share:
            weight = 1 if self.family is None else float(self.family.variance(training.y_mean[0])) or 1
            unit = weight * self._ridge_unit(rows)
            return unit * np.geomspace(100 * width, 1e-2 * width / count if width >= count else 1e-5, _PENALTIES)
        top = max(np.abs(rows.xy[0]).max(), 1e-6 * np.sqrt(rows.y_variance[0])) or 1
        return top / max(self.options.lasso_share, 1e-3) * np.geomspace(1, 1e-2 if width > count else 1e-4, _PENALTIES)

    def dealt(self, design: WideDesign) -> tuple[WideDesign, Ints]:
        strata = self.outcome.values[design.rows] if self.family is BINOMIAL else None
        return design.dealt(self.options.folds, self.seed, strata)

    def is_tall(self, design: WideDesign) -> bool:
        width, count, y = design.width - 1, len(design.rows), self.outcome.values[design.rows]
        events = min(np.count_nonzero(y), count - y.sum() * (self.family is BINOMIAL)) if self.family else count
        return bool(design.frequencies is None and count >= _TALL and events >= _ROWS_A_PREDICTOR * width)

    def baseline(self, training: Training, folds: Ints) -> float:
        """The mean loss of guessing the other folds' average."""
        y, counts, family = training.y[0], training.counts, self.family
        sums = np.bincount(folds, training.weighted(y))
        means = (sums.sum() - sums) / (training.count - np.bincount(folds, counts))
        losses = family.deviance(y, np.array([*map(family.link, means)])[folds]) if family else (y - means[folds]) ** 2
        return float(np.average(losses, weights=counts))

    def refit(self, design: WideDesign, task: Task, near: RegularizedFit | None = None) -> RegularizedFit:
        """A fit that is `near` only saves time."""
        if self.options.penalty is None:
            if near and self.family and (found := chosen_near(self, design, near, task.part(0, 0.2))):
                training, penalty, start = found
                newton = Newton(self.family, training.xt, training.y[0], 1, start[0], start[1:])
                (l1,), (l2,) = self.split(training, penalty)
                newton.settle(l1, l2, _FINE, task)
                path = Path(np.array([newton.intercept]), newton.slopes[None], np.array([newton.deviance]))
                return self.fit(design, training, path)
            study = Study.of(self, design, task.part(0.2, 1))
            return study.fit(self.options, task)[0]
        training = design.training([self.outcome], task)
        penalties = self.penalties(training, training)
        penalties = np.append(penalties[penalties > self.options.penalty][::4], self.options.penalty)
        return self.fit(design, training, self.path(training, penalties, task, np.zeros(len(training.xt))))

    def fit(self, design: WideDesign, rows: Training | GramMoments, path: Path) -> RegularizedFit:
        """At the end of the path."""
        intercepts, slopes = rows.unscaled(path.intercepts[-1:], path.slopes[-1:])
        fit = RegularizedFit(design, (self.outcome,), intercepts, slopes, self.refit, self.options.penalty is not None)
        if self.family is None:
            return fit
        return replace(fit, learn=partial(self.refit, near=fit), inverse_link=self.family.mean, event=self.event)


@dataclass(frozen=True, eq=False)
class Study:
    learner: Learner
    design: WideDesign
    spread: Floats
    penalties: Floats
    path: Path
    curve: ValidationCurve
    # The held-out loss of always guessing the average.
    baseline: float
    # For ridge with a number as the outcome.
    gcv: Floats | None
    # Kept only where they are much smaller than the data.
    moments: GramMoments | None

    @classmethod
    def of(cls, learner: Learner, design: WideDesign, task: Task) -> "Study":
        options = learner.options
        dealt, folds = learner.dealt(design)
        training = dealt.training([learner.outcome], task)
        whole, penalties, path, totals = validated(learner, dealt, training, folds, task)
        curve = ValidationCurve.of(totals, np.bincount(folds, training.counts))
        baseline = learner.baseline(training, folds)
        gcv = _gcv(whole, penalties, path) if options.method == "ridge" and isinstance(whole, GramMoments) else None
        small = whole if isinstance(whole, GramMoments) and isinstance(whole.products, ExplicitGram) else None
        return cls(learner, design, training.spread, penalties, path, curve, baseline, gcv, small)

    def penalty(self, options: PenalizedOptions) -> float:
        if options.penalty is not None:
            return options.penalty
        if options.choose == "gcv" and self.gcv is not None:
            return float(self.penalties[self.gcv.argmin()])
        return float(self.penalties[self.curve.choice(options.choose == "one_se")])

    def fit(self, options: PenalizedOptions, task: Task) -> tuple[RegularizedFit, Floats]:
        """Also the slopes for scaled predictors."""
        learner, penalty = replace(self.learner, options=options), self.penalty(options)
        rows = self.moments or self.design.training([learner.outcome], task)
        start = self.path.slopes[np.abs(self.penalties - penalty).argmin()]
        path = learner.path(rows, np.array([penalty]), task.part(1, 1), start)
        return learner.fit(self.design, rows, path), path.slopes[0]

    def resampling(self, resamples: int) -> tuple[WideDesign, Ints, Iterator[Array]]:
        """What is drawn from; the unit of each of its rows; and how many times over each resample has each unit."""
        design, learner, random = self.design, self.learner, np.random.default_rng(self.learner.seed)
        counts, cases = design.frequencies, design.cases
        if counts is not None and cases >= _TALL and not design.together:
            shares = (random.multinomial(cases, counts / cases) / counts for _ in range(resamples))
            return design, np.arange(len(counts)), shares
        design, units = design.dealt(_BLOCKS if learner.is_tall(design) else cases, learner.seed)
        count = units.max() + 1
        draws = (np.bincount(random.integers(count, size=count), minlength=count) for _ in range(resamples))
        return design, units, draws

    @one_thread()
    def staying(self, penalty: float, start: Floats, resamples: int, task: Task) -> Floats:
        """The share of bootstrap resamples in which each predictor stays, at this penalty."""
        (design, units, draws), stays, learner = self.resampling(resamples), np.zeros(len(start)), self.learner
        training = design.training([learner.outcome], task)
        solve = partial(learner.path, penalties=np.array([penalty]), start=start)
        if learner.is_tall(design):
            rows = self.moments or training
            fit, (l1, l2) = solve(rows, task=task.part(0, 0.4)), learner.split(rows, np.array([penalty]))
            found = linearised_slopes(training, learner.family, fit, (l1[0], l2[0]), units, draws, task.part(0.4, 1))
            return np.mean([slopes != 0 for slopes in found], axis=0)
        for done, times in enumerate(draws):
            counts = training.weighted(times[units].astype(float))
            drawn = replace(training, counts=counts).on_rows(np.flatnonzero(counts), task)
            stays += solve(drawn, task=task.share(done, resamples)).slopes[0] != 0
        return stays / resamples


def _gcv(moments: GramMoments, penalties: Floats, path: Path) -> Floats:
    """As MASS::lm.ridge, but counting the intercept when a perfect fit would otherwise always win."""
    values, count = moments.products.axes()[0], moments.count
    df = np.sum(values / (values + penalties[:, None] / count), axis=1) + (len(values) >= count - 1)
    return count * path.losses / (count - df) ** 2
