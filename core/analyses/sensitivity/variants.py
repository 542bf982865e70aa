"""The same effect, estimated in other reasonable ways."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from core import words
from core.analyses.sensitivity.effect import Effect, Reading
from core.arrays import Floats, Ints
from core.inference.checks.cases import refitted
from core.models.base import RandomEffects
from core.models.groupings import RandomFactor
from core.options.terms import Term, Terms, term_key, term_label, without_term
from core.stats.estimates import Estimates
from core.stats.mixed.dfbeta import GroupInfluence
from core.stats.resampling import MOST_UNITS, RESAMPLES, Dfbeta, bundles
from core.stats.sampling import largest
from core.task import Task

_MOST_RESAMPLED_COEFFICIENTS, _FEWEST_UNITS = 100, 5
# Terms left out in turn: of a model that refits quickly, and of one that does not.
_MOST_TERMS, _MOST_SLOW_TERMS = 40, 8


@dataclass(frozen=True, eq=False)
class Variant:
    key: str
    kind: Literal["fitted", "errors", "rows", "terms", "picked"]
    label: str
    # As a sentence says it: "with robust errors".
    phrase: str
    reading: Reading
    # Those of the table that it leaves out.
    removed: Ints = field(default_factory=lambda: np.empty(0, np.intp))
    # Of a smaller model.
    terms: Terms = ()


@dataclass(eq=False)
class Variants:
    """Gathers them, and remarks on how they were made or why they could not be."""

    effect: Effect
    seed: int
    found: list[Variant] = field(default_factory=list)
    methods: list[str] = field(default_factory=list)
    omissions: list[str] = field(default_factory=list)

    def add_errors(self, dfbeta: Dfbeta, task: Task) -> None:
        effect, fit = self.effect, self.effect.fit
        if effects := fit.random_effects:
            self._by_group(effects, task)
        elif getattr(effect.model.options, "firth", False):
            self.omissions.append("Robust errors and the bootstrap do not apply to Firth's fit.")
        elif (cases := fit.case_counts) is not None:
            influence = effect.influence_in(fit).of_cases(cases)
            self._robust(influence.dfbeta(task.part(0, 0.3)).change ** 2 @ cases, np.inf, "")
            if influence.refits_resamples:
                self._bootstrap(influence.bootstrap(self.seed, task.part(0.3, 1)), "", "the cases")
            self.methods.append("The weights are taken to count cases, so a row that is left out takes many with it.")
        else:
            influence = effect.influence_in(fit)
            if not effect.equation.robust:
                self._robust(dfbeta.change @ dfbeta.change, effect.equation.coefficients.df, "")
                self.methods.append(f"Robust errors are {influence.sandwich}.")
            if self._can_resample(len(fit.design.rows), "rows"):
                self._bootstrap(influence.bootstrap(self.seed, task), "", "the rows")
                if not influence.refits_resamples:
                    self.methods.append(
                        "To be quick, it takes one step from the fit for each resample of bundled rows."
                    )

    def _by_group(self, effects: RandomEffects, task: Task) -> None:
        fit = self.effect.fit
        influence = effects.group_influence(self.effect.contrast.weights(fit.design))
        if len(outermost := _outermost(effects.random)) > 1:
            self._by_crossed_groups(influence, outermost, task)
            return
        outer = next(iter(outermost), None)
        codes, name = (outer.groups.codes, outer.term.label) if outer else (np.arange(len(fit.design.rows)), "row")
        count = int(codes.max()) + 1
        if not self._can_resample(count, "groups"):
            return
        sums = influence.sums(bundles(count, self.seed)[codes], task.part(0, 0.4))
        changes = sums.changes()
        self._robust(changes @ changes, len(changes) - 1, f" by {name}")
        self._bootstrap(sums.bootstrap(self.seed, task.part(0.4, 0.6)), f" by {name}", "whole groups")
        self.methods.append("Robust errors are CR3. Both keep the groups' variances as fitted.")
        if outer and count <= MOST_UNITS:
            self._without_group(outer, changes, task.part(0.6, 1))

    def _by_crossed_groups(self, influence: GroupInfluence, crossed: list[RandomFactor], task: Task) -> None:
        self.omissions.append("The groupings are crossed, so there are no independent groups for a bootstrap.")
        scores = influence.scores(task.part(0, 0.4))
        sums = [np.bincount(each.groups.codes, scores).astype(float) for each in crossed]
        if len(crossed) == 2 and (fewest := min(map(len, sums))) >= _FEWEST_UNITS:
            one, other = (each.groups.codes for each in crossed)
            cells = np.bincount(np.unique(one * len(sums[1]) + other, return_inverse=True)[1], scores)
            by_one, by_other, by_cell = (own @ own * len(own) / (len(own) - 1) for own in (*sums, cells))
            # Subtracting what both count can leave too little, so it is never less than either alone.
            self._robust(max(by_one + by_other - by_cell, by_one, by_other), fewest - 1, " by both groupings")
            self.methods.append("Robust errors are clustered two ways, with the groups' variances as fitted.")
        else:
            self.omissions.append(f"Robust errors need just two such groupings, of {_FEWEST_UNITS} groups or more.")
        place = int(np.argmax([np.abs(own).max() for own in sums]))
        self._without_group(crossed[place], sums[place], task.part(0.4, 1))

    def _without_group(self, random: RandomFactor, changes: Floats, task: Task) -> None:
        group = int(largest(np.abs(changes), 1)[0])
        what = f"{random.term.label} {random.groups.labels[group]}"
        self._without_rows("group", what, what, self.effect.fit.design.rows[random.groups.codes == group], task)

    def _can_resample(self, units: int, noun: str) -> bool:
        size = sum(int(each.coefficients.kept.sum()) for each in self.effect.fit.equations)
        if units < _FEWEST_UNITS:
            self.omissions.append(f"There are too few {noun} to resample.")
        elif size > _MOST_RESAMPLED_COEFFICIENTS:
            self.omissions.append(f"A model of over {_MOST_RESAMPLED_COEFFICIENTS} coefficients is not resampled.")
        return units >= _FEWEST_UNITS and size <= _MOST_RESAMPLED_COEFFICIENTS

    def _robust(self, variance: float | Floats, df: float, by: str) -> None:
        found = Estimates(np.array([self.effect.fitted.value]), np.sqrt(np.atleast_1d(variance)), df)
        reading = Reading.of(found, self.effect.confidence)
        self.found.append(Variant("robust", "errors", f"Robust errors{by}", "with robust errors", reading))

    def _bootstrap(self, moves: Floats, by: str, what: str) -> None:
        value, tail = self.effect.fitted.value, (1 - self.effect.confidence) / 2
        told = moves[np.isfinite(moves)]
        if len(told) < RESAMPLES / 2 or tail * len(told) < 2:
            self.omissions.append("Too few resamples give an estimate for a bootstrap interval at this level.")
            return
        low, high = (value + np.quantile(told, [tail, 1 - tail])).tolist()
        reading = Reading(value, float(told.std(ddof=1)), low, high, np.nan)
        self.found.append(Variant("bootstrap", "errors", f"Bootstrap{by}", "in the bootstrap", reading))
        lost = f", of which {words.whole(RESAMPLES - len(told))} gave no estimate" * (len(told) < RESAMPLES)
        self.methods.append(f"The bootstrap resamples {what} {words.whole(RESAMPLES)} times{lost}.")

    def add_influential(self, dfbeta: Dfbeta, task: Task) -> None:
        design = self.effect.fit.design
        several = int(np.clip(len(design.rows) // 100, 3, 20))
        rows = design.rows[largest(np.abs(dfbeta.change), several)]
        unit = self.effect.unit
        one = "a case of " * (unit == "case") + design.data.name_rows(rows[:1])
        self._without_rows("row", one, f"the most influential {unit}", rows[:1], task.part(0, 0.5))
        if len(design.rows) >= 5 * several:
            what = f"{several} influential {unit}s"
            self._without_rows("rows", what, f"the {several} most influential {unit}s", rows, task.part(0.5, 1))

    def _without_rows(self, key: str, label: str, phrase: str, rows: Ints, task: Task) -> None:
        reading = self.effect.reading_in(self.effect.without_rows(rows, task))
        self.found.append(Variant(f"influential_{key}", "rows", f"Without {label}", f"without {phrase}", reading, rows))

    def add_terms(self, task: Task) -> None:
        effect, design = self.effect, self.effect.fit.design
        own = set(effect.contrast.term)
        others = [t for t in design.terms if t not in effect.equation.left_out_terms and self._leaves_effect(t)]
        most = _MOST_TERMS if effect.refits_quickly else _MOST_SLOW_TERMS
        if len(others) > most:
            weights = effect.contrast.weights(design)
            likeliest = largest(np.array([self._likely_change(term, weights) for term in others]), most)
            self.omissions.append(
                f"Of the other {words.whole(len(others))} terms, the {most} likeliest to matter were left out."
            )
            others = [others[place] for place in np.sort(likeliest)]
        smaller = {term: without_term(design.terms, term) for term in others}
        wanted = [(f"without:{term_key(t)}", f"without {term_label(t)}", terms) for t, terms in smaller.items()]
        alone = tuple(term for term in design.terms if set(term) <= own)
        if alone != design.terms and alone not in smaller.values():
            wanted.append(("alone", "with no other columns", alone))
        for done, (key, phrase, terms) in enumerate(wanted):
            refit = refitted(effect.fit, replace(design, terms=terms), task.share(done, len(wanted)))
            reading = effect.reading_in(refit)
            self.found.append(Variant(key, "terms", words.capitalised(phrase), phrase, reading, terms=terms))

    def _leaves_effect(self, term: Term) -> bool:
        return bool(without_term((self.effect.contrast.term,), term))

    def _likely_change(self, term: Term, weights: Floats) -> float:
        """From the covariance alone, which for a linear model is exact."""
        coefficients, columns = self.effect.equation.coefficients, self.effect.fit.design.term_columns[term]
        whitened = np.linalg.lstsq(coefficients.root[columns], coefficients.values[columns], rcond=None)[0]
        return abs(float(weights @ coefficients.root @ whitened))


def _outermost(random: Sequence[RandomFactor]) -> list[RandomFactor]:
    """The groupings that lie within no other."""
    found: list[RandomFactor] = []
    for each in sorted(random, key=lambda each: each.count):
        found += [each] * (not any(map(each.is_within, found)))
    return found
