"""The lines for each kind of computed column."""

from dataclasses import dataclass
from functools import singledispatch

import numpy as np

from core.data.column import Column, Kind
from core.data.dataset import Dataset
from core.export.scripts.formulas import METHODS, NoTranslation, across, filled, finite, translated
from core.scripting.cells import looked_up
from core.scripting.code import listed, number, string, wrapped
from core.scripting.page import Page
from core.scripting.values import Code, as_short_as, column_of, decimals_for_ties, r_column, rounded
from core.steps.across import Across
from core.steps.computed import Bins, Reverse, Transform
from core.steps.date_part import DatePart
from core.steps.formula_column import Formula
from core.steps.lag import Lag
from core.steps.live import Computed
from core.steps.recode import Recode
from core.steps.row_number import RowNumber


@dataclass(frozen=True)
class Marks:
    """Which of the script's variables `keep` and `excluded`, each with a flag for every row, are in force."""

    keep: bool = False
    excluded: bool = False

    @property
    def in_use(self) -> Code:
        """The test of a row, or nothing if all are in use."""
        test = " & ".join(["keep"] * self.keep + ["!excluded"] * self.excluded)
        return Code(test, test.replace("!", "~"))

    @property
    def used(self) -> Code:
        """That as a subscript."""
        return self.in_use.within("[{}]", "[{}]") if self.in_use.r else self.in_use


@dataclass(frozen=True)
class Setting:
    page: Page
    data: Dataset
    marks: Marks
    # What Plainfit makes of the step.
    made: Column

    def exact(self, code: Code, *names: str) -> Code:
        """For arithmetic on these columns."""
        return as_short_as(code, self.made.values, [self.data[name].values for name in names])


@singledispatch
def computing(step: Computed, at: Setting) -> Code:
    raise NoTranslation


@computing.register
def _formula(step: Formula, at: Setting) -> Code:
    return at.page.typed(translated(step.formula, at.data, at.marks.used, at.page), at.made)


@computing.register
def _row_number(step: RowNumber, at: Setting) -> Code:
    return Code("as.numeric(seq_len(nrow(data)))", "np.arange(1.0, len(data) + 1)")


@computing.register
def _across(step: Across, at: Setting) -> Code:
    names = step.columns_used()
    columns, needed = [column_of(name) for name in names], step.fewest or len(names)
    r, items = across(step.statistic, columns).r, f"data[[{listed(names)}]]"
    code = Code(
        f"ifelse(rowSums(!is.na(data[c({listed(names)})])) >= {needed},\n  {r}, NA)",
        f"{items}.{step.statistic}(axis=1).where({items}.count(axis=1) >= {needed})",
    )
    return at.exact(code, *names) if step.statistic in ("sum", "mean") else code


@computing.register
def _transform(step: Transform, at: Setting) -> Code:
    column, x, used = at.data[step.column or ""], column_of(step.column or ""), at.marks.used
    if not step.reads_rows():
        shift = f" {'+' if step.add > 0 else '-'} {number(abs(step.add))}" * bool(step.add)
        code = x.within(f"{step.function}({{}}{shift})", f"np.{step.function}({{}}{shift})")
        return finite(code, at.page) if at.made.blank_count > column.blank_count else code
    if step.function == "rank":
        if column.origin:
            x = rounded(x, decimals_for_ties(column.values, column.values, True))
        r = f"replace({x.r}, !({at.marks.in_use.r}), NA)" if used.r else x.r
        return Code(f'rank({r}, na.last = "keep")', f"{x.python}{used.python}.rank()")
    r, python = x.r + used.r, x.python + used.python
    centred = Code(f"{x.r} - mean({r}, na.rm = TRUE)", f"{x.python} - {python}.mean()")
    if step.function == "centre":
        return at.exact(centred, column.name)
    return Code(f"({centred.r}) / sd({r}, na.rm = TRUE)", f"({centred.python}) / {python}.std()")


@computing.register
def _bins(step: Bins, at: Setting) -> Code:
    column = at.data[step.column or ""]
    cuts = step.cuts_in(at.data, column)
    nearest = cuts[np.searchsorted((cuts[1:] + cuts[:-1]) / 2, column.values)]
    decimals = decimals_for_ties(column.values, nearest, bool(column.origin))
    x, labels = rounded(column_of(column.name), decimals), at.page.levels(at.made)
    ends = wrapped(map(number, cuts if decimals is None else cuts.round(decimals)))
    return Code(
        f"cut({x.r}, c(-Inf, {ends}, Inf),\n  labels = {labels.r})",
        f"pd.cut({x.python}, [-np.inf, {ends}, np.inf],\n    labels={labels.python}, ordered=False)",
    )


@computing.register
def _reverse(step: Reverse, at: Setting) -> Code:
    (r, python), low, high = column_of(step.column or ""), number(step.lowest), number(step.highest or 0)
    code = Code(
        f"ifelse({r} >= {low} & {r} <= {high}, {low} + {high} - {r}, NA)",
        f"({low} + {high} - {python}).where({python}.between({low}, {high}))",
    )
    return at.exact(code, step.column or "")


_DATE_PARTS = {
    "year": METHODS["YEAR"],
    "month_number": METHODS["MONTH"],
    "day": METHODS["DAY"],
    "hour": METHODS["HOUR"],
    "minute": ("round(as.numeric({0}) %% 1 * 864e5) %/% 6e4 %% 60", "{0}.dt.minute.astype(float)"),
    "week": ('as.numeric(format({0}, "%V"))', "{0}.dt.isocalendar().week.astype(float)"),
    "day_of_year": ('as.numeric(format({0}, "%j"))', "{0}.dt.dayofyear.astype(float)"),
    "date": ("trunc({0})", '{0}.dt.floor("D")'),
    "month_start": ('as.Date(format({0}, "%Y-%m-01"))', '{0}.dt.to_period("M").dt.start_time'),
    "quarter": ("quarters({0})", '{0}.dt.quarter.map("Q{{:.0f}}".format, na_action="ignore")'),
    "month": ('month.name[as.numeric(format({0}, "%m"))]', "{0}.dt.month_name()"),
}


@computing.register
def _date_part(step: DatePart, at: Setting) -> Code:
    x = column_of(step.column or "")
    if step.part != "weekday":
        return at.page.typed(filled(_DATE_PARTS[step.part], x), at.made)
    # R's own names for the days are in the computer's language.
    names = at.page.levels(at.made)
    return Code(
        f'factor(format({x.r}, "%u"), levels = 1:7, labels = {names.r})',
        f"pd.Categorical({x.python}.dt.day_name(), {names.python})",
    )


@computing.register
def _recode(step: Recode, at: Setting) -> Code:
    old = at.data[step.column or ""]
    inexact = old.origin and old.kind is Kind.NUMBER and np.any(old.values[~old.blank] % 0.5)
    if inexact or not (code := looked_up(at.page, old, at.made)):
        raise NoTranslation
    return code


@computing.register
def _lag(step: Lag, at: Setting) -> Code:
    x, keys = column_of(step.column or ""), [name for name in (*step.within, step.order_by) if name]
    placed = ["keep"] * at.marks.keep + [f"complete.cases(data[c({listed(keys)})])"] * bool(keys)
    r = [f"rows <- which({' & '.join(placed)})" if placed else "rows <- seq_len(nrow(data))"]
    python = f"rows = data{'[keep]' * at.marks.keep}" + f".dropna(subset=[{listed(keys)}])" * bool(keys)
    if step.order_by:
        r.append(f'rows <- rows[order({r_column(step.order_by)}[rows], method = "radix")]')
        python += f'.sort_values({string(step.order_by)}, kind="stable")'
    shift = f"dplyr::{'lag' if step.rows >= 0 else 'lead'}(rows, {abs(step.rows)})"
    if step.within:
        groups = f"vctrs::vec_group_id(data[rows, c({listed(step.within)})])"
        shift = f"ave(rows, {groups}, FUN = function(rows) {shift})"
    r.append(f"earlier <- replace(rep(NA_integer_, nrow(data)), rows, {shift})")
    r += ["earlier[earlier %in% which(excluded)] <- NA"] * at.marks.excluded
    at.page.add("\n".join(r), python)
    grouped = f".groupby([{', '.join(column_of(name, 'rows').python for name in step.within)}], observed=True)"
    values = column_of(step.column or "", "rows").python + ".mask(excluded)" * at.marks.excluded
    earlier = Code(f"{x.r}[earlier]", f"{values}{grouped * bool(step.within)}.shift({step.rows})")
    if not step.difference:
        return earlier
    change = Code(f"{x.r} - {earlier.r}", f"{x.python} - {earlier.python}")
    is_date = at.data[step.column or ""].kind is Kind.DATE
    return (
        change.within("as.numeric({})", "({}) / pd.Timedelta(days=1)")
        if is_date
        else at.exact(change, step.column or "")
    )
