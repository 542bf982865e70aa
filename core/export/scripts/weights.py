"""A table's weights in a script, which repeats the rows for frequency weights."""

from dataclasses import replace

import numpy as np

from core import words
from core.data.dataset import Dataset
from core.data.study import Study
from core.errors import UserError
from core.fingerprint import fingerprint
from core.scripting.page import Page
from core.scripting.values import Code, column_of, frame_of

MOST_CELLS = 50_000_000


def can_repeat(data: Dataset) -> bool:
    return data.cases_in(data.in_use) * len(data.columns) <= MOST_CELLS


def repeated(data: Dataset) -> Dataset:
    """With a row for each case, under the id of the row that it is from. The weights in use have been checked."""
    if (counts := data.frequencies) is None:
        return data
    if not can_repeat(data):
        raise UserError(
            f"A script has a row for each case, and {words.whole(data.cases_in(data.in_use))} cases are too many. "
            "Filter the rows, or delete columns."
        )
    # An analysis may ask what the excluded rows would change.
    kept = ~data.filtered_out & (counts > 0) & (data.in_use | (counts <= MOST_CELLS // len(data)))
    rows = np.repeat(np.arange(len(data)), np.where(kept, counts, 0).astype(np.int64))
    return replace(
        data,
        columns=tuple(column.take(rows) for column in data.columns),
        row_ids=data.row_ids[rows],
        excluded=data.excluded[rows],
        filtered_out=data.filtered_out[rows],
        study=Study(data.study.roles),
    ).stamped(fingerprint(data.version, data.study_version, [*data.versions.values()], data.rows_version))


def write_weights(page: Page, data: Dataset) -> None:
    """The script's `data` holds the rows in use, and is left with the cases."""
    if not (weight := data.study.weight):
        return
    r, python = column_of(weight.column)
    page.say(f"The table has {weight.in_words()}.")
    lacking = np.any([data[name].blank for name in weight.columns], axis=0) | (data[weight.column].values <= 0)
    if lacking[data.in_use].any():
        keys = frame_of(weight.columns)
        page.keep_rows(
            Code(f"complete.cases({keys.r}) & {r} > 0", f"{keys.python}.notna().all(axis=1) & ({python} > 0)")
        )
    if weight.kind == "frequency":
        page.add(
            f"data <- data[rep(seq_len(nrow(data)), {r}), , drop = FALSE]",
            f"data = data.loc[data.index.repeat({python}.astype(int))].reset_index(drop=True)",
        )
