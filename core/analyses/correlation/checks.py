"""Whether a coefficient describes its pair fairly."""

from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from core import words
from core.analyses.correlation.pairs import Pairs
from core.analyses.correlation.related import successive
from core.analyses.correlation.sentences import CURVED, IN_TIME, ONE_ROW, UNSTEADY, coefficient
from core.analysis import Context
from core.arrays import Floats, Ints
from core.data.design_roles import roles_of
from core.data.study import Role
from core.results.notice import AddAnalysis, ChangeOptions, ExcludeRows, Notice, pack_ids, warning
from core.results.planning import plan_for
from core.stats.correlation.misleading import FEWEST_ROWS, curves, deciding_rows
from core.stats.correlation.pearson import pairwise_moments
from core.stats.correlation.ranks import ranks_of
from core.stats.sampling import at_most
from core.stats.summary import some_cases

_MOST_ROWS_FOR_CURVES = 5000
# By Bartlett's (1935) formula, these make the variance of r 1.2 and 1.5 times what the test supposes.
_SLIGHT_DRIFT, _DRIFT = 0.09, 0.2
_USE_RANKS = ChangeOptions("Use Spearman", {"method": "spearman"})


@dataclass(frozen=True, eq=False)
class Checks:
    pairs: Pairs
    rows: Ints
    context: Context
    # For each pair: the position among `rows` of a row that decides it, or −1; and the share that a curve adds, or 0.
    deciders: Ints
    bends: Floats
    # The same for ranks, if that curve turns back.
    turns: Floats
    # The order in time, if any, and for each pair the product of its columns' correlations with the time before.
    order: Role | None
    drifts: Floats

    @classmethod
    def of(cls, pairs: Pairs, rows: Ints, context: Context) -> "Checks":
        values, options = pairs.values, pairs.options
        by_rank, upper = pairs.options.method != "pearson", (pairs.first, pairs.second)
        deciders = deciding_rows(values, pairs.moments, by_rank, context.task.part(0.8, 0.85))[upper]
        some = some_cases(_MOST_ROWS_FOR_CURVES, len(rows), context.seed, pairs.counts)
        whole, task = len(some) == len(rows) and pairs.counts is None, context.task.part(0.85, 0.9)
        sample = values if whole else [column[some] for column in values]
        bends = turns = np.zeros(len(pairs.r))
        if not by_rank:
            shares = curves(np.array(sample), pairs.moments if whole else pairwise_moments(sample, task))[0]
            bends = np.maximum(shares, shares.T)[upper]
        if by_rank or bends.any():
            # Ranks follow any curve that does not turn back.
            ranks = ranks_of(sample, task)
            shares = np.multiply(*curves(ranks, pairwise_moments(list(ranks), task)))
            turns = np.maximum(shares, shares.T)[upper]
            bends = turns if by_rank else bends
        order = next((role for role in roles_of(context.data) if role.role == "order"), None)
        order = order if order and pairs.counts is None and order.of in (None, options.within) else None
        bends = np.where((deciders < 0) & np.isfinite(pairs.r) & ~pairs.between, bends, 0)
        return cls(pairs, rows, context, deciders, bends, turns, order, _drifts(pairs, rows, context, order))

    @property
    def decided(self) -> Ints:
        return self.pairs.strongest[self.deciders[self.pairs.strongest] >= 0]

    @property
    def curved(self) -> Ints:
        """Closest to their curves first."""
        found = np.flatnonzero(self.bends)
        return found[np.argsort(-self.bends[found] - self.pairs.r[found] ** 2, kind="stable")]

    def cautions(self) -> list[str]:
        """A word or two for each pair."""
        tests = [self.drifts > _DRIFT, self.deciders >= 0, self.bends == 0, self.turns > 0]
        return np.select(tests, [IN_TIME, ONE_ROW, "", UNSTEADY], CURVED).tolist()

    def notices(self) -> list[Notice]:
        if self.pairs.n.max() < FEWEST_ROWS:
            text = "There are too few rows to check for a curve or a deciding row, so this is only a first look."
            plot = self.pairs.plot_key(self.pairs.strongest[0])
            few = warning("few_rows", "Too few rows to check", text, plot, plan_for("correlation"))
            return [few, *self._undefined()]
        checks = [self._curve(), self._one_row()]
        if self.pairs.between[self.pairs.strongest].any():
            text = "Correlations of the units' averages are not checked for this."
            checks = [each if each.is_raised else replace(each, level="not_checked", text=text) for each in checks]
        return [*self._in_time(), *checks, *self._undefined()]

    def _in_time(self) -> list[Notice]:
        if not self.order:
            return []
        pair = self.worst_drift
        if self.drifts[pair] <= _SLIGHT_DRIFT:
            text = "In no pair do both columns follow their own earlier values."
            if self.pairs.options.within and self.order.column in self.pairs.options.columns:
                text = "Pairs with the time itself are not checked for this."
                return [Notice(code="autocorrelated", level="not_checked", title="No drift over time", text=text)]
            return [Notice(code="autocorrelated", level="passed", title="No drift over time", text=text)]
        text = (
            f"Both {self._named(pair)} follow their own earlier values. Such series often look related by chance, so "
            f"the interval is too narrow and p too small.{self._others(np.flatnonzero(self.drifts > _DRIFT))}"
        )
        time = None if self.order.column in self.pairs.options.columns else self.order.column or None
        remedy = ChangeOptions("Correlate the changes", {"changes": True, "time": time})
        remedies = (remedy,) * (not self.pairs.options.changes and self.order.column not in self.pairs.names(pair))
        notice = warning("autocorrelated", "Rows follow each other in time", text, self.pairs.plot_key(pair), remedies)
        return [notice if self.drifts[pair] > _DRIFT else replace(notice, level="borderline")]

    @property
    def worst_drift(self) -> int:
        return int(self.pairs.strongest[self.drifts[self.pairs.strongest].argmax()])

    def _named(self, pair: int) -> str:
        return words.quoted_listing(self.pairs.names(pair))

    def _others(self, found: Ints) -> str:
        return f" The table of pairs marks {words.count(len(found) - 1, 'more pair')}." if len(found) > 1 else ""

    def _curve(self) -> Notice:
        if not len(found := self.curved):
            text = "No pair clearly follows a curve that the coefficient misses."
            return Notice(code="nonlinear", level="passed", title="No missed curve", text=text)
        turns = self.turns[found[0]] > 0
        advice = (
            "It does not rise or fall steadily, as a correlation assumes."
            if turns
            else "Pearson's r measures only the straight part; Spearman's follows any steady rise or fall."
        )
        text = f"The relation between {self._named(found[0])} is curved. {advice}{self._others(found)}"
        remedy = self._fit_curve(found[0]) if turns else _USE_RANKS
        return warning("nonlinear", "Curved relation", text, self.pairs.plot_key(found[0]), (remedy,))

    def _fit_curve(self, pair: int) -> AddAnalysis:
        """In whichever direction a parabola fits better."""
        both = np.array([self.pairs.values[side[pair]] for side in (self.pairs.first, self.pairs.second)])
        both = both[:, np.isfinite(both).all(axis=0)]
        both = both[:, at_most(_MOST_ROWS_FOR_CURVES, both.shape[1], self.context.seed)]
        z = (both - both.mean(axis=1, keepdims=True)) / both.std(axis=1, keepdims=True)
        misses = [np.polyfit(x, y, 2, full=True)[1].sum() or np.inf for x, y in (z, z[::-1])]
        x, y = self.pairs.names(pair)[:: 1 if misses[0] <= misses[1] else -1]
        return AddAnalysis("Fit the curve", "linear", {"outcome": y, "terms": [[x], [x, x]]})

    def _one_row(self) -> Notice:
        if not len(found := self.decided):
            text = "No coefficient is changed much by one row that stands apart."
            return Notice(code="influential", level="passed", title="No row dominates", text=text)
        pairs, pair, data = self.pairs, found[0], self.context.data
        row, pearson = self.rows[self.deciders[[pair]]], pairs.options.method == "pearson"
        counts = np.ones(len(self.rows)) if pairs.counts is None else pairs.counts.copy()
        counts[self.deciders[pair]] -= 1
        rest = [pairs.values[side[pair]][counts > 0] for side in (pairs.first, pairs.second)]
        without = pairwise_moments(rest, self.context.task.part(0.9, 0.95), counts[counts > 0]).r[0, 1]
        if np.isnan(without):
            effect = "without it one of them does not vary, and there is no correlation to measure"
        elif pearson:
            effect = f"r is {coefficient(pairs.r[pair])} with it and {coefficient(without)} without it"
        else:
            effect = "it lies very far from the rest"
        return Notice(
            code="influential",
            level="warning",
            title="One row sways it",
            text=f"The correlation of {self._named(pair)} depends on {data.name_rows(row)}: {effect}."
            f"{self._others(found)}",
            advice="Check that row for a typing or measuring error.",
            packed_row_ids=pack_ids(data.row_ids[row]),
            plot=pairs.plot_key(pair),
            remedies=(*([_USE_RANKS] if pearson and np.isfinite(without) else []), ExcludeRows("Exclude")),
        )

    def _undefined(self) -> list[Notice]:
        if len(self.pairs.strongest) == len(self.pairs.r):
            return []
        how_many = words.count(len(self.pairs.r) - len(self.pairs.strongest), "pair")
        text = f"{how_many} cannot be correlated. {why_undefined(self.pairs)}"
        return [Notice(code="undefined", level="note", title="No coefficient", text=text)]


def _drifts(pairs: Pairs, rows: Ints, context: Context, order: Role | None) -> Floats:
    if not order:
        return np.zeros(len(pairs.r))
    before, after = successive(context.data, rows, order.column, pairs.options.within)
    lagged = [pairwise_moments([own[before], own[after]], context.task.part(0.9, 0.9)) for own in pairs.values]
    # One that chance would explain counts as none.
    follows = np.array([each.r[0, 1] if each.r[0, 1] ** 2 * each.n[0, 1] > 2.7 else 0 for each in lagged], float)
    # A change over time within units is the very thing asked about.
    follows *= [not pairs.options.within or column.name != order.column for column in pairs.columns]
    return np.where(np.isfinite(pairs.r), follows[pairs.first] * follows[pairs.second], 0)


def why_undefined(pairs: Pairs) -> str:
    squares = np.diag(pairs.moments.squares)
    if flat := [column.name for column, spread in zip(pairs.columns, squares, strict=True) if not spread > 0]:
        verb, them = ("has", "it") if len(flat) == 1 else ("have", "them")
        return f"{words.quoted_listing(flat)} {verb} no two different values. Remove {them}."
    pair = int(np.argmax(np.isnan(pairs.r)))
    fault = "fewer than three rows" if pairs.n[pair] < 3 else "only rows in which one of them does not vary"
    return f"{words.quoted_listing(pairs.names(pair))} share {fault}. Add rows, or choose other columns."
