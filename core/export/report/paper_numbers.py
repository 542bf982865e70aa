"""A table's numbers as a journal prints them: one count of decimals in a column, and no more than the reader needs."""

from core import words
from core.design.design import INTERCEPT
from core.export.report.style import Style
from core.results.table import ShownTable, Table

# What cannot pass 1.
_BOUNDED = {"r", "r2", "r_squared", "adj_r2", "r2_marginal", "r2_conditional", "r2_change", "item_rest", "icc", "auc"}
_BOUNDED |= {"partial_eta2", "partial_omega2", "generalized_eta2", "proportion", "cumulative", "power"}
_BOUNDED |= {"alpha", "omega", "standardized_alpha", "alpha_without", "cfi", "tli", "rmsea", "srmr"}
_BOUNDED_TABLES = {"correlation_matrix", "sorted_loadings"}
# Numbers this far apart are in different units, and cannot share their decimals.
_WIDEST_RANGE, _LARGEST = 1e5, 1e9
_MOST, _MOST_SHARED_BY_RATIOS = 8, 3


class PaperTable(ShownTable):
    def __init__(self, table: Table, style: Style) -> None:
        super().__init__(table)
        self._style, self._own = style, dict[int, int | None]()
        # A ratio for one dollar needs many decimals. Its line takes them alone, and spares the rest.
        self._has_ratios = any(heading.key == "ratio" for heading in table.headings)

    def text(self, line: int, place: int) -> str:
        table, (row, column), cell = self.table, self.source(line, place), self.number(line, place)
        if cell is None:
            return super().text(line, place)
        heading = table.headings[column]
        if heading.style == "p" and self._style.medical and cell >= 0.01 and round(cell, 2) != 0.05:
            return f"> {words.fixed(0.99, 2)}" if cell > 0.99 else words.fixed(cell, 2)
        if heading.style == "count" and any(isinstance(each, float) and each % 1 for each in table.columns[column]):
            return self.unparted(words.fixed(cell, 2 * bool(cell % 1)), column)
        if heading.style in ("p", "count", "percent"):
            return super().text(line, place)
        together = self._together(column)
        if (first := together[0]) not in self._own:
            self._own[first] = table.decimals if table.decimals is not None else self._decimals_for(together)
        is_intercept = table.row_keys[row].endswith(INTERCEPT)
        if (decimals := self._own[first]) is None:
            return words.scientific(cell) if abs(cell) >= _LARGEST else words.fixed(cell, words.decimals_for(cell))
        if table.decimals is None and heading.style == "loose" and 0 < abs(cell) < 10**-decimals / 2:
            return f"< {words.fixed(10**-decimals, decimals)}" if cell > 0 else words.fixed(cell, decimals)
        if table.decimals is None and self._has_ratios and len(together) > 1 and not is_intercept:
            decimals = max(decimals, self._needed(together, [row]))
        is_bounded = table.headings[first].key in _BOUNDED or table.key in _BOUNDED_TABLES
        return (words.bounded if is_bounded else words.fixed)(cell, decimals)

    def _decimals_for(self, columns: range) -> int | None:
        table, heading = self.table, self.table.headings[columns[0]]
        # The intercept is seldom read, so it does not set the decimals of the rest.
        lines = [line for line, key in enumerate(table.row_keys) if not key.endswith(INTERCEPT)] or [0]
        cells = [[table.columns[place][line] for line in lines] for place in columns]
        own = [abs(cell) for cell in cells[0] if cell and not isinstance(cell, str)] or [1]
        if heading.style == "statistic":
            return 2 if max(own) < 1e9 else None
        if heading.style == "ratio":
            return 2 if self._style.apa and max(own) >= 0.05 else 3
        if max(own) > _WIDEST_RANGE * min(own) or min(own) < 1e-6 or max(own) >= _LARGEST:
            return None
        if len(columns) > 1 and all(isinstance(cell, str) or not (cell or 0) % 1 for each in cells for cell in each):
            return 0
        if self._has_ratios and len(columns) > 1:
            lines = [line for line in lines if self._needed(columns, [line]) <= _MOST_SHARED_BY_RATIOS]
            return max(2, self._needed(columns, lines))
        usual = 2 if min(own) < 100 else 1 if min(own) < 1000 else 0
        return max(usual, self._needed(columns, lines), min(words.decimals_for(min(own), 1 + (len(own) < 3)), _MOST))

    def _needed(self, columns: range, lines: list[int]) -> int:
        """So that no estimate shows as zero and no interval closes up, as that of a ratio for one dollar would."""
        cells = [[self.table.columns[place][line] for line in lines] for place in columns]
        least = min((abs(cell) for cell in cells[0] if cell and not isinstance(cell, str)), default=1)
        ends = zip(*cells[1:], strict=True)
        widths = [high - low for low, high in ends if isinstance(low, float) and isinstance(high, float) and high > low]
        apart = words.decimals_for(min(widths, default=0), 1) + bool(widths and min(widths) < 0.02)
        return min(max(words.decimals_for(least, 1), apart), _MOST)
