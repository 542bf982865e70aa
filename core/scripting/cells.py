"""Lines that turn one column into another, where the change was typed or is a matter of reading text."""

import numpy as np
import pyarrow.compute as pc

from core.arrays import Bools
from core.data.cells.text import flags
from core.data.column import Column, Kind
from core.data.dataset import Dataset
from core.data.keys import groups_of
from core.scripting.code import string
from core.scripting.page import MOST_LISTED, Page
from core.scripting.values import Code, blank, column_of

_PLAIN_NUMBER = r"^-?[0-9]{1,15}(\.[0-9]+)?$"
_MOST_CORRECTED = 30


def reconcile(page: Page, held: Dataset, wanted: Dataset) -> None:
    """The script has `held`, whose rows are those of `wanted`."""
    for new in wanted.columns:
        if new.name not in held:
            stored(page, new)
        elif (old := held[new.name]).values is not new.values or old.levels != new.levels:
            change(page, old, new)


def stored(page: Page, column: Column) -> None:
    if column.blank_count == len(column):
        values = blank(column.kind).within("rep({}, nrow(data))", "pd.Series({}, data.index)")
    else:
        values = page.vector(column, "column")
        values = values.within("{}", "np.array({}, float)") if column.kind is Kind.NUMBER else values
    page.assign(column.name, page.typed(values, column))


def change(page: Page, old: Column, new: Column) -> None:
    x = column_of(new.name)
    if old.kind is new.kind:
        if old.levels != new.levels:
            levels = page.levels(new)
            r = f"factor({x.r}, levels = {levels.r})"
            page.assign(new.name, Code(r, f"{x.python}.cat.set_categories({levels.python})"))
        gone = np.append(~np.isin(old.levels, new.levels), False)[old.values] if old.levels else False
        _correct(page, new, _differ(old, new) & ~(gone & new.blank))
    elif new.kind is Kind.NUMBER and np.count_nonzero(unread := _not_plainly(old, new)) <= _MOST_CORRECTED:
        r, python = "suppressWarnings(as.numeric(as.character({})))", '{}.astype(object), errors="coerce"'
        page.assign(new.name, x.within(r, f"pd.to_numeric({python}).astype(float)"))
        _correct(page, new, unread)
    elif not (old.is_measured or new.is_measured) and not _differ(old, new).any():
        page.assign(new.name, page.typed(x.within("as.character({})", '{}.astype("string")'), new))
    elif code := looked_up(page, old, new):
        page.assign(new.name, code)
    else:
        page.say("These are the values that Plainfit read.")
        stored(page, new)


def looked_up(page: Page, old: Column, new: Column) -> Code | None:
    """`new` from a list of the values of `old`, if each of those always gives the same."""
    groups, first = groups_of([old], len(old))
    if _differ(new.take(first[groups]), new).any() or not new.blank[old.blank].all() or new.blank.all():
        return None
    if len(first) > MOST_LISTED and new.kind is not Kind.CATEGORY:
        return None
    rows = first[~new.blank[first]]
    x, keys = column_of(old.name), page.vector(old.take(rows), "old values")
    values = page.vector(new.take(rows), "new values")
    mapped = f"{x.python}.astype(object).map(dict(zip({keys.python}, {values.python})))"
    mapped += ".astype(float)" * (new.kind is Kind.NUMBER)
    code = page.typed(Code(f"{values.r}[match({x.r}, {keys.r})]", mapped), new)
    if old.kind is Kind.NUMBER and new.levels == tuple(
        f"{v:.0f}" for v in old.values[rows] if abs(v) < 1e5 and not v % 1
    ):
        in_order = np.array_equal(new.values[rows], np.arange(len(rows)))
        return Code(f"factor({x.r}, levels = {keys.r})", code.python) if in_order else code
    return code


def _differ(old: Column, new: Column) -> Bools:
    if old.is_measured:
        return (old.values != new.values) & ~(old.blank & new.blank)
    if old.kind is new.kind is Kind.CATEGORY and old.levels == new.levels:
        return old.values != new.values
    return flags(pc.not_equal(old.as_text().fill_null(""), new.as_text().fill_null("")))


def _not_plainly(old: Column, new: Column) -> Bools:
    """The rows whose number is not simply what their text spells."""
    text = old.as_text()
    plain = pc.if_else(pc.match_substring_regex(text, _PLAIN_NUMBER), text, None).cast("float64")
    return (plain.to_numpy(zero_copy_only=False) != new.values) & ~(old.blank & new.blank)


def _correct(page: Page, column: Column, wrong: Bools) -> None:
    if len(rows := np.flatnonzero(wrong)):
        places, values, x = page.rows(rows), page.vector(column.take(rows), "cells"), column_of(column.name)
        page.add(
            f"{x.r}[{places.r}] <- {values.r}", f"data.loc[{places.python}, {string(column.name)}] = {values.python}"
        )
