"""The lines for each kind of computed column."""

from collections import defaultdict
from dataclasses import dataclass
from functools import singledispatch

import numpy as np

from core.data.column import Column, Kind
from core.data.dataset import Dataset
from core.export.scripts.formulas import METHODS, NoTranslation, filled, finite, translated
from core.export.scripts.weights import can_repeat
from core.options.fields import is_scale, scoring
from core.scripting.cells import looked_up
from core.scripting.code import listed, number, string, wrapped
from core.scripting.page import Page
from core.scripting.values import Code, as_short_as, column_of, decimals_for_ties, frame_of, r_column, rounded
from core.steps.across import Across
from core.steps.computed import Bins, Reverse, Transform
from core.steps.date_part import DatePart
from core.steps.duplicates import RepeatMark
from core.steps.formula_column import Formula
from core.steps.lag import Lag
from core.steps.live import Computed, case_counts
from core.steps.recode import Recode
from core.steps.row_number import RowNumber
from core.steps.split import SEPARATORS, Ticked

_CASES = Code("[cases]", "[cases]")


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


@dataclass(frozen=True)
class Setting:
    page: Page
    data: Dataset
    marks: Marks
    # What Plainfit makes of the step.
    made: Column

    def exact(self, code: Code, *names: str) -> Code:
        """For arithmetic on these columns."""
        return as_short_as(code, self.made.values, [self.data[name].scored.values for name in names])

    def numbers(self, name: str | None) -> tuple[Column, Code]:
        column = self.data[name or ""]
        return column.scored, self.page.scores(column)

    def used(self) -> Code:
        """The subscript, if any, that picks the rows in use, each as often as frequency weights say."""
        in_use = self.marks.in_use
        if (weight := self.data.study.weight) is None or case_counts(self.data) is None:
            return in_use.within("[{}]", "[{}]") if in_use.r else in_use
        if not can_repeat(self.data):
            raise NoTranslation
        r, python = column_of(weight.column)
        counted = Code(f"!is.na({r})", f"{python}.notna()")
        test = Code(f"{counted.r} & {in_use.r}", f"{counted.python} & {in_use.python}") if in_use.r else counted
        self.page.add(
            f"cases <- rep(seq_len(nrow(data)), ifelse({test.r}, {r}, 0))",
            f"cases = data.index.repeat({python}.where({test.python}, 0).astype(int))",
        )
        return _CASES


@singledispatch
def computing(step: Computed, at: Setting) -> Code:
    raise NoTranslation


@computing.register
def _formula(step: Formula, at: Setting) -> Code:
    used = at.used() if step.reads_rows() else Code("", "")
    return at.page.typed(translated(step.formula, at.data, used, at.page), at.made)


@computing.register
def _row_number(step: RowNumber, at: Setting) -> Code:
    return Code("as.numeric(seq_len(nrow(data)))", "np.arange(1.0, len(data) + 1)")


@computing.register
def _across(step: Across, at: Setting) -> Code:
    names, items, page = step.columns_used(), step.items(at.data), at.page
    page.add(f"items <- data[c({listed(names)})]", f"items = data[[{listed(names)}]].copy()")
    scales = defaultdict[object, list[Column]](list)
    for item in filter(is_scale, items):
        scales[scoring(item)].append(item)
    for alike in scales.values():
        own, scored = listed(item.name for item in alike), page.scores(alike[0], Code("items[[item]]", "items[item]"))
        page.add(
            f"for (item in c({own})) items[[item]] <- {scored.r}",
            f"for item in [{own}]:\n    items[item] = {scored.python}",
        )
    for item in items:
        if reversal := step.reversal(item.name):
            page.assign(item.name, _turned(column_of(item.name, "items"), *reversal.ends_of(item)), "items")
    needed, statistic = step.fewest or len(names), step.statistic
    r = {"mean": "rowMeans(items, na.rm = TRUE)", "sum": "rowSums(items, na.rm = TRUE)"}.get(
        statistic, f"do.call(p{statistic}, c(unname(items), na.rm = TRUE))"
    )
    code = Code(
        f"ifelse(rowSums(!is.na(items)) >= {needed}, {r}, NA)",
        f"items.{statistic}(axis=1).where(items.count(axis=1) >= {needed})",
    )
    return at.exact(code, *names) if statistic in ("sum", "mean") else code


@computing.register
def _transform(step: Transform, at: Setting) -> Code:
    column, x = at.numbers(step.column)
    if not step.reads_rows():
        shift = f" {'+' if step.add > 0 else '-'} {number(abs(step.add))}" * bool(step.add)
        code = x.within(f"{step.function}({{}}{shift})", f"np.{step.function}({{}}{shift})")
        return finite(code, at.page) if at.made.blank_count > column.blank_count else code
    used = at.used()
    if step.function == "rank":
        if column.origin:
            x = rounded(x, decimals_for_ties(column.values, column.values, True))
        if used is _CASES:
            return x.within(
                'rank({}[cases], na.last = "keep")[match(seq_len(nrow(data)), cases)]',
                "{}[cases].rank().groupby(level=0).first()",
            )
        r = f"replace({x.r}, !({at.marks.in_use.r}), NA)" if used.r else x.r
        return Code(f'rank({r}, na.last = "keep")', f"{x.python}{used.python}.rank()")
    r, python = x.r + used.r, x.python + used.python
    centred = Code(f"{x.r} - mean({r}, na.rm = TRUE)", f"{x.python} - {python}.mean()")
    if step.function == "centre":
        return at.exact(centred, column.name)
    return Code(f"({centred.r}) / sd({r}, na.rm = TRUE)", f"({centred.python}) / {python}.std()")


@computing.register
def _bins(step: Bins, at: Setting) -> Code:
    column, x = at.numbers(step.column)
    cuts = step.cuts_in(at.data, column)
    nearest = cuts[np.searchsorted((cuts[1:] + cuts[:-1]) / 2, column.values)]
    decimals = decimals_for_ties(column.values, nearest, bool(column.origin))
    x, labels = rounded(x, decimals), at.page.levels(at.made)
    ends = wrapped(map(number, cuts if decimals is None else cuts.round(decimals)))
    return Code(
        f"cut({x.r}, c(-Inf, {ends}, Inf),\n  labels = {labels.r})",
        f"pd.cut({x.python}, [-np.inf, {ends}, np.inf],\n    labels={labels.python}, ordered=False)",
    )


@computing.register
def _reverse(step: Reverse, at: Setting) -> Code:
    name = step.column or ""
    return at.exact(_turned(at.numbers(name)[1], *step.ends_of(at.data[name])), name)


def _turned(scores: Code, lowest: float, highest: float) -> Code:
    (r, python), low, high = scores, number(lowest), number(highest)
    return Code(
        f"ifelse({r} >= {low} & {r} <= {high}, {low} + {high} - {r}, NA)",
        f"({low} + {high} - {python}).where({python}.between({low}, {high}))",
    )


_TICKED = Code(
    """ticked <- function(answers, separator, option) Reduce(`|`, lapply(answers, function(x)
  vapply(strsplit(as.character(x), separator, perl = TRUE), function(own) option %in% trimws(own), NA)))""",
    r"""def ticked(answers, separator, option):
    def has(cell):
        text = cell if isinstance(cell, str) else f"{cell:.15g}"
        return option in [own.strip(" \t\r\n") for own in re.split(separator, text)]
    return answers.astype(object).map(has, na_action="ignore").eq(True).any(axis=1)""",
)


@computing.register
def _ticked(step: Ticked, at: Setting) -> Code:
    answers = frame_of(step.columns)
    if step.own_column:
        test = column_of(step.own_column).within("!is.na({})", "{}.notna()")
    else:
        at.page.define("", "import re")
        at.page.define(*_TICKED)
        rest = f"{string(SEPARATORS[step.separator][1])}, {string(step.option)}"
        test = Code(*(f"ticked({each}, {rest})" for each in answers))
    code = test.within('ifelse({}, "yes", "no")', '{}.map({True: "yes", False: "no"})')
    if step.unanswered == "blank":
        code = Code(
            f"replace({code.r},\n  rowSums(!is.na({answers.r})) == 0, NA)",
            f"{code.python}.where(\n    {answers.python}.notna().any(axis=1))",
        )
    return at.page.typed(code, at.made)


@computing.register
def _repeat_mark(step: RepeatMark, at: Setting) -> Code:
    keys = frame_of(step.columns)
    at.page.add(f"keys <- {keys.r}", f"keys = {keys.python}")
    code = Code(
        'ifelse(duplicated(keys), "repeat", ifelse(duplicated(keys, fromLast = TRUE), "first", "unique"))',
        'np.select([keys.duplicated(), keys.duplicated(keep=False)], ["repeat", "first"], "unique")',
    )
    return at.page.typed(code, at.made)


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
    if step.difference and at.data[step.column or ""].ordered:
        raise NoTranslation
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
    days = change.within("as.numeric({})", "({}) / pd.Timedelta(days=1)")
    return days if is_date else at.exact(change, step.column or "")
