"""Time to an event: each term multiplies the hazard by the same factor at all times."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count

import numpy as np

from core.arrays import Floats, Ints
from core.data.column import Column, Kind
from core.design.design import Design, Frame
from core.design.follow_up import FollowUp, Times
from core.models.base import Likelihood, OutcomeKind, Predictions
from core.models.scale import LinkScale, RatioScale
from core.models.single_index import Basis, SingleIndexFit
from core.stats.estimates import Estimates
from core.stats.glm.links import LINKS
from core.stats.newton_raphson import Derivatives, maximise, score_statistic
from core.stats.survival.cox import PartialLikelihood
from core.stats.survival.risk_sets import RiskSets
from core.task import Task

_MANY_ROWS, _CHORD_STEPS = 20_000, 4


@dataclass(frozen=True, eq=False, kw_only=True)
class CoxFit(SingleIndexFit):
    """It predicts the chance of the event by `horizon`, in the stratum with most events."""

    objective: PartialLikelihood
    times: Times
    horizon: float

    @property
    def outcome_kind(self) -> OutcomeKind:
        return "time"

    @cached_property
    def scales(self) -> Sequence[LinkScale]:
        time, where = self.outcome.column, self.times.main_stratum_words
        when = f"{time.noun} " * (not time.noun_and_unit[1]) + time.spoken(self.horizon)
        event = f"of {self.times.event_words} by {when}{f' {where}' * bool(where)}"
        return [LinkScale(Column(f"Chance {event}", Kind.NUMBER, np.empty(0)), 0, LINKS["cloglog"], event)]

    @cached_property
    def targets(self) -> Sequence[Column]:
        """Blank, since a row that left before the horizon has no outcome, and the others are then no fair sample."""
        return [self.scales[0].modelled.changed(values=np.full(len(self.design.data), np.nan))]

    @property
    def events(self) -> Floats:
        return self.times.events.astype(float)

    @property
    def event_name(self) -> str:
        return self.times.event_words

    @property
    def effect_scale(self) -> RatioScale:
        hazard = f"the hazard of {self.times.event_words}"
        return RatioScale(self.outcome.column, 1, "Hazard ratio", "log-hazard", f"{hazard} is", hazard)

    @property
    def likelihood(self) -> Likelihood:
        return Likelihood(self.log_likelihood, len(self.null), self.times.follow_up)

    @property
    def df(self) -> float:
        """As R's survey package counts it, with no intercept to estimate."""
        return self.design.sample_df(self.slope_count - 1) if self.design.sample else np.inf

    def refit(self, design: Design, task: Task) -> "CoxFit":
        return fit_cox(design, self.times.follow_up, self.horizon, task)

    def standardised_survival(self, given: Frame, places: Ints, times: Floats) -> Floats:
        """At these times, the average curve of those of the rows used, were all to have the `given` values."""
        design, sets = self.design, self.objective.sets
        frame = design.frame(design.rows[places]) | {name: np.repeat(own, len(places)) for name, own in given.items()}
        hazard = np.append(0, np.cumsum(self.objective.hazards(self.maximum.values, with_means=False).total(0, 1)))
        strata, own = np.unique(self.times.strata[places], return_inverse=True)
        spans = zip(sets.bounds[strata], sets.bounds[strata + 1], strict=True)
        baselines = np.array(
            [hazard[a + np.searchsorted(sets.times[a:b], times, "right")] - hazard[a] for a, b in spans]
        )
        curves = np.exp(-baselines[own] * np.exp(self.index(frame, len(places), Task()))[:, None])
        return np.average(curves, 0, None if design.multiplicities is None else design.multiplicities[places])

    def nearby_derivatives(self) -> Derivatives:
        """With many rows, the first steps keep the maximum's information, which is the costly part."""
        if len(self.design.rows) < _MANY_ROWS or self.maximum.root_and_separation[1].size:
            return self.objective.derivatives
        steps, objective = count(), self.objective
        return lambda values: (
            (*objective.gradient(values), self.maximum.information)
            if next(steps) < _CHORD_STEPS
            else objective.derivatives(values)
        )

    @cached_property
    @np.errstate(all="ignore")
    def _baseline(self) -> tuple[float, float, Floats]:
        return self.objective.baseline(self.maximum.values, self.times.main_stratum, self.horizon)

    def predict(self, frame: Frame, length: int, task: Task) -> Floats:
        return self.scales[0].back(self._baseline[0] + self.index(frame, length, task))[None]

    def predictions(self, frame: Frame, length: int, confidence: float) -> Predictions:
        """The interval is on the log of the cumulative hazard. The baseline has none that allows for a sample."""
        if self.design.sample:
            return super().predictions(frame, length, confidence)
        (level, variance, centre), equation = self._baseline, self.equations[0]
        rows, root = self.design.model_matrix(frame, length).T, self.maximum.root_and_separation[0]
        reach = equation.coefficients.shifted(rows) @ equation.coefficients.root - centre @ root
        found = Estimates(level + equation.estimate(rows).value, np.sqrt(variance + np.sum(reach**2, axis=1)), np.inf)
        return Predictions.of(self.scales, [found], confidence)

    @cached_property
    def time_scale(self) -> Floats:
        """For each risk set, 1 less the overall Kaplan-Meier curve just before it, as in R's `cox.zph`."""
        times = self.times
        pooled = RiskSets.of(
            times.start, times.stop, times.events, np.zeros(len(times.stop), np.intp), times.time.frequencies
        )
        return 1 - np.append(1, pooled.kaplan_meier())[np.searchsorted(pooled.times, self.objective.sets.times)]

    @property
    def period_sets(self) -> Sequence[RiskSets]:
        """One for each equation."""
        return [self.objective.sets]

    def concordance(self) -> float:
        # From the coefficients, so that rows with equal values are tied exactly.
        risks = (equation.fitted_rows(self.design.rows, Task()).round(11) for equation in self.equations)
        concordant, pairs = np.sum([*map(RiskSets.concordant, self.period_sets, risks)], axis=0)
        return float(concordant / pairs) if pairs else np.nan

    def spanning(self, columns: Ints) -> Floats:
        """The directions of the parameters that stand for these columns of the design."""
        return self.basis.spanning(columns)

    def proportional_hazards(self, columns: Sequence[Ints]) -> list[tuple[float, int]]:
        """For each set of the design's columns, the score test that their effects do not drift with time."""
        score, information = self.objective.varying_derivatives(self.maximum.values, self.time_scale)
        fitted, drifting = np.hsplit(np.eye(len(score)), 2)
        return [score_statistic(score, information, fitted, drifting @ self.spanning(own)) for own in columns]


def fit_cox(design: Design, follow_up: FollowUp, horizon: float | None, task: Task) -> CoxFit:
    """With no `horizon`, it is about the median time of the events."""
    times, basis = Times.of(design, follow_up), Basis.of(design, task.part(0, 0.2))
    x = np.column_stack([np.ones(len(design.rows)), basis.rows()])
    sets = RiskSets.of(times.start, times.stop, times.events, times.strata, design.multiplicities)
    objective = PartialLikelihood(x, sets, design.data.sampling_weights is not None)
    null, unit = np.zeros(x.shape[1] - 1), design.cases / len(design.rows)
    return CoxFit(
        design=design,
        outcome=times.time,
        basis=basis,
        objective=objective,
        null=null,
        maximum=maximise(objective.derivatives, null, unit, task.part(0.2, 1)),
        unit=unit,
        times=times,
        horizon=times.typical if horizon is None else horizon,
    )
