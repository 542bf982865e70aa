"""An interaction in words: one column's effect at two settings of the others, and the difference between the two."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, islice

import numpy as np

from core import words
from core.data.column import Kind, with_unit
from core.design.variable import Variable
from core.inference.effects.comparisons import MOST_WEIGHED, Comparison, contrast_rows, moves_of, settings_of
from core.inference.effects.plots import MOST_LINES, View
from core.inference.effects.sentences import Effects, each_step
from core.models.base import Model
from core.options.terms import Term

_MOST_PREDICTED, _MOST_PAIRED = 50, 12


def _is_repeated(fit: Model, variable: Variable) -> bool:
    """Whether it changes from row to row of one unit, as a visit does and an arm does not."""
    design = fit.design
    if fit.random_effects and fit.random_effects.random:
        units = max(fit.random_effects.random, key=lambda each: each.count).groups.codes
    elif design.sample and design.clusters:
        units = design.sample.cluster
    else:
        return False
    one = np.empty(units.max() + 1)
    one[units] = variable.values
    return bool(np.any(one[units] != variable.values))


@dataclass(frozen=True, eq=False)
class Interaction:
    effects: Effects
    along: Variable
    by: tuple[Variable, ...]
    # Whether `along` runs from a first value to a last.
    is_course: bool
    is_clear: bool

    @classmethod
    def of(cls, effects: Effects, term: Term, of_interest: str | None, is_clear: bool) -> "Interaction":
        """It is told along time, or else along the column of interest, a number, or the category with most levels."""
        fit = effects.fit
        variables = [fit.design.variables[name] for name in dict.fromkeys(term)]
        orders = [role.column for role in fit.design.data.study.having("order")]
        repeated = [each for each in variables if _is_repeated(fit, each)]
        timed = [each for each in variables if each.name in orders or each.column.kind is Kind.DATE]
        timed = timed or (repeated if len(repeated) < len(variables) else [])

        def priority(each: Variable) -> tuple[bool, bool, float]:
            size = len(each.codes) if each.is_category else 2 if each.is_binary else np.inf
            return each in timed, each.name == of_interest, size

        along = max(variables, key=priority)
        is_course = along in (*timed, *repeated) or along.column.ordered or not (along.is_category or along.is_binary)
        return cls(effects, along, tuple(each for each in variables if each is not along), is_course, is_clear)

    @cached_property
    def _moves(self) -> list[tuple[float, float]]:
        """A straight line's is one step, if that has a size; a curve's and a course's all start at the beginning."""
        design, along = self.effects.fit.design, self.along
        curved = design.is_curved(along.name)
        if self.effects.has_sizes and not (curved or along.is_category):
            return moves_of(design, along)
        first, *later = along.codes.tolist() if along.is_category and self.is_course else along.span(curved)
        if along.is_category and not self.is_course and len(later) < _MOST_PAIRED:
            return list(combinations([first, *later], 2))
        return [(first, each) for each in later]

    @cached_property
    def _settings(self) -> list[dict[str, float]]:
        most = MOST_WEIGHED // len(self._moves) + 2 if self._in_sizes else _MOST_PREDICTED
        return list(islice(settings_of(self.effects.fit.design, [each.name for each in self.by]), most))

    @property
    def _in_sizes(self) -> bool:
        effects = self.effects
        return effects.has_sizes and bool(effects.equation.scale.ratio or not effects.fit.predicts_chances)

    @property
    def _is_chosen(self) -> bool:
        """Whether the data pick the contrast that is told, from several."""
        among = len(self.by) > 1 or (self.by[0].is_category and len(self._settings) > 2)
        return among or (len(self._moves) > 1 and (self.is_clear or not self.is_course))

    @cached_property
    def _widest(self) -> tuple[int, Comparison, Comparison] | None:
        """The line of the predictions, and the move at the two settings where it differs most; the later one first."""
        effects, settings = self.effects, self._settings
        moves = self._moves[-1:] if self.is_course and not self.is_clear else self._moves
        if self._in_sizes:
            every = [Comparison(*move, at) for at in settings for move in moves]
            sizes = effects.equation.estimate(contrast_rows(effects.fit.design, self.along, every)).value
            sizes = sizes.reshape(len(settings), 1, len(moves))
        else:
            values = np.array(moves).T.ravel().tolist()
            starts, ends = np.split(
                np.array([effects.predicted(self.along, values, at).value for at in settings]), 2, 2
            )
            sizes = ends - starts
        gaps = np.nan_to_num(np.fmax.reduce(sizes) - np.fmin.reduce(sizes))
        line = effects.telling_line(gaps.max(axis=1))
        move = int(gaps[line].argmax())
        if len(known := np.flatnonzero(np.isfinite(own := sizes[:, line, move]))) < 2:
            return None
        earlier, later = np.sort(known[np.argsort(own[known], kind="stable")[[0, -1]]])
        return line, Comparison(*moves[move], settings[later]), Comparison(*moves[move], settings[earlier])

    @property
    def view(self) -> View:
        settings: list[Mapping[str, float]] = [*self._settings]
        if len(settings) > MOST_LINES:
            settings = [each.at for each in self._widest[:0:-1]] if self._widest else settings[:MOST_LINES]
        return View(self.along, self.by, settings)

    @property
    def claim(self) -> str:
        """ "the change in score with visit differs by arm"."""
        subject, noun = self.effects.subject, self.along.column.noun
        what = f"the change in {subject} with {noun}" if self.is_course else f"the effect of {noun} on {subject}"
        return f"{what} differs by {words.listing([each.column.noun for each in self.by])}"

    def _where(self, comparison: Comparison) -> str:
        """ "for Drug", or "at age 40", where a bare number would be read as an amount."""
        levels = [(each.column, each.column.spoken(comparison.at[each.name])) for each in self.by]
        if any(level in self.along.column.levels or level.casefold() in ("yes", "no") for _, level in levels):
            return f"where {words.listing([f'{column.noun} is {level}' for column, level in levels])}"
        names = (
            level if column.levels and any(map(str.isalpha, level)) else f"{column.noun} {level}"
            for column, level in levels
        )
        return f"{'for' if self.by[0].is_category else 'at'} {', '.join(names)}"

    def sizes(self, each_too: bool) -> list[str]:
        """
        Ways to follow the claim with how much, the fullest first. `each_too` allows the effect at each of the two
        settings, which averages over any other interaction.
        """
        if not self._widest or (self._is_chosen and not self.is_clear):
            return []
        (line, *pair), effects, along = self._widest, self.effects, self.along
        start, end, (one, other) = pair[0].start, pair[0].end, map(self._where, pair)
        move = f"from {along.column.spoken(start)} to {along.column.spoken(end)}"
        if self._in_sizes and not (along.is_category or along.is_binary or effects.fit.design.is_curved(along.name)):
            move = each_step(along)
        opening = f": {'at the extremes, ' * self._is_chosen}{move}"
        if self._is_chosen and len(self._moves) > 1:
            opening = f", most of all {move}:"
        if not self._in_sizes:
            found = [effects.predicted(along, [start, end], each.at) for each in pair]
            first, second = (f"from {effects.amount(own, line, 0)} to {effects.amount(own, line, 1)}" for own in found)
            subject = effects.fit.scales[line].subject if effects.fit.levels else "it"
            return [f"{opening} {subject} goes {first} {one}, and {second} {other}"] * each_too
        scale, rows = effects.equation.scale, contrast_rows(effects.fit.design, along, pair)
        estimates = effects.equation.estimate(np.vstack([rows, rows[0] - rows[1]]))
        (*both, gap), (low, high) = estimates.value.tolist(), (own[2] for own in estimates.interval(effects.confidence))
        if not self.is_clear and low * high > 0:
            return []  # One contrast among several that the test of them all does not bear out.
        if scale.ratio:
            ratio, least, most, *ratios = scale.ratios(np.array([gap, low, high, *both])).tolist()
            size, interval = words.ratio_with_interval(ratio, least, most, effects.confidence)
            decimals = min(max(words.decimals_for(each, 2) for each in (*ratios, ratios[0] - ratios[1])), 6)
            name, (first, second) = f"the {scale.ratio.lower()} is", (words.fixed(each, decimals) for each in ratios)
            full = f"{name} {first} {one} and {second} {other}, a ratio of {size}"
            short = f"{name} {size} times as high {one} as {other}"
            return [*[f"{opening} {full} ({interval})"] * each_too, f"{opening} {short} ({interval})"]
        decimals, unit = words.decimals_alike(gap, low, high), scale.noun_and_unit[1]
        unit = "percentage points" if unit == "%" else unit
        first, second = (f"{'rises' if each >= 0 else 'falls'} {words.fixed(abs(each), decimals)}" for each in both)
        least, most = sorted(np.copysign(1, gap) * each for each in (low, high))
        size, interval = words.estimate_with_interval(abs(gap), least, most, effects.confidence)
        full = f"it {first} {one} and {second} {other}, a difference of {with_unit(size, unit)} ({interval})"
        size, interval = scale.difference(gap, low, high, effects.confidence)
        return [*[f"{opening} {full}"] * each_too, f"{opening} the change is {size} {one} than {other} ({interval})"]
