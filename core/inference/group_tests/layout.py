"""Groups that are kept side by side, one column for each, read as one column of values and one of groups."""

from dataclasses import dataclass, replace
from typing import Annotated, Any, TypeVar

import msgspec
import numpy as np

from core import words
from core.data.column import Column, Kind
from core.data.dataset import Dataset
from core.data.study import Study
from core.errors import Incomplete, UserError
from core.inference.group_tests.amounts import past_midnight
from core.options.base import Options
from core.options.fields import NUMBERS, ColumnsField
from core.scripting.code import listed, string
from core.scripting.script import Script

OptionsT = TypeVar("OptionsT", bound=Options)
GroupColumns = Annotated[
    tuple[str, ...],
    ColumnsField(
        "Or one column for each group",
        "If each group's values are in a column of their own, those columns. They may differ in length.",
        NUMBERS,
        fewest=0,
        applies=lambda options: options.outcome is None or bool(options.group_columns),
    ),
]


def is_long(options: Any) -> bool:
    """Whether the form asks for an outcome."""
    return options.outcome is not None or not options.group_columns


@dataclass(frozen=True, eq=False)
class Stacked(Dataset):
    """Its first two columns are the values and their groups. Each row keeps the id of the one that it is from."""

    def row_name(self, row: int) -> str:
        groups = self.columns[1]
        return f"{row % (len(self) // len(groups.levels)) + 1} of {groups.cell(row)}"


def laid_out(options: OptionsT, data: Dataset, complete: bool = False) -> tuple[OptionsT, Dataset, Script]:
    """
    The options and data with one column for the outcome, and the lines that make a script's data so. Only rows that
    have every group's value are kept if `complete`.
    """
    given: Any = options
    names = list(dict.fromkeys(given.group_columns))
    data, lines = past_midnight(data, options.columns_used())
    if not names:
        return options, data, lines
    if given.outcome:
        raise UserError("Give either an outcome or one column for each group. Remove one of the two.")
    if len(names) < 2:
        raise Incomplete("Put at least two columns in “Or one column for each group”.")
    if data.sampling_weights is not None:
        raise UserError("Sampling weights need a row for each case. Stack the columns first, from the Data menu.")
    columns, weight = [data[name] for name in names], data.study.weight
    if empty := [each.name for each in columns if data.in_use.any() and each.blank[data.in_use].all()]:
        raise UserError(f"{words.quoted(empty[0])} is blank in every row in use. Choose another column.")
    value, group = (words.unused_name(name, data.study.columns) for name in ("value", "column"))
    traits = [{"unit": each.noun_and_unit[1], "clock": each.clock, "level_codes": each.level_codes} for each in columns]
    shared: Any = {key: own for key, own in traits[0].items() if all(each[key] == own for each in traits)}
    rows, codes = np.tile(np.arange(len(data)), len(names)), np.arange(len(names), dtype=np.int32).repeat(len(data))
    made = (
        Column(value, Kind.NUMBER, np.concatenate([each.values for each in columns]), **shared),
        Column(group, Kind.CATEGORY, codes, tuple(names)),
        *([data[weight.column].take(rows)] if weight else []),
    )
    blank = np.any([each.blank for each in columns], axis=0)[rows] if complete else made[0].blank
    stacked = Stacked(made, data.row_ids[rows], "", data.excluded[rows], data.filtered_out[rows] | blank)
    r, python = f"c({listed(names)})", f"[{listed(names)}]"
    lines += Script(
        (
            f"data <- stack({f'na.omit(data[{r}])' if complete else f'data[{r}]'})",
            f"names(data) <- c({listed([value, group])})",
        ),
        (
            f"data = data[{python}]{'.dropna()' * complete}.melt(var_name={string(group)}, value_name='_value')",
            f"data = data.rename(columns={{'_value': {string(value)}}})",
            f"data = data.astype({{{string(group)}: pd.CategoricalDtype({python})}})",
        ),
    )
    long = msgspec.structs.replace(options, outcome=value, group=group, group_columns=())
    return long, replace(stacked, study=Study(weight=weight)), lines
