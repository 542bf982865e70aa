"""The lines for steps that change the table's rows, columns or cells."""

from functools import singledispatch

import numpy as np

from core.data.column import Column, Kind
from core.data.dataset import Dataset
from core.data.keys import groups_of
from core.data.stacking import picked
from core.scripting.cells import change, looked_up, reconcile
from core.scripting.code import listed, string
from core.scripting.page import Page
from core.scripting.values import Code, column_of, frame_of, r_column
from core.steps.base import Step
from core.steps.combine import Append, Join
from core.steps.duplicates import DropDuplicates
from core.steps.edit_columns import DeleteColumns, EditLevels, RenameColumn
from core.steps.edit_rows import DeleteRows, InsertRows, SortRows
from core.steps.fill_down import FillDown
from core.steps.set_column import ColumnFacts


@singledispatch
def editing(step: Step, page: Page, before: Dataset, after: Dataset) -> None:
    """Typed cells and saved columns have no rule to follow, so their values are written out."""
    reconcile(page, before, after)


def _on_rows(before: Dataset, after: Dataset) -> Dataset:
    rows = before.rows_of(after.row_ids)
    return Dataset.of((picked(column, rows) for column in before.columns), after.row_ids)


@editing.register
def _set_columns(step: ColumnFacts, page: Page, before: Dataset, after: Dataset) -> None:
    for old, new in ((before[name], after[name]) for name in step.columns_used() if name in before):
        if old.kind is new.kind is Kind.NUMBER and step.missing and (lost := new.blank & ~old.blank).any():
            coded = np.isin(old.values, codes := np.unique(old.values[lost]))
            (r, python), listing = column_of(old.name), page.vector(old.changed(values=codes), "codes")
            page.add(f"{r}[{r} %in% {listing.r}] <- NA", f"{python} = {python}.replace({listing.python}, np.nan)")
            change(page, old.changed(values=np.where(coded, np.nan, old.values)), new)
        else:
            _change(page, old, new, bool(step.renaming()) or (old.ordered and new.kind is Kind.NUMBER))


@editing.register
def _edit_levels(step: EditLevels, page: Page, before: Dataset, after: Dataset) -> None:
    _change(page, before[step.column], after[step.column], bool(step.names))


def _change(page: Page, old: Column, new: Column, by_list: bool) -> None:
    if by_list and (code := looked_up(page, old, new)):
        page.assign(new.name, code)
    else:
        change(page, old, new)


@editing.register
def _fill_down(step: FillDown, page: Page, before: Dataset, after: Dataset) -> None:
    names, within = listed(dict.fromkeys(step.columns)), listed(dict.fromkeys(step.within))
    groups = f"vctrs::vec_group_id(data[c({within})])" if within else "rep(1, nrow(data))"
    grouped = f".groupby([{within}], observed=True, dropna=False)" * bool(within)
    page.add(
        f"for (name in c({names})) {{\n"
        "  filled <- seq_len(nrow(data)) * !is.na(data[[name]])\n"
        f"  above <- ave(filled, {groups}, FUN = cummax)\n"
        "  data[[name]] <- data[[name]][replace(above, above == 0, NA)]\n}",
        f"data[[{names}]] = data{grouped}[[{names}]].ffill()",
    )


@editing.register
def _drop_duplicates(step: DropDuplicates, page: Page, before: Dataset, after: Dataset) -> None:
    keys = frame_of(step.columns) if step.columns else Code("data", "data")
    page.keep_rows(keys.within("!duplicated({})", "~{}.duplicated()"))


@editing.register
def _rename_column(step: RenameColumn, page: Page, before: Dataset, after: Dataset) -> None:
    old, new = string(step.column or ""), string(step.name)
    page.add(f"names(data)[names(data) == {old}] <- {new}", f"data = data.rename(columns={{{old}: {new}}})")


@editing.register
def _delete_columns(step: DeleteColumns, page: Page, before: Dataset, after: Dataset) -> None:
    if names := listed(name for name in step.columns if name in before):
        page.add(f"data[c({names})] <- NULL", f"data = data.drop(columns=[{names}])")


@editing.register
def _delete_rows(step: DeleteRows, page: Page, before: Dataset, after: Dataset) -> None:
    if len(gone := np.flatnonzero(after.rows_of(before.row_ids) < 0)):
        rows = page.rows(gone)
        page.add(
            f"data <- data[-{rows.r}, , drop = FALSE]", f"data = data.drop(index={rows.python}).reset_index(drop=True)"
        )
    reconcile(page, _on_rows(before, after), after)


@editing.register
def _insert_rows(step: InsertRows, page: Page, before: Dataset, after: Dataset) -> None:
    if len(new := np.flatnonzero(before.rows_of(after.row_ids) < 0)):
        at, count = new[0], len(new)
        page.add(
            f"data <- data[append(seq_len(nrow(data)), rep(NA, {count}), after = {at}), , drop = FALSE]",
            f"data = data.reindex(np.insert(data.index, {at}, [-1] * {count})).reset_index(drop=True)",
        )


@editing.register
def _sort_rows(step: SortRows, page: Page, before: Dataset, after: Dataset) -> None:
    names = list(dict.fromkeys(step.by))
    texts = [name for name in names if before[name].kind is Kind.TEXT]
    keys = ", ".join(f"tolower({r_column(name)})" if name in texts else r_column(name) for name in names)
    down = ", ".join(str(name in step.descending).upper() for name in names)
    lowered = f",\n    key=lambda cells: cells.str.lower() if cells.name in [{listed(texts)}] else cells" * bool(texts)
    page.add(
        f'data <- data[order({keys}, decreasing = c({down}), method = "radix"), , drop = FALSE]',
        f"data = data.sort_values([{listed(names)}], ascending={[name not in step.descending for name in names]}, "
        f'kind="stable", ignore_index=True{lowered})',
    )


@editing.register
def _append(step: Append, page: Page, before: Dataset, after: Dataset) -> None:
    own, more = np.arange(len(before)), np.arange(len(before), len(after))
    for column in before.columns:
        change(page, column, after[column.name].take(own))
    page.read([column.take(more) for column in after.columns if column.name != step.mark], "appended", "more")
    page.add("data <- dplyr::bind_rows(data, more)", "data = pd.concat([data, more], ignore_index=True)")
    if step.mark:
        levels, counts = page.levels(after[step.mark]), f"{len(own)}, {len(more)}"
        origin = Code(f"rep({levels.r}, c({counts}))", f"np.repeat({levels.python}, [{counts}])")
        page.assign(step.mark, page.typed(origin, after[step.mark]))


@editing.register
def _join(step: Join, page: Page, before: Dataset, after: Dataset) -> None:
    """The file has the rows that match, under the table's own names and with keys of the table's own kinds."""
    keys, brought = step.columns_used(), [name for name in after.names if name not in before]
    found = ~np.all([after[name].blank for name in brought], axis=0) | (step.unmatched == "drop")
    first = groups_of([after[name] for name in keys], len(after))[1]
    rows = first[np.broadcast_to(found, len(after))[first]]
    page.read([after[name].take(rows) for name in (*keys, *brought)], "joined", "other")
    how = "inner" if step.unmatched == "drop" else "left"
    page.add(
        f"data <- dplyr::{how}_join(data, other, by = c({listed(keys)}))",
        f'data = data.merge(other, how="{how}", on=[{listed(keys)}])',
    )
