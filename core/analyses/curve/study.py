"""The fitted curves, and all that is worked out from them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from core import words
from core.analyses.curve.options import CurveOptions
from core.analyses.curve.points import Observations
from core.arrays import Floats
from core.data.dataset import Dataset
from core.errors import UserError
from core.inference.checks.verdict import DOUBTFUL
from core.inference.curves.anchoring import Parted, anchored, at_zero, start_together
from core.inference.curves.estimates import Estimate, FTest, against_first, estimates, same_in_all
from core.inference.curves.fit import FEW_CURVES, Constraints, Fit, fit_curves
from core.inference.curves.formula import tree_of
from core.inference.curves.ranking import Ranked, proposed, ranked, suits
from core.inference.curves.shapes import Parameter, Shape, effective_dose
from core.inference.curves.units import Unit, fitting_unit
from core.inference.curves.usual_x import usual_x
from core.stats.nonlinear.expression import nodes
from core.stats.sampling import at_most
from core.task import Task

WHOLE_CURVE = "curve"


@dataclass(frozen=True, eq=False)
class Curves:
    options: CurveOptions
    points: Observations
    fit: Fit
    # Empty unless it was asked for, or chose the shape.
    ranking: list[Ranked]
    task: Task
    # The parameter that curves share because they start from one control.
    anchor: Parameter | None = None

    @classmethod
    def of(cls, options: CurveOptions, data: Dataset, task: Task) -> "Curves":
        bare, shape = Observations.of(options, data), options.chosen_shape()
        points, ranking = bare.with_controls(), []
        short = np.flatnonzero((bare.cells.distinct < 2) | (bare.cells.counts.sum(0) < 3))
        # With the control, one dose would allow a line, and force that on every curve.
        is_stopped = len(short) > 0 and len(bare.labels) <= FEW_CURVES and not options.runs
        if (options.rank or not shape) and not is_stopped:
            ranking = ranked(points.cells, task.part(0, 0.5), power=options.power, in_runs=bool(options.runs))
        if not (shape or ranking):
            names = words.quoted_listing([points.labels[at] for at in short]) if len(short) else "each curve"
            raise UserError(
                f"There are too few rows, or too few values of {words.quoted(points.along.name)}, to fit even a line"
                f"{f' to {names}' * (len(points.labels) > 1)}."
                + " Filter out those rows, or choose a shape to fit the rest."
                * (0 < len(short) < len(points.labels))
            )
        shape = shape or proposed(ranking, "dose" if options.log_dose else usual_x(points.along, points.x))
        if not suits(shape, points.cells):
            raise UserError(
                f"{words.quoted(points.along.name)} has values below zero, which this shape cannot take. If they are "
                "logs of doses, turn on “X is a logarithm”, under “Columns side by side”."
            )
        asked = _constraints(options, shape) if options.shape else None
        after, is_last = task.part(0.8, 0.8), False
        fit = fit_curves(shape, points.cells, task.part(0.5, 0.8), asked, options.power)
        # A curve that fails would take the rest with it, so it gives up its share of the control. At worst, all do.
        while np.bincount(points.anchor + 1)[1:].max(initial=0) > 1:
            place = at_zero(fit)
            if place is not None and not (fit.is_joint and options.runs and not fit.problems.shared[place]):
                tied = (
                    fit
                    if fit.is_joint and fit.problems.shared[place]
                    else anchored(fit, points.anchor, place, options.power, after)
                )
                works = tied.settled[points.anchor >= 0]
                if (works.any() if is_last or fit.settled.all() else works.all()) and start_together(tied):
                    return cls(options, points, tied, ranking, after, shape.parameters[place])
            points, is_last = bare if is_last or place is None else bare.with_controls(fit.settled), True
            fit = fit_curves(shape, points.cells, after, asked, options.power)
        return cls(options, points, fit, ranking, after)

    @property
    def shape(self) -> Shape:
        return self.fit.shape

    @property
    def is_screen(self) -> bool:
        return self.fit.curves > FEW_CURVES

    @cached_property
    def falls(self) -> bool:
        fitted = self.fit.fitted[:, self.fit.settled]
        return bool(fitted.size and np.mean(fitted[-1] < fitted[0]) > 0.5)

    def label(self, parameter: Parameter) -> str:
        inhibits = self.shape.has_ec50 and self.falls and parameter.unit == "x"
        return "I" + parameter.label[1:] if inhibits else parameter.label

    @cached_property
    def estimates(self) -> dict[str, Estimate]:
        shape, options = self.shape, self.options
        doses = [effective_dose(shape, each) for each in options.percents if shape.has_ec50 and each != 50]
        wanted = [*shape.parameters, *shape.derived, *doses]
        # A screen lists intervals for its leading parameters alone.
        profiled = shape.leads if self.is_screen else [each.key for each in wanted]
        return {
            each.parameter.key: each for each in estimates(self.fit, wanted, options.confidence, profiled, self.task)
        }

    def varies(self, estimate: Estimate) -> bool:
        """Whether each curve has a value of its own, as it has not if that is fixed or shared."""
        used = (
            nodes(tree_of(estimate.parameter.formula, ())) if estimate.parameter.formula else [estimate.parameter.key]
        )
        return not set(self.own).isdisjoint(used)

    @cached_property
    def own(self) -> list[str]:
        """The parameters that are fitted to each curve."""
        apart = self.fit.free & ~self.fit.problems.shared
        return [name for name, is_own in zip(self.shape.names, apart, strict=True) if is_own]

    @cached_property
    def leads(self) -> list[Estimate]:
        """The estimates that answer the usual question. Fixed ones do not."""
        fitted = [each for each in self.estimates.values() if not np.isnan(each.se).all()]
        if self.options.runs:
            fitted = list(filter(self.varies, fitted)) or fitted
        return [each for key in self.shape.leads for each in fitted if each.parameter.key == key] or fitted[:1]

    @cached_property
    def x_unit(self) -> Unit:
        """One for every value of X that is told, chosen by the first parameter that is one."""
        doses = (each.value for each in (*self.leads, *self.estimates.values()) if each.parameter.unit == "x")
        sizes = np.abs(next(doses, self.points.x))
        sizes = sizes[sizes > 0]
        return fitting_unit(self.points.unit("x"), float(np.median(sizes)) if len(sizes) else 1)

    def in_unit(self, estimate: Estimate, x_unit: Unit) -> tuple[Estimate, str]:
        """With the name of its unit."""
        if estimate.parameter.unit != "x":
            return estimate, self.points.unit(estimate.parameter.unit)
        value, se, low, high = x_unit.factor * np.array([estimate.value, estimate.se, estimate.low, estimate.high])
        return replace(estimate, value=value, se=se, low=low, high=high), x_unit.name

    @cached_property
    def tests(self) -> dict[str, FTest]:
        """Whether the curves differ at all, and in each parameter."""
        fit, own = self.fit, self.own
        if (
            not (1 < fit.curves <= FEW_CURVES and fit.settled.all() and own)
            or isinstance(fit, Parted)
            or fit.is_exact.all()
            or self.options.runs
        ):
            return {}
        asked = {WHOLE_CURVE: own, **{name: [name] for name in own}}
        return {key: FTest.of(same_in_all(fit, names, self.task), fit) for key, names in asked.items()}

    @cached_property
    @np.errstate(all="ignore")
    def plateaus_to_share(self) -> list[Parameter]:
        """Those that the data allow to be the same in every curve. Of a screen, some curves stand for all."""
        some = np.flatnonzero(np.isfinite(self.fit.rss) & ~self.fit.too_few)
        if len(some) < 2 or isinstance(self.fit, Parted):
            return []
        fit = self.fit.of_curves(some[at_most(3 * FEW_CURVES, len(some), seed=1)])

        def is_allowed(levels: list[Parameter]) -> bool:
            return not FTest.of(same_in_all(fit, [each.key for each in levels], self.task), fit).p < DOUBTFUL

        found = [each for each in self.shape.parameters if each.plateau and each.key in self.own and is_allowed([each])]
        return found if len(found) < 2 or is_allowed(found) else []

    def test_of(self, parameter: Parameter) -> FTest | None:
        return self.tests.get(parameter.replaces[0] if parameter.replaces else parameter.key)

    @cached_property
    def gaps(self) -> list[Estimate]:
        """The leading parameters of each later curve, against the first's."""
        compared = (each.parameter for each in self.leads if self.test_of(each.parameter))
        return [against_first(self.fit, each, self.options.confidence, self.task) for each in compared]

    @cached_property
    def fitted(self) -> Floats:
        """For each point."""
        points = self.points
        return np.where(self.fit.settled[points.curve], self.fit.fitted[points.places, points.curve], np.nan)

    @cached_property
    @np.errstate(all="ignore")
    def standardised(self) -> Floats:
        points, fit = self.points, self.fit
        variance = np.broadcast_to(fit.variance, fit.curves)[points.curve]
        return (points.y - self.fitted) * np.sqrt(fit.cells.precision[points.places, points.curve] / variance)


def _constraints(options: CurveOptions, shape: Shape) -> Constraints:
    low, high = options.low | options.fixed, options.high | options.fixed
    for each in shape.parameters:
        if low.get(each.key, -np.inf) > high.get(each.key, np.inf):
            raise UserError(f"{each.label} is to be at least more than it is at most. Change one of its bounds.")
        if each.positive and min(high.get(each.key, 1), options.start.get(each.key, 1)) <= 0:
            raise UserError(f"{each.label} is always above zero. Give it a value or bound that is.")
    if all(low.get(name, 0) == high.get(name, 1) for name in shape.names):
        raise UserError("Every parameter is fixed, so there is nothing to fit. Clear one of them.")
    return Constraints(options.start, low, high, options.shared)
