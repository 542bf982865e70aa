"""Whether a coefficient describes its pair fairly."""

from dataclasses import dataclass

import numpy as np

from core import words
from core.analyses.correlation.pairs import Pairs
from core.analyses.correlation.sentences import CURVED, ONE_ROW, UNSTEADY, coefficient
from core.analysis import Context
from core.arrays import Floats, Ints
from core.results.notice import AddAnalysis, ChangeOptions, ExcludeRows, Notice, pack_ids, warning
from core.results.planning import plan_for
from core.stats.correlation.misleading import FEWEST_ROWS, curves, deciding_rows
from core.stats.correlation.pearson import pairwise_moments
from core.stats.correlation.ranks import ranks_of
from core.stats.sampling import at_most

_MOST_ROWS_FOR_CURVES = 5000
_USE_RANKS = ChangeOptions("Use Spearman", {"method": "spearman"})


@dataclass(frozen=True, eq=False)
class Checks:
    pairs: Pairs
    values: list[Floats]
    rows: Ints
    context: Context
    # For each pair: the position among `rows` of a row that decides it, or −1; and the share that a curve adds, or 0.
    deciders: Ints
    bends: Floats
    # The same for ranks, if that curve turns back.
    turns: Floats

    @classmethod
    def of(cls, pairs: Pairs, values: list[Floats], rows: Ints, context: Context) -> "Checks":
        by_rank, upper = pairs.options.method != "pearson", (pairs.first, pairs.second)
        deciders = deciding_rows(values, pairs.moments, by_rank, context.task.part(0.8, 0.85))[upper]
        some = at_most(_MOST_ROWS_FOR_CURVES, len(rows), context.seed)
        whole, task = len(some) == len(rows), context.task.part(0.85, 0.9)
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
        return cls(
            pairs, values, rows, context, deciders, np.where((deciders < 0) & np.isfinite(pairs.r), bends, 0), turns
        )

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
        return np.select(
            [self.deciders >= 0, self.bends == 0, self.turns > 0], [ONE_ROW, "", UNSTEADY], CURVED
        ).tolist()

    def notices(self) -> list[Notice]:
        if self.pairs.n.max() < FEWEST_ROWS:
            text = "There are too few rows to check for a curve or a deciding row. Treat this as a first look."
            plot = self.pairs.plot_key(self.pairs.strongest[0]) if len(self.pairs.strongest) else "heat_map"
            return [
                warning("few_rows", "Too few rows to check", text, plot, plan_for("correlation")),
                *self._undefined(),
            ]
        return [self._curve(), self._one_row(), *self._undefined()]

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
            "It does not rise or fall steadily, as a correlation assumes. Use linear regression with a curve."
            if turns
            else "Pearson's r measures only the straight part; Spearman's follows any steady rise or fall."
        )
        return warning(
            "nonlinear",
            "Curved relation",
            f"The relation between {self._named(found[0])} is curved. {advice}{self._others(found)}",
            self.pairs.plot_key(found[0]),
            (self._fit_curve(found[0]) if turns else _USE_RANKS,),
        )

    def _fit_curve(self, pair: int) -> AddAnalysis:
        """In whichever direction a parabola fits better."""
        both = np.array([self.values[side[pair]] for side in (self.pairs.first, self.pairs.second)])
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
        rest = [np.delete(self.values[side[pair]], self.deciders[pair]) for side in (pairs.first, pairs.second)]
        without = pairwise_moments(rest, self.context.task.part(0.9, 0.95)).r[0, 1]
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
            remedies=(ExcludeRows("Exclude"), *([_USE_RANKS] if pearson and np.isfinite(without) else [])),
        )

    def _undefined(self) -> list[Notice]:
        if len(self.pairs.strongest) == len(self.pairs.r):
            return []
        how_many = words.count(len(self.pairs.r) - len(self.pairs.strongest), "pair")
        text = f"{how_many} cannot be correlated. {why_undefined(self.pairs)}"
        return [Notice(code="undefined", level="note", title="No coefficient", text=text)]


def why_undefined(pairs: Pairs) -> str:
    squares = np.diag(pairs.moments.squares)
    if flat := [column.name for column, spread in zip(pairs.columns, squares, strict=True) if not spread > 0]:
        verb, them = ("has", "it") if len(flat) == 1 else ("have", "them")
        return f"{words.quoted_listing(flat)} {verb} no two different values. Remove {them}."
    pair = int(np.argmax(np.isnan(pairs.r)))
    fault = "fewer than three rows" if pairs.n[pair] < 3 else "only rows in which one of them does not vary"
    return f"{words.quoted_listing(pairs.names(pair))} share {fault}. Add rows, or choose other columns."
