"""The model that leads, and its tests of any hypothesis."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product

import numpy as np

from core import words
from core.analyses.repeated_anova.options import CORRECTIONS, RepeatedOptions
from core.analyses.repeated_anova.sample import Sample
from core.arrays import Floats
from core.design.design import Design
from core.errors import UserError
from core.models.correlated import CorrelatedFit, Errors, fit_correlated
from core.models.groupings import RandomFactor
from core.models.mixed import FixedPart
from core.models.repeated import RepeatedFit
from core.options.grouping_fields import RandomTerm
from core.options.terms import Term
from core.stats.significance.one_way import Test
from core.stats.significance.repeated import Within, contrasts
from core.task import Task

_MOST_UNSTRUCTURED, _SPARE_SUBJECTS = 15, 5


def _cells(design: Design, term: Term) -> Floats:
    """The design row of each combination, with an axis for each of the term's columns."""
    variables = (design.variables[name] for name in term)
    values = [each.codes if each.is_category else each.typical + each.spread * np.arange(2) for each in variables]
    grid = np.array(list(product(*values)))
    return design.averaged_rows(dict(zip(term, grid.T, strict=True)), len(grid)).reshape(*map(len, values), -1)


@dataclass(frozen=True, eq=False)
class Tested:
    sample: Sample
    fit: RepeatedFit | CorrelatedFit
    correction: str
    _cells: dict[Term, Floats] = field(default_factory=dict, init=False)

    @property
    def is_mixed(self) -> bool:
        return isinstance(self.fit, CorrelatedFit)

    def hypothesis(self, term: Term, given: Mapping[str, Floats] = {}) -> Floats:
        """A Type III test's design rows. `given` has other weights on the levels of any of the term's factors."""
        if term not in self._cells:
            self._cells[term] = _cells(self.fit.design, term)
        rows, done = self._cells[term], 1
        for name, size in zip(term, rows.shape, strict=False):
            lines = given.get(name, contrasts(size))
            rows, done = lines @ rows.reshape(done, size, -1), done * len(np.atleast_2d(lines))
        return rows.reshape(done, -1)

    @cached_property
    def parts(self) -> dict[Term, Within]:
        assert isinstance(self.fit, RepeatedFit)
        return {term: self.fit.within(self.hypothesis(term)) for term in self.fit.design.terms}

    def corrected(self, part: Within) -> Test:
        return part.test(1 if self.correction == "none" else getattr(part, self.correction))

    @cached_property
    def tests(self) -> dict[Term, Test]:
        if isinstance(self.fit, RepeatedFit):
            return {term: self.corrected(part) for term, part in self.parts.items()}
        return {term: self.test(term) for term in self.fit.design.terms}

    def test(self, term: Term, given: Mapping[str, Floats] = {}) -> Test:
        fit, rows = self.fit, self.hypothesis(term, given)
        if isinstance(fit, RepeatedFit):
            return self.corrected(fit.within(rows))
        f, df, _ = fit.joint_test(rows)
        if np.isnan(f):
            return Test(f, df, np.nan, np.nan)
        error_df = fit.own.satterthwaite.denominator_df(fit.coefficients.shifted(rows) @ fit.coefficients.root)
        # As Hotelling's T² is made an F. Without this, Wald's test rejects far too often in a few dozen subjects.
        within = (name for name in term if name in self.sample.within and name not in given)
        spent = (np.prod([len(fit.design.variables[name].codes) - 1 for name in within]) - 1) * self.is_unstructured
        left = max(error_df - float(spent), 1)
        return Test.of_f(f * left / error_df, df, left)

    @property
    def is_unstructured(self) -> bool:
        return isinstance(self.fit, CorrelatedFit) and self.fit.error_model.kind == "unstructured"

    @property
    def name(self) -> str:
        if isinstance(self.fit, CorrelatedFit):
            return f"mixed model with {'unstructured errors, or MMRM' if self.is_unstructured else 'AR(1) errors'}"
        is_corrected = self.correction != "none" and any(len(part.error) > 1 for part in self.parts.values())
        name = f"{'mixed' if self.sample.between else 'repeated-measures'} AN{'C' * bool(self.sample.covariates)}OVA"
        return name + f" with the {CORRECTIONS[self.correction]} correction" * is_corrected


def models_of(sample: Sample, options: RepeatedOptions, task: Task) -> tuple[Tested, Tested | None]:
    """The one that leads, and the ANOVA of the subjects who have no gaps, if they are enough."""
    if sample.answers and not sample.has_one_factor:
        raise UserError(
            f"{words.quoted(sample.outcome)} has two answers, which this can compare across one factor alone. With "
            "groups or more factors, use “Explain repeated or grouped measurements”."
        )
    by_rank = sample.answers or (options.by_rank and sample.has_one_factor)
    mixed = _mixed(sample, task) if sample.lost and options.dropouts == "mixed" and not by_rank else None
    try:
        fit = RepeatedFit.of(sample.design(True), sample.outcome, sample.between_terms, sample.values.shape[1])
        anova = Tested(sample, fit, options.correction)
        if any(np.isnan(part.error).any() for term, part in anova.parts.items() if term[-1] in sample.within):
            names = sample.data.stacked or sample.within
            raise UserError(
                f"The differences by {words.quoted_listing(names)} are the same for every subject, so there is no "
                "scatter to judge them by. Check that one was not worked out from another."
            )
    except UserError:
        if not mixed:
            raise
        anova = None
    return Tested(sample, mixed, "none") if mixed else Tested(sample, fit, options.correction), anova


def _mixed(sample: Sample, task: Task) -> CorrelatedFit | None:
    """Unstructured if there are subjects enough, and else AR(1) about each subject's own level."""
    design, count = sample.design(False), sample.values.shape[1]
    data = design.data
    cells = data[sample.subject].changed(
        name=words.unused_name("cell", data.names), values=np.arange(len(data)) % count * 1.0
    )
    design = Design(data.with_column(cells), design.rows, design.terms)
    seen = ~np.isnan(sample.values)
    fewest = (seen.T * sample.counts @ seen).min() - design.width // count
    # With fewer than three subjects to a contrast its tests have little power, so AR(1) is better where it makes sense.
    is_series = len(sample.within) == 1
    enough = max(count + _SPARE_SUBJECTS, 3 * (count - 1) * is_series)
    for kind in ["unstructured"] * bool(count <= _MOST_UNSTRUCTURED and fewest >= enough) + ["ar1"] * is_series:
        try:
            fixed = FixedPart.of(design, sample.outcome, None, task.part(0, 0.1))
            random = [RandomFactor.of(RandomTerm((sample.subject,)), design)]
            fit = fit_correlated(fixed, random, Errors(kind, cells.name), True, task.part(0.1, 1))
        except UserError:
            continue
        if fit.converged:
            return fit
    return None
