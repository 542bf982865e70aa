"""The lines for steps that make another table. The script's rows are then just those in use."""

from functools import singledispatch

from core.data.column import Kind
from core.data.dataset import Dataset
from core.export.scripts.formulas import NoTranslation
from core.export.scripts.weights import can_repeat, write_weights
from core.scripting.code import listed, r_name, string
from core.scripting.page import Page
from core.scripting.values import Code, as_short_as, column_of
from core.steps.aggregate import Aggregate
from core.steps.base import Step
from core.steps.reshape import ToLong, ToWide, Transpose


@singledispatch
def reshaping(step: Step, page: Page, before: Dataset, after: Dataset) -> None:
    raise NoTranslation


@reshaping.register
def _to_long(step: ToLong, page: Page, before: Dataset, after: Dataset) -> None:
    names, values = step.columns_used(), after[step.values_to]
    if step.values_to in names or any(before[name].is_measured and before[name].kind != values.kind for name in names):
        raise NoTranslation
    names_to, values_to = string(step.names_to), string(step.values_to)
    page.add(f"columns <- c({listed(names)})", f"columns = [{listed(names)}]")
    page.add(
        "data <- as.data.frame(tidyr::pivot_longer(data, dplyr::all_of(columns),\n"
        f"  names_to = {names_to}, values_to = {values_to}))",
        f"data = data.melt(data.columns.drop(columns), columns, {names_to}, {values_to}, ignore_index=False)\n"
        'data = data.sort_index(kind="stable").reset_index(drop=True)',
    )
    named = column_of(step.names_to)
    page.assign(step.names_to, named.within("factor({}, levels = columns)", "pd.Categorical({}, columns)"))
    if values.kind is Kind.CATEGORY:
        page.assign(values.name, page.typed(column_of(values.name), values))


@reshaping.register
def _to_wide(step: ToWide, page: Page, before: Dataset, after: Dataset) -> None:
    namer, values = string(step.names_from or ""), listed(step.values_from)
    others = set(before.names) - {step.names_from, *step.values_from}
    kept = [name for name in after.names if name in others]
    if kept != list(after.names[: len(kept)]):
        raise NoTranslation
    made = listed(after.names[len(kept) :])
    page.add(
        f"data <- dplyr::arrange(data, dplyr::pick(dplyr::all_of(c({listed(step.keys)}))))\n"
        f"data <- as.data.frame(tidyr::pivot_wider(data, id_cols = dplyr::all_of(c({listed(kept)})),\n"
        f'  names_from = {namer}, values_from = c({values}), names_sort = TRUE, names_repair = "unique"))\n'
        f"names(data)[-seq_len({len(kept)})] <- c({made})",
        f"line = data.groupby([{listed(step.keys)}], observed=True, dropna=False).ngroup()\n"
        f"place = data.groupby({namer}, observed=True, dropna=False).ngroup()\n"
        f"wide = data[[{values}]].set_index([line, place]).unstack().set_axis([{made}], axis=1)\n"
        f"data = data[[{listed(kept)}]].groupby(line).first().join(wide)",
    )


@reshaping.register
def _transpose(step: Transpose, page: Page, before: Dataset, after: Dataset) -> None:
    labels, *made = after.columns
    turned = labels.as_text().to_pylist()
    names = listed(turned)
    if made[0].kind is not Kind.NUMBER or any(before[name].kind is not Kind.NUMBER for name in turned):
        raise NoTranslation
    page.add(f"columns <- c({names})", f"columns = [{names}]")
    headings = listed(after.names[1:])
    page.add(
        f"data <- setNames(as.data.frame(t(data[columns])), c({headings}))",
        f"data = data[columns].T.set_axis([{headings}], axis=1).reset_index(drop=True)",
    )
    page.assign(labels.name, Code("columns", "columns"))


@reshaping.register
def _aggregate(step: Aggregate, page: Page, before: Dataset, after: Dataset) -> None:
    counts, *summaries = after.columns[len(step.by) :]
    scales = [before[name] for name in step.columns if before[name].ordered]
    if (before.study.weight and not can_repeat(before)) or any(scale.name in step.by for scale in scales):
        raise NoTranslation
    if before.study.weight and before.excluded.any() and before.lineage:
        raise NoTranslation  # Excluded rows may go on, and their weights have not been checked.
    write_weights(page, before)
    for scale in scales:
        page.assign(scale.name, page.scores(scale))
    asked = [(name, statistic) for name in step.columns for statistic in step.statistics]
    r, python = [], []
    for (name, statistic), made in zip(asked, summaries, strict=True):
        in_r = f"sum(!is.na({r_name(name)}))" if statistic == "count" else f"{statistic}({r_name(name)}, na.rm = TRUE)"
        in_r = f"if (all(is.na({r_name(name)}))) NA else {in_r}" if made.blank_count else in_r
        call = {"sd": "std()", "sum": "sum(min_count=1)"}.get(statistic, f"{statistic}()")
        r.append(f"  {r_name(made.name)} = {in_r},\n")
        python.append(f"    {string(made.name)}: groups[{string(name)}].{call},\n")
    page.add(
        f"groups <- dplyr::group_by(data, dplyr::pick(dplyr::all_of(c({listed(step.by)}))))\n"
        f"data <- as.data.frame(dplyr::summarise(groups,\n{''.join(r)}"
        f'  {r_name(counts.name)} = as.numeric(dplyr::n()), .groups = "drop"))',
        f"groups = data.groupby([{listed(step.by)}], observed=True, dropna=False)\n"
        f"data = pd.DataFrame({{\n{''.join(python)}    {string(counts.name)}: groups.size(),\n"
        "}).astype(float).reset_index()",
    )
    for (name, statistic), made in zip(asked, summaries, strict=True):
        code = as_short_as(plain := column_of(made.name), made.values, [before[name].scored.values])
        if code is not plain and statistic in ("sum", "mean", "median"):
            page.assign(made.name, code)
