"""The paths, and the effects that are their products (Preacher and Hayes, 2008; Hayes, 2015)."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from core import words
from core.analyses.mediation.options import MediationOptions
from core.analysis import Context
from core.arrays import Floats
from core.design.design import Design
from core.design.rows import Rows, complete_rows
from core.design.variable import Variable
from core.errors import UserError
from core.inference.checks.borrowed import Part
from core.options.terms import distinct, term_label
from core.stats.estimates import Estimates
from core.stats.mediation import resampled

_MOST_MEDIATORS, _MOST_COLUMNS, _MOST_LOST = 10, 40, 0.1


class Effect(NamedTuple):
    key: str
    label: str
    estimate: float
    low: float
    high: float
    se: float
    p: float = np.nan

    @property
    def is_clear(self) -> bool:
        return self.low > 0 or self.high < 0


@dataclass(frozen=True, eq=False)
class Mediation:
    options: MediationOptions
    rows: Rows
    # It has every column and term of every regression.
    design: Design
    # By what each explains.
    parts: dict[str, Part]
    # Each one's coefficients: the estimates in the first line, and then a line for each resample.
    draws: dict[str, Floats]

    @classmethod
    def of(cls, options: MediationOptions, context: Context) -> "Mediation":
        task, regressions = context.task, options.regressions
        rows = complete_rows(context.data, options.columns_used())
        terms = distinct((*(term for own in regressions.values() for term in own), (options.outcome or "",)))
        design = Design(context.data, rows.used, tuple(sorted(terms, key=len)))
        _check(options, design)
        complete = np.zeros(len(context.data), bool)
        complete[rows.used] = True
        parts, places = {}, []
        for done, (name, own) in enumerate(regressions.items()):
            there = replace(
                context, data=context.data.keeping(complete), task=task.part(0, 0.4).share(done, len(regressions))
            )
            part = Part.of(there, outcome=name, terms=own, robust=options.robust, confidence=options.confidence)
            _refuse_redundant(part)
            parts[name] = part
            places.append(design.columns_of([*own, (name,)]) - 1)
        columns = design.model_matrix(design.frame(rows.used), len(rows.used))[1:]
        slopes = resampled(columns, design.frequencies, places, options.resamples, context.seed, task.part(0.4, 1))
        draws = {
            name: np.vstack([part.fit.coefficients.values[1:], own])
            for (name, part), own in zip(parts.items(), slopes, strict=True)
        }
        return cls(options, rows, design, parts, draws)

    @property
    def cause(self) -> Variable:
        return self.design.variables[self.options.cause or ""]

    @property
    def moderator(self) -> Variable | None:
        return self.design.variables.get(self.options.moderator or "")

    @cached_property
    def settings(self) -> list[float]:
        """Of the moderator, as its column in a regression has them."""
        if not (moderator := self.moderator):
            return [0]
        return [0, 1] if moderator.is_category else self.design.settings(moderator.name)

    def spoken(self, setting: float) -> str:
        moderator = self.design.variables[self.options.moderator or ""]
        return moderator.column.spoken(moderator.codes[int(setting)] if moderator.is_category else setting)

    def noun(self, name: str | None) -> str:
        return self.design.data[name or ""].noun

    def _weights(self, start: str, end: str, at: float) -> Floats:
        design = self.parts[end].fit.design
        weights = np.zeros(design.width)
        weights[design.term_columns[start,]] = 1
        if self.options.is_moderated(start, end):
            weights[design.term_columns[start, self.options.moderator or ""]] = at
        return weights

    def path(self, start: str, end: str, at: float, key: str = "", label: str = "") -> Effect:
        return self._by_t(key, label, self.parts[end].fit.estimate(self._weights(start, end, at)[None]))

    def _by_t(self, key: str, label: str, found: Estimates) -> Effect:
        numbers = found.value, *found.interval(self.options.confidence), found.se, found.p
        return Effect(key, label, *(float(each[0]) for each in numbers))

    def _product(self, route: tuple[str, ...], at: float) -> Floats:
        steps = pairwise((self.cause.name, *route, self.options.outcome or ""))
        paths = ((self.draws[end], self._weights(start, end, at)[1:]) for start, end in steps)
        return np.prod([draws[:, weights != 0] @ weights[weights != 0] for draws, weights in paths], axis=0)

    def _by_percentiles(self, key: str, label: str, draws: Floats) -> Effect:
        estimate, known, tail = float(draws[0]), draws[1:][~np.isnan(draws[1:])], (1 - self.options.confidence) / 2
        if len(known) < (1 - _MOST_LOST) * self.options.resamples:
            raise UserError(
                f"With {self.design.size_in_words}, too many resamples lack a group or a value that the paths need. "
                "Add rows, or remove some columns."
            )
        low, high = np.quantile(known, [tail, 1 - tail]).tolist()
        return Effect(key, label, estimate, min(low, estimate), max(high, estimate), float(known.std(ddof=1)))

    def named(self, route: tuple[str, ...]) -> str:
        return " and then ".join(map(self.noun, route))

    def _where(self, at: float) -> tuple[str, str]:
        if not self.moderator:
            return "", ""
        return f"|{self.settings.index(at) + 1}", f", when {self.moderator.column.noun} is {self.spoken(at)}"

    @cached_property
    def indirect(self) -> dict[tuple[str, ...], list[Effect]]:
        """By route, one for each setting."""
        return {
            route: [
                self._by_percentiles(
                    f"indirect|{'|'.join(route)}{key}", f"Through {self.named(route)}{when}", self._product(route, at)
                )
                for at, (key, when) in zip(self.settings, map(self._where, self.settings), strict=True)
            ]
            for route in self.options.routes
        }

    @cached_property
    def indices(self) -> dict[tuple[str, ...], Effect]:
        """Of moderated mediation: the change in each indirect effect for one more of the moderator."""
        return {
            route: self._by_percentiles(
                f"index|{route[0]}",
                f"Index of moderated mediation, {self.named(route)}",
                self._product(route, 1) - self._product(route, 0),
            )
            for route in self.options.routes * bool(self.moderator)
        }

    @cached_property
    def together(self) -> Effect:
        draws = np.sum([self._product(route, 0) for route in self.options.routes], axis=0)
        return self._by_percentiles("all_indirect", "All indirect routes", draws)

    @cached_property
    def direct(self) -> list[Effect]:
        ends = self.cause.name, self.options.outcome or ""
        if not self.options.is_moderated(*ends):
            return [self.path(*ends, 0, "direct", "Direct")]
        return [
            self.path(*ends, at, f"direct{self._where(at)[0]}", f"Direct{self._where(at)[1]}") for at in self.settings
        ]

    def total(self, context: Context) -> Effect:
        """From the outcome's regression without the mediators."""
        fit = self.parts[self.options.outcome or ""].fit
        terms = tuple(term for term in fit.design.terms if term[0] not in self.options.mediators)
        fit = fit.refit(replace(fit.design, terms=terms), context.task.part(1, 1))
        return self._by_t("total", "Total", fit.estimate(np.eye(fit.design.width)[-1:]))


def _check(options: MediationOptions, design: Design) -> None:
    names = [options.outcome, options.cause, *options.mediators, *options.covariates, options.moderator]
    if twice := [name for name in names if name and names.count(name) > 1]:
        raise UserError(f"{words.quoted(twice[0])} is in two places. Take it out of one.")
    design.check()
    for variable in (design.variables[name] for name in (options.cause, options.moderator) if name):
        if variable.is_category and len(variable.codes) > 2:
            raise UserError(
                f"{words.quoted(variable.name)} has {words.count(len(variable.codes), 'group')}, and a path compares "
                "two. Keep two of them with “Only rows where”, under “Groups and filter”."
            )
    if len(options.mediators) > _MOST_MEDIATORS or design.width > _MOST_COLUMNS:
        raise UserError(
            f"A mediation can have up to {_MOST_MEDIATORS} mediators and {_MOST_COLUMNS} coefficients. Remove some "
            "columns, or merge levels."
        )


def _refuse_redundant(part: Part) -> None:
    fit = part.fit
    if tied := [term for term, columns in fit.design.term_columns.items() if not fit.coefficients.kept[columns].all()]:
        name = words.quoted(term_label(tied[0]))
        raise UserError(f"{name} only repeats other columns, so the paths cannot be told apart. Remove one of them.")
