"""The models tried, each fitted again to the rows that all of them can use."""

from dataclasses import dataclass
from functools import cached_property
from itertools import permutations
from typing import Any

import numpy as np

from core import words
from core.analysis import TriedModel
from core.analysis.result import Result
from core.arrays import Bools
from core.data.dataset import Dataset
from core.design.rows import complete_rows
from core.errors import UserError
from core.models.base import Likelihood
from core.models.equation import Equation
from core.options.base import Options
from core.options.models import settings_of, term_set
from core.results.table import Table
from core.task import Task

# What only adds to the telling of a model, and would slow its refit.
_EXTRAS = ("means", "within", "at", "contrasts", "predict", "compare_with", "likelihood_tests", "resamples")


@dataclass(frozen=True, eq=False)
class Rival:
    number: int
    model: TriedModel
    options: Any
    result: Result

    @property
    def name(self) -> str:
        return f"Model {self.number}"

    def table(self, key: str) -> Table | None:
        return next((table for table in self.result.findings.tables if table.key == key), None)

    def measure(self, key: str) -> float:
        table = self.table("fit")
        value = next(iter(table.as_json().values())).get(key) if table else None
        return np.nan if value is None else float(value)

    @cached_property
    def settings(self) -> dict[str, Any]:
        """With a family that was left to the outcome's values filled in."""
        return settings_of(self.result.in_force or self.options)

    @property
    def logged(self) -> bool:
        return self.settings.get("log") == "take"

    @cached_property
    def likelihood(self) -> Likelihood | None:
        return self.result.fit.likelihood if self.result.fit else None

    @property
    def aic(self) -> float:
        return self.likelihood.aic if self.likelihood and np.isfinite(self.likelihood.log) else np.nan

    @property
    def equation(self) -> Equation | None:
        """The first, if it has any."""
        return next(iter(self.result.fit.equations), None) if self.result.fit else None

    @property
    def predicts(self) -> tuple[object, ...]:
        """Curves share a plot only where this is the same."""
        return (self.options.outcome if self.logged else self.equation and self.equation.outcome.name,)

    @property
    def coefficient_scale(self) -> tuple[object, ...]:
        return *self.predicts, self.equation and (self.equation.scale.line, self.equation.versus is None)


@dataclass(frozen=True)
class NestedTest:
    larger: Rival
    smaller: Rival
    table: Table


@dataclass(frozen=True, eq=False)
class Rivalry:
    rivals: list[Rival]
    # The table with only the shared rows in use.
    data: Dataset
    # By number, how many rows each could use by itself; and why any could not be fitted.
    own_rows: dict[int, int]
    failures: dict[int, str]

    @classmethod
    def of(cls, models: dict[int, TriedModel], data: Dataset, task: Task) -> "Rivalry":
        usable, failures = {}, {}
        for number, model in models.items():
            try:
                usable[number] = _usable_rows(model, data)
            except UserError as error:
                failures[number] = str(error)
        shared = np.logical_and.reduce([~data.filtered_out, *usable.values()])
        if not shared.any():
            raise UserError("These models have no row in common, so they cannot be compared. Untick one.")
        rows = data.using_only(shared)
        rivals = []
        for done, number in enumerate(usable):
            options, part = _plain(models[number].options), task.share(done, len(usable))
            try:
                rivals.append(Rival(number, models[number], options, models[number].run(options, rows, part)))
            except UserError as error:
                failures[number] = str(error)
        return cls(
            rivals, rows, {number: data.cases_in(np.flatnonzero(mask)) for number, mask in usable.items()}, failures
        )

    @cached_property
    def rows(self) -> int:
        return self.data.cases_in(np.flatnonzero(self.data.in_use))

    @property
    def size_in_words(self) -> str:
        return words.count(self.rows, "row" if self.data.frequencies is None else "case")

    @cached_property
    def by_aic(self) -> list[Rival]:
        """Best first, the largest set of models whose AICs can be compared."""
        kinds = {each: each.likelihood.of for each in self.rivals[::-1] if each.likelihood and np.isfinite(each.aic)}
        kind = max(kinds.values(), key=[*kinds.values()].count, default=None)
        alike = (rival for rival in kinds if kinds[rival] == kind)
        return sorted(alike, key=lambda rival: (round(rival.aic, 8), rival.number))

    @cached_property
    def nested_pairs(self) -> list[tuple[Rival, Rival]]:
        """Each model with the largest of those that lie within it."""
        unlike = {(_kind(rival), term_set(rival.options)): rival for rival in self.rivals}.values()
        pairs = [(large, small) for large, small in permutations(unlike, 2) if _within(small, large)]
        return [
            (large, small)
            for large, small in sorted(pairs, key=lambda pair: (pair[0].number, pair[1].number))
            if not any(_within(small, between) and _within(between, large) for between in unlike)
        ]

    def nested_tests(self, task: Task) -> list[NestedTest]:
        tests, pairs = [], self.nested_pairs
        for done, (large, small) in enumerate(pairs):
            options = large.options.changed(compare_with=small.options.terms)
            result = large.model.run(options, self.data, task.share(done, len(pairs)))
            tests.append(NestedTest(large, small, result.findings.table("model_comparison")))
        return tests


def _usable_rows(model: TriedModel, data: Dataset) -> Bools:
    scope, options = model.scope, _plain(model.options)
    if scope.for_each:
        raise UserError("It is several models, one for each group.")
    data = model.reading(data)
    options.check(data)
    scope.check(data)
    usable = np.zeros(len(data), bool)
    usable[complete_rows(scope.narrowed(data.excluding(model.excluded)), options.columns_used()).used] = True
    weights = settings_of(options).get("weights")
    return usable & (data[weights].values != 0) if weights else usable


def _plain(options: Options) -> Any:
    plain = options.changed(**{o.attribute: o.default for o in options.form() if o.attribute in _EXTRAS})
    # REML's likelihoods are of different residuals when the terms differ.
    return plain.changed(method="ml") if getattr(plain, "method", "") == "reml" else plain


def _kind(rival: Rival) -> str:
    """All that makes the model but its terms. Robust errors change the test, not the model."""
    settings = {name: value for name, value in rival.settings.items() if name not in ("robust", "link", "event")}
    return repr((sorted(settings.items()), rival.coefficient_scale))


def _within(small: Rival, large: Rival) -> bool:
    testable = hasattr(large.options, "compare_with") and _kind(small) == _kind(large)
    return testable and term_set(small.options) < term_set(large.options)
