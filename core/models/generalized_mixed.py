"""Fitting a mixed model of yes or no, of successes out of trials, or of counts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations_with_replacement
from typing import Any, Self

import numpy as np
from scipy import special

from core import words
from core.arrays import Bools, Floats, Ints
from core.data.column import Column
from core.design.design import Design, Frame
from core.errors import UserError
from core.models.base import Likelihood, OutcomeKind
from core.models.between_within import BetweenWithin, column_df
from core.models.families import FAMILIES
from core.models.glm import GlmFit, fit_glm
from core.models.grouped import GroupedFit, refuse_crossing
from core.models.groupings import RandomFactor
from core.models.scale import LinkScale
from core.stats.estimates import Estimates
from core.stats.glm.families import NegativeBinomial
from core.stats.glm.solve import RowFit
from core.stats.glmm.conditional import Logistic, LogLinear, Overdispersed
from core.stats.glmm.influence import WorkingInfluence
from core.stats.glmm.marginal import Marginal, Visit
from core.stats.glmm.precision import Layout
from core.stats.glmm.search import EXACT, Maximum, Search
from core.stats.mixed.products import Grouping
from core.stats.one_thread import one_thread
from core.task import Task

NEGATIVE_BINOMIAL = "negative_binomial"
MOST_COEFFICIENTS, MOST_CROSSED, MOST_NODES = 300, 3000, 100
_MOST_CELLS = 1e8
_CONDITIONALS: dict[str, type[Logistic | LogLinear | Overdispersed]] = {
    "binomial": Logistic,
    "poisson": LogLinear,
    NEGATIVE_BINOMIAL: Overdispersed,
}
# The linear predictor of a row that the terms tell for certain.
_CERTAIN = 80
# A grid for averaging over a standard normal effect. Unlike Gauss's, it follows a steep logistic curve.
_NORMAL = np.linspace(-8, 8, 801)


@dataclass(frozen=True)
class GlmmSpec:
    outcome: str | None
    family: str | None
    event: str | None = None
    trials: str | None = None
    failures: str | None = None
    exposure: str | None = None
    weights: str | None = None
    # The number of nodes. None is as many as are needed.
    quadrature: int | None = None
    # Whether each row has a random effect of its own.
    row_effects: bool = False
    # Whether to use t with between-within degrees of freedom, in place of z.
    small_sample: bool = True
    link: str | None = None
    baseline: str | None = None
    firth: bool = False

    @property
    def out_of(self) -> str | None:
        return self.trials or self.failures

    def changed(self, **changes: Any) -> Self:
        return replace(self, **changes)


@dataclass(frozen=True, eq=False)
class _Arranged:
    """The groupings from the finest to the coarsest, after any of single rows, and the rows sorted by the first."""

    # For each of the model's groupings, its position in the layout.
    places: list[int]
    order: Ints
    layout: Layout

    @classmethod
    def of(cls, design: Design, random: Sequence[RandomFactor], row_effects: bool) -> "_Arranged":
        ranked, count = sorted(random, key=lambda each: -each.count), len(design.rows)
        groupings = [Grouping(np.arange(count), count, np.ones((1, count)))] * row_effects
        groupings += [each.grouping for each in ranked]
        order = np.argsort(groupings[0].codes, kind="stable")
        copies = design.frequencies if row_effects and design.frequencies is not None else np.ones(groupings[0].count)
        layout = Layout([replace(each, codes=each.codes[order], zt=each.zt[:, order]) for each in groupings], copies)
        if layout.parents is None:
            refuse_crossing(ranked[not row_effects :], MOST_CROSSED)
        return cls([ranked.index(each) + row_effects for each in random], order, layout)

    def unsorted(self, values: Floats) -> Floats:
        whole = np.empty(len(values))
        whole[self.order] = values
        return whole


@dataclass(frozen=True, eq=False)
class GlmmFit(GroupedFit):
    """It predicts a chance, an average count, or with an exposure the rate for one unit of it."""

    scale: LinkScale
    coefficients: BetweenWithin
    # With the number of nodes decided.
    options: GlmmSpec
    # The fit without groups. It finds redundant columns and separation, and its effects are the coordinates of β.
    plain: GlmFit[GlmmSpec]
    arranged: _Arranged
    maximum: Maximum

    def refit(self, design: Design, task: Task) -> "GlmmFit":
        same = design.rows is self.design.rows
        random = self.random if same else [RandomFactor.of(each.term, design) for each in self.random]
        return fit_glmm(design, self.options, random, task, self)

    def lesser(self, design: Design, random: Sequence[RandomFactor], task: Task, **changes: Any) -> Likelihood:
        """Of another model of the same rows, which takes less time to find than its errors would."""
        options = self.options.changed(**changes)
        plain = self.plain if design is self.design else _plain(design, options, task.part(0, 0.1))
        if not (random or options.row_effects):
            return fit_glm(design, options, task).likelihood
        with one_thread():
            search, here, _ = _started(plain, options, random, task, self)
            return _likelihood(plain, search.climbed(here, 1e-5, below=self.maximum.best.log_likelihood))

    @property
    def likelihood(self) -> Likelihood:
        return _likelihood(self.plain, self.maximum.best)

    @property
    def settled(self) -> bool:
        return self.maximum.converged

    @property
    def converged(self) -> bool:
        return self.settled

    @property
    def typical_unit(self) -> str:
        return max(self.random, key=lambda each: each.count).term.group[-1]

    @property
    def outcome_kind(self) -> OutcomeKind:
        return self.plain.outcome_kind

    @property
    def of_chances(self) -> bool:
        return self.plain.of_chances

    @property
    def scales(self) -> Sequence[LinkScale]:
        return (self.scale,)

    @property
    def exposure(self) -> str | None:
        return self.options.exposure

    @property
    def targets(self) -> Sequence[Column]:
        return self.plain.targets

    @property
    def trials(self) -> Column | None:
        return self.plain.trials

    @property
    def weight_columns(self) -> tuple[str, ...]:
        return self.plain.weight_columns

    @property
    def case_counts(self) -> Floats | None:
        return self.plain.case_counts

    def unweighted(self) -> Self:
        return replace(self, options=self.options.changed(weights=None))

    @property
    def refit_cost(self) -> float:
        layout = self.arranged.layout
        return 10 * super().refit_cost + (layout.cells.size**3 if layout.parents is None else 0)

    def response(self, linear: Floats) -> Floats:
        return self.plain.response(linear)

    def moved(self, observed: Floats, fitted: Floats, elsewhere: Floats) -> Floats:
        return self.plain.moved(observed, fitted, elsewhere)

    def joint_test(self, design_rows: Floats, residual_df: float | None = None) -> tuple[float, int, float]:
        f, df, _ = super().joint_test(design_rows)
        return f, df, float(special.fdtrc(df, min(np.min(self.estimate(design_rows).df), 1e12), f))

    def group_shifts(self, columns: Mapping[str, Column], frame: Frame, length: int) -> tuple[Floats, Bools]:
        (shifts, unknown), linear = super().group_shifts(columns, frame, length), self.linear(frame, length, Task())
        sizes = frame[self.exposure] if self.exposure else 1
        return (self.response(linear + shifts) - self.response(linear)) * sizes, unknown

    def residuals(self, task: Task) -> Floats:
        """From about the average over all groups (Zeger, Liang and Albert, 1988)."""
        linear, variance = self.overall_linear, self.group_variances.sum() + self.row_variance
        linear = linear / np.sqrt(1 + 0.346 * variance) if self.of_chances else linear + variance / 2
        return self.outcome.values - self.response(linear)

    def group_influence(self, contrast: Floats) -> WorkingInfluence:
        return WorkingInfluence.of(self.maximum, self.arranged.order, contrast @ self.plain.coefficients.root)

    @property
    def sigma(self) -> float:
        return 1

    @cached_property
    def _factor(self) -> Floats:
        return self.maximum.best.model.factor(self.maximum.best.point)

    @cached_property
    def relative_factors(self) -> list[Floats]:
        return [
            self._factor[lines, lines] for lines in map(self.arranged.layout.lines.__getitem__, self.arranged.places)
        ]

    @property
    def row_variance(self) -> float:
        return float(self._factor[0, 0] ** 2) * self.options.row_effects

    @property
    def shape(self) -> float | None:
        return 1 / alpha if (alpha := self.maximum.best.alpha) else None

    @cached_property
    def effects(self) -> list[Floats]:
        modes = self.arranged.layout.split(self.maximum.best.modes)
        return [factor @ modes[own] for factor, own in zip(self.relative_factors, self.arranged.places, strict=True)]

    @cached_property
    def conditional_covariances(self) -> list[Floats]:
        layout, found = self.arranged.layout, []
        for factor, place in zip(self.relative_factors, self.arranged.places, strict=True):
            own, start = layout.groupings[place], layout.lines[place].start
            blocks = np.empty((own.width, own.width, own.count))
            for i, j in combinations_with_replacement(range(own.width), 2):
                blocks[i, j, own.codes] = self.maximum.best.precision.covariance(start + i, start + j)
                blocks[j, i] = blocks[i, j]
            found.append(np.einsum("ij,jkg,lk->ilg", factor, blocks, factor))
        return found

    @cached_property
    def rows(self) -> RowFit:
        """With the effects of their groups."""
        model = self.plain.model
        model = replace(model, distribution=NegativeBinomial(self.shape)) if self.shape else model
        linear = self.arranged.unsorted(self.maximum.best.eta)
        return RowFit.of(model, linear if model.seen.offset is None else linear - model.seen.offset)

    def averaged(self, design_rows: Floats, frame: Frame) -> Estimates:
        """
        On the link's scale, the mean over all possible groups. Its error is by the delta method, and allows for the
        variances being estimated.
        """
        best, layout, length = self.maximum.best, self.arranged.layout, len(design_rows)
        zt, typical = np.ones((len(layout.zt), length)), self.estimate(design_rows, strict=True)
        for each, place in zip(self.random, self.arranged.places, strict=True):
            zt[layout.lines[place]] = each.zt(frame, length)
        xt = self.coefficients.shifted(design_rows) @ self.plain.coefficients.root

        def at(move: Floats) -> Floats:
            linear = typical.value + xt @ move[: xt.shape[1]]
            variance = np.sum((best.model.factor(best.point + move).T @ zt) ** 2, axis=0)
            if not self.of_chances:
                return linear + variance / 2
            spread = linear[:, None] + np.sqrt(variance)[:, None] * _NORMAL
            return np.subtract(*(np.log(special.expit(side) @ np.exp(-(_NORMAL**2) / 2)) for side in (spread, -spread)))

        slopes = np.reshape([at(move) - at(-move) for move in 1e-4 * self.maximum.root.T], (-1, length)) / 2e-4
        return Estimates(at(0 * best.point), np.linalg.norm(slopes, axis=0), typical.df)


def _likelihood(plain: GlmFit[GlmmSpec], best: Visit) -> Likelihood:
    seen = plain.model.seen
    if not plain.of_chances:
        constant = -seen.totals @ special.gammaln(seen.y + 1)
    elif seen.trials is None:
        constant = 0
    else:
        n, k = seen.trials, seen.trials * seen.y
        constant = seen.totals / n @ (-np.log1p(n) - special.betaln(k + 1, n - k + 1))
    parameters = plain.problem.basis.rank + len(best.point) - len(best.model.xt)
    return Likelihood(best.log_likelihood + float(constant), parameters, plain.likelihood.of)


def _plain(design: Design, options: GlmmSpec, task: Task) -> GlmFit[GlmmSpec]:
    design.check()
    if design.width > min(MOST_COEFFICIENTS, _MOST_CELLS / len(design.rows)):
        limit = words.whole(int(min(MOST_COEFFICIENTS, _MOST_CELLS / len(design.rows))))
        raise UserError(
            f"This model has {words.whole(design.width)} coefficients, and with these rows and this family the limit "
            f"is {limit}. {design.way_to_shrink()}"
        )
    family = "binomial" if FAMILIES[options.family or ""].of_chances else "poisson"
    if not (plain := fit_glm(design, options.changed(family=family), task)).converged:
        raise UserError("Even without the groups, no best fit was found. Try fewer terms, or look for extreme values.")
    return plain


def _started(
    plain: GlmFit[GlmmSpec], options: GlmmSpec, random: Sequence[RandomFactor], task: Task, near: GlmmFit | None
) -> tuple[Search, Visit, _Arranged]:
    design, seen, start = plain.design, plain.model.seen, plain.coefficients
    is_alike = near is not None and near.random == tuple(random) and near.options.row_effects == options.row_effects
    arranged = near.arranged if near and is_alike else _Arranged.of(design, random, options.row_effects)
    layout, order, offset = arranged.layout, arranged.order, plain.rows.linear
    if start.separation is not None:
        offset = np.where(plain.rows.certain, np.where(seen.y > 0, _CERTAIN, -_CERTAIN), offset)
    xt = design.combined(start.root.T, start.shift, design.frame(design.rows[order]), len(order), task.part(0, 0))
    rows = _CONDITIONALS[options.family or ""](seen.y[order], seen.totals[order])
    nodes = (options.quadrature or 1) if len(layout.zt) == 1 else 1
    model = Marginal(layout, rows, offset[order], xt, nodes)

    factor, fixed, alpha = np.eye(len(layout.zt)) * 0.3, np.zeros(len(xt)), 0.2
    for lines in layout.lines[options.row_effects :]:
        factor[lines.start, lines.start] = 1 if plain.of_chances else 0.5
    if near:
        for each, place, old in zip(random, arranged.places, near.random, strict=False):
            own, known = factor[layout.lines[place], layout.lines[place]], near.relative_factors[near.random.index(old)]
            if each.term.group == old.term.group and len(own) <= len(known):
                # A variance of zero has no slope, so the search would never leave it.
                own[:] = np.linalg.cholesky((known @ known.T)[: len(own), : len(own)] + 1e-3 * np.eye(len(own)))
        alpha = max(near.maximum.best.alpha, 0.01) if near.shape else alpha
        aim = near.linear(near.design.frame(design.rows), len(order), task.part(0, 0))
        aim = np.nan_to_num(aim + (0 if seen.offset is None else seen.offset) - offset).clip(-20, 20)
        fixed = xt @ (aim[order] * rows.derivatives(model.offset, 0)[1] * rows.weights)
    point = np.concatenate([fixed, np.arcsinh([*factor[model.free], *[np.sqrt(alpha)] * model.has_shape])])
    modes = near.maximum.best.modes if near and is_alike else np.zeros(len(layout.prior))
    return Search(model, task), model.at(point, modes, EXACT, task), arranged


def fit_glmm(
    design: Design, options: GlmmSpec, random: Sequence[RandomFactor], task: Task, near: GlmmFit | None = None
) -> GlmmFit:
    """By maximum likelihood, starting from any fit that is `near`."""
    plain = near.plain if near and near.design is design else _plain(design, options, task.part(0, 0.05))
    name = words.quoted(options.outcome or "")
    if plain.coefficients.separation is not None and plain.rows.certain.all():
        raise UserError(
            f"The terms tell {name} for certain in every row (complete separation), which leaves nothing for the "
            "groups to explain. Remove the term that gives it away."
        )
    try:
        with one_thread():
            search, here, arranged = _started(plain, options, random, task.part(0.05, 1), near)
            maximum = search.maximum(here, options.quadrature is None, near is None)
    except np.linalg.LinAlgError:
        raise UserError(
            f"The data cannot support this model of {name}: the groups' effects could not be worked out. Remove a "
            "slope or a grouping, or look for extreme values."
        ) from None
    start, count = plain.coefficients, len(here.model.xt)
    has_spread = options.row_effects or options.family == NEGATIVE_BINOMIAL
    units, df = column_df(design, start.kept, random, design.cases if has_spread else np.inf)
    coefficients = BetweenWithin(
        start.values + start.root @ maximum.best.point[:count],
        start.root @ maximum.root[:count],
        start.shift,
        start.kept,
        start.dependencies,
        np.inf,
        units,
        df if options.small_sample else np.full(len(df), np.inf),
        separation=start.separation,
    )
    options = options.changed(quadrature=maximum.best.model.nodes)
    return GlmmFit(design, plain.outcome, coefficients, plain.scale, tuple(random), options, plain, arranged, maximum)
