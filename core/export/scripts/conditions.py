"""A filter's conditions as a test of each row, which is never blank."""

from collections.abc import Sequence

import numpy as np

from core.data.column import Column, Kind
from core.data.dataset import Dataset
from core.scripting.code import string
from core.scripting.values import Code, column_of, decimals_for_ties, has_times, measure, rounded, vector
from core.steps.conditions import Condition, Match, measure_in

_SIGNS = {"above": ">", "at_least": ">=", "below": "<", "at_most": "<="}


def passing(data: Dataset, conditions: Sequence[Condition], match: Match) -> Code:
    tests = [_test(condition, data[condition.column]) for condition in conditions]
    if len(tests) == 1:
        return tests[0]
    joiner = " & " if match == "all" else " | "
    return Code(*(joiner.join(f"({test})" for test in each) for each in zip(*tests, strict=True)))


def contains(text: Code, part: Code) -> Code:
    return Code(
        f"grepl(tolower({part.r}), tolower({text.r}), fixed = TRUE)",
        f"{text.python}.str.contains({part.python}, case=False, regex=False, na=False)",
    )


def _test(condition: Condition, column: Column) -> Code:
    x, test = column_of(column.name), condition.test
    present = x.within("!is.na({})", "{}.notna()")
    if not condition.values_needed:
        return present if test == "not_blank" else x.within("is.na({})", "{}.isna()")
    values = [Code(string(text), string(text)) for text in condition.texts]
    if column.is_measured:
        x, values = _measures(condition, column)
    if test in _SIGNS:
        sign = _SIGNS[test]
        return Code(f"{present.r} & {x.r} {sign} {values[0].r}", f"{x.python} {sign} {values[0].python}")
    if test == "between":
        low, high = values
        return Code(
            f"{present.r} & {x.r} >= {low.r} & {x.r} <= {high.r}", f"{x.python}.between({low.python}, {high.python})"
        )
    among = vector(values)
    found = Code(f"{x.r} %in% {among.r}", f"{x.python}.isin({among.python})")
    found = contains(x, values[0]) if "contain" in test else found
    if test in ("is", "contains"):
        return found
    return Code(f"{present.r} & !({found.r})", f"{present.python} & ~{found.python}")


def _measures(condition: Condition, column: Column) -> tuple[Code, list[Code]]:
    x = column_of(column.name)
    limits = sorted(measure_in(each, column.kind) if isinstance(each, str) else each for each in condition.values)
    if column.kind is Kind.NUMBER:
        needed = [decimals_for_ties(column.values, limit, bool(column.origin)) for limit in limits]
        if (decimals := min((each for each in needed if each is not None), default=None)) is not None:
            x, limits = rounded(x, decimals), np.round(limits, decimals).tolist()
    elif has_times(column) and not any(limit % 1 for limit in limits):
        x = x.within("trunc({})", '{}.dt.floor("D")')
    return x, [measure(limit, column.kind) for limit in limits]
