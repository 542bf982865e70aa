"""A mixed model whose errors differ in spread, or are correlated within a unit."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, cast

import numpy as np

from core import words
from core.arrays import Floats, Ints
from core.design.design import Design, Frame
from core.design.groups import Groups
from core.errors import UserError
from core.models.groupings import RandomFactor
from core.models.mixed import FixedPart, MixedCoefficients, MixedFit
from core.models.scale import Scale
from core.stats.correlated import Correlated, Structure
from core.stats.mixed.dfbeta import GroupInfluence
from core.task import Task

MOST_UNSTRUCTURED, MOST_VISITS, MOST_SPREADS, MOST_IN_BLOCK, _MOST_COEFFICIENTS = 20, 500, 20, 1000, 400


@dataclass(frozen=True)
class Errors:
    """Errors are correlated within the grouping that has most groups."""

    # "independent", "ar1" or "unstructured".
    kind: str
    visit: str | None = None
    spread_by: str | None = None

    @property
    def columns(self) -> list[str]:
        return [name for name in (self.visit, self.spread_by) if name]

    def visits(self, design: Design) -> Groups:
        most = MOST_UNSTRUCTURED if self.kind == "unstructured" else MOST_VISITS
        way_out = "Choose a column that numbers the visits, or a simpler pattern of errors."
        return Groups.of([design.data[self.visit]] if self.visit else [], design.rows, most, way_out)

    def spreads(self, design: Design) -> Groups:
        columns = [design.data[self.spread_by]] if self.spread_by else []
        return Groups.of(columns, design.rows, MOST_SPREADS, "Choose a column with fewer for “Separate spread by”.")


@dataclass(frozen=True, eq=False)
class _Influence(GroupInfluence):
    def _whitened(self, values: Floats, task: Task) -> Floats:
        solution = cast(Correlated, self.solution)
        return solution.variance * solution.weighed(values)[0]


@dataclass(frozen=True, eq=False)
class CorrelatedFit(MixedFit):
    """`random` has the fewest groups first. Unstructured errors take the place of the last one's effects."""

    error_model: Errors

    @property
    def own(self) -> Correlated:
        return cast(Correlated, self.solution)

    def refit(self, design: Design, task: Task) -> "CorrelatedFit":
        random = [RandomFactor.of(each.term, design) for each in self.random]
        fixed = self.fixed.with_design(design, task.part(0, 0.1))
        return fit_correlated(fixed, random, self.error_model, self.reml, task.part(0.1, 1))

    @property
    def converged(self) -> bool:
        return self.own.converged

    @property
    def refit_cost(self) -> float:
        return 50.0 * len(self.design.rows) * self.design.width * self.own.structure.count

    @property
    def parameters(self) -> int:
        return self.fixed.ordinary.rank + self.own.structure.count

    def new_row_variance(self, frame: Frame, length: int) -> Floats | None:
        return super().new_row_variance(frame, length) if len(self.own.sds) == 1 else None

    def group_influence(self, contrast: Floats) -> GroupInfluence:
        plain = super().group_influence(contrast)
        return _Influence(plain.solution, plain.columns, plain.row_weights, plain.contrast)

    @cached_property
    def scaled_residuals(self) -> Floats:
        """How far each row is from what the rest of its unit would predict, in SDs."""
        return self.own.residuals[1]


def fit_correlated(
    fixed: FixedPart, random: Sequence[RandomFactor], errors: Errors, reml: bool, task: Task
) -> CorrelatedFit:
    """Any frequencies count whole units."""
    design, ordinary, random = fixed.design, fixed.ordinary, sorted(random, key=lambda each: each.count)
    if errors.kind == "unstructured":
        random[-1] = random[-1].with_slopes(())
    structure = _structure(design, random, errors)
    try:
        found = Correlated.fit(structure, fixed.columns, design.frequencies, reml, task)
    except np.linalg.LinAlgError:
        raise UserError(
            f"The terms give {words.quoted(fixed.outcome.name)} too exactly for this pattern of errors. Choose a "
            "simpler one."
        ) from None
    start = ordinary.coefficients(ordinary.sigma * found.fixed_root)
    values = start.values + ordinary.sigma * ordinary.inverse @ found.fixed
    coefficients = MixedCoefficients(
        values, start.root, start.shift, start.kept, start.dependencies, start.df, found.satterthwaite
    )
    scale, solution = Scale(fixed.outcome.column), cast(Any, found)
    return CorrelatedFit(design, fixed.outcome, coefficients, scale, tuple(random), fixed, solution, errors)


def _structure(design: Design, random: Sequence[RandomFactor], errors: Errors) -> Structure:
    every = np.arange(len(design.rows))
    blocks, units = (random[0].groups.codes, random[-1].groups.codes) if random else (every, every)
    if crossed := [each for each in random[1:] if not each.is_within(random[0])]:
        raise UserError(
            f"{words.quoted(crossed[0].term.label)} crosses {words.quoted(random[0].term.label)}, and a pattern of "
            "errors needs groups that lie within one another. Remove one, or set the errors back to independent."
        )
    if (size := np.bincount(blocks).max()) > MOST_IN_BLOCK or design.width > _MOST_COEFFICIENTS:
        raise UserError(
            f"A pattern of errors takes at most {words.whole(MOST_IN_BLOCK)} rows in a group and "
            f"{words.whole(_MOST_COEFFICIENTS)} coefficients, and here there are {words.whole(size)} and "
            f"{words.whole(design.width)}. Remove the widest grouping, or some terms."
        )
    visits, spreads = errors.visits(design), errors.spreads(design)
    if errors.visit:
        _refuse_unfit(design, random[-1], units, visits, errors)
    if spreads.sizes.min() < 3:
        raise UserError(
            f"{words.quoted(errors.spread_by or '')} is {spreads.labels[spreads.sizes.argmin()]} in too few rows to "
            "tell their spread. Merge that level with another."
        )
    groupings = [each.grouping for each in (random[:-1] if errors.kind == "unstructured" else random)]
    return Structure(errors.kind, blocks, units, visits.codes, spreads.codes, groupings)


def _refuse_unfit(design: Design, unit: RandomFactor, units: Ints, visits: Groups, errors: Errors) -> None:
    visit, name, count = words.quoted(errors.visit or ""), words.quoted(unit.term.label), len(visits.levels)
    places, sizes = np.unique(units * count + visits.codes, return_inverse=True, return_counts=True)[1:]
    if sizes.max() > 1:
        raise UserError(
            f"One {name} has the same {visit} in {design.data.name_rows(design.rows[places == sizes.argmax()])}. "
            "Each needs one row for a visit: correct or average those rows, or choose other columns."
        )
    if errors.kind == "unstructured":
        seen = np.zeros((unit.count, count))
        seen[units, visits.codes] = 1
        weights = np.ones(unit.count)
        weights[units] = 1 if design.frequencies is None else design.frequencies
        if (both := seen.T * weights @ seen).min() < 3:
            pair = dict.fromkeys(visits.labels[each] for each in divmod(int(both.argmin()), count))
            raise UserError(
                f"Too few of {name} were measured at {visit} {words.listing(list(pair))} for unstructured errors. "
                "Choose AR(1), or leave that visit out."
            )
