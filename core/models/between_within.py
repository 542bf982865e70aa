"""Degrees of freedom by the between-within rule (Schluchter and Elashoff, 1990; Li and Redden, 2015)."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import special

from core.arrays import Bools, Floats, Ints
from core.design.design import Design
from core.models.groupings import RandomFactor
from core.stats.estimates import Coefficients, Estimates


def column_df(design: Design, kept: Bools, random: Sequence[RandomFactor], rows: float) -> tuple[Floats, Floats]:
    """
    For each column, the independent units that it is judged against, and what is left of them once the columns of its
    kind are estimated. They are a grouping's groups if it never changes within them, or only by a column that each has
    a slope for; or else the `rows`, less one for each group.
    """
    units, df = np.full(design.width, rows, float), np.full(design.width, rows - kept.sum(), float)
    spans = {(): np.arange(int(design.intercept)), **design.term_columns}
    is_within, within = np.ones(design.width, bool), [(rows - kept.sum(), rows)]
    for each in random:
        varying = {name for name, variable in design.variables.items() if each.varies(variable.values)}
        widths = {(): int(each.term.has_level)} | {term: len(own) for term, own in each.design.term_columns.items()}
        kinds, sizes = {term: tuple(name for name in term if name in varying) for term in spans}, Counter[object]()
        for term, columns in spans.items():
            sizes[kinds[term]] += int(kept[columns].sum())
        free = rows - each.count
        within.append((free - sum(size for kind, size in sizes.items() if kind), free))
        for term, columns in spans.items():
            if width := widths.get(kinds[term]):
                left = each.count - max(sizes[kinds[term]] // width, 1)
                fewer = columns[df[columns] > left]
                units[fewer], df[fewer] = each.count, left
                is_within[columns] = False
    df[is_within], units[is_within] = min(within)
    return np.maximum(units, 1), np.maximum(df, 1)


@dataclass(frozen=True, eq=False)
class BetweenWithin(Coefficients):
    """A combination has the fewest degrees of freedom of the columns in it."""

    units: Floats
    column_df: Floats

    def combine(self, rows: Floats, ignoring: Bools | None = None) -> Estimates:
        sizes = np.abs(rows) * np.linalg.norm(self.root, axis=1)
        involved = sizes > 1e-9 * sizes.max(axis=1, keepdims=True)
        return replace(super().combine(rows, ignoring), df=np.where(involved, self.column_df, np.inf).min(axis=1))

    @cached_property
    def each(self) -> Estimates:
        return replace(super().each, df=self.column_df)

    def ratio_p(self, chi_square: float, df: int, columns: Ints) -> tuple[float, float]:
        """
        The p of a likelihood ratio on these columns, and its error df. In a normal model of n units the ratio is
        n log(1 + F df / error df), and that is solved for F.
        """
        if not df or np.isnan(chi_square):
            return np.nan, np.nan
        least = columns[self.column_df[columns].argmin()]
        if np.isinf(left := self.column_df[least]):
            return float(special.chdtrc(df, chi_square)), left
        return float(special.fdtrc(df, left, np.expm1(min(chi_square / self.units[least], 600)) * left / df)), left
