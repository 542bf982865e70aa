"""A table's numbers as a journal prints them: one count of decimals in a column, and no more than the reader needs."""

from collections.abc import Iterable

from core import words
from core.export.report.style import Style
from core.results.table import ShownTable, Table

# What cannot pass 1.
_BOUNDED = {
    "r",
    "r2",
    "r_squared",
    "adj_r2",
    "r2_marginal",
    "r2_conditional",
    "r2_change",
    "partial_eta2",
    "partial_omega2",
}
_BOUNDED |= {
    "alpha",
    "omega",
    "standardized_alpha",
    "item_rest",
    "alpha_without",
    "icc",
    "auc",
    "proportion",
    "cumulative",
}
# Numbers this far apart are in different units, and cannot share their decimals.
_WIDEST_RANGE = 1e5


class PaperTable(ShownTable):
    def __init__(self, table: Table, style: Style) -> None:
        super().__init__(table)
        self._style, self._own = style, dict[int, int | None]()

    def text(self, line: int, place: int) -> str:
        table, column, cell = self.table, self.source(line, place)[1], self.number(line, place)
        if cell is None:
            return super().text(line, place)
        heading = table.headings[column]
        if heading.style == "p" and self._style.medical and cell >= 0.01 and round(cell, 2) != 0.05:
            return f"> {words.fixed(0.99, 2)}" if cell > 0.99 else words.fixed(cell, 2)
        if heading.style == "count" and any(isinstance(each, float) and each % 1 for each in table.columns[column]):
            return words.fixed(cell, 2 * bool(cell % 1))
        if heading.style in ("p", "count", "percent"):
            return super().text(line, place)
        together = self._together(column)
        if (first := together[0]) not in self._own:
            self._own[first] = table.decimals if table.decimals is not None else self._decimals_for(together)
        if (decimals := self._own[first]) is None:
            return words.fixed(cell, words.decimals_for(cell))
        is_bounded = table.headings[first].key in _BOUNDED or table.key == "correlation_matrix"
        return (words.bounded if is_bounded else words.fixed)(cell, decimals)

    def _together(self, column: int) -> range:
        """An estimate and the ends of the interval that follows it. Its standard error goes by them."""
        headings = self.table.headings
        if headings[column].key == "se" and "estimate" in (keys := [each.key for each in headings]):
            column = (
                keys.index("estimate") if headings[column].style == headings[keys.index("estimate")].style else column
            )
        for first in range(max(column - 2, 0), column + 1):
            if (
                first + 2 < len(headings)
                and headings[first + 1].interval
                and headings[first].style not in ("count", "p", "text")
            ):
                return range(first, first + 3)
        return range(column, column + 1)

    def _decimals_for(self, columns: range) -> int | None:
        def sizes(some: Iterable[int]) -> list[float]:
            return [
                abs(cell) for place in some for cell in self.table.columns[place] if cell and not isinstance(cell, str)
            ]

        heading, own = self.table.headings[columns[0]], sizes(columns[:1]) or [1]
        if heading.style == "statistic":
            return 2 if max(own) < 1e9 else None
        if heading.style == "ratio":
            return 2 if self._style.apa and max(own) >= 0.05 else 3
        if max(own) > _WIDEST_RANGE * min(own) or min(own) < 1e-6 or max(own) >= words.LARGEST_PLAIN:
            return None
        # An interval must not close up, as that of a ratio for one dollar would.
        ends = zip(*(self.table.columns[place] for place in columns[1:]), strict=True) if len(columns) > 1 else ()
        widths = [high - low for low, high in ends if isinstance(low, float) and isinstance(high, float) and high > low]
        needed = max(
            words.decimals_for(min(own), 1 + (len(own) < 3)),
            words.decimals_for(min(widths, default=0), 1) + bool(widths and min(widths) < 0.02),
        )
        usual = 2 if min(own) < 100 else 1 if min(own) < 1000 else 0
        return min(max(needed, usual), 8)
