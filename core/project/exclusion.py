"""
Excluding rows, and saying why.

Both carry between a table and those made from it. A row is excluded if all the rows that it was made from are, and
excluding all the rows that one went into excludes it too. Each exclusion is kept in the highest table that it reaches.
"""

from dataclasses import replace

import msgspec
import numpy as np

from core.arrays import Ints, among
from core.data.dataset import Dataset
from core.design.rows import excluded_in_words
from core.project.document import as_edit
from core.project.project import Project
from core.project.table import Reason
from core.results.findings import Findings


def _merged(old: Ints, new: Ints) -> Ints:
    # A stable sort merges the two ordered runs in one pass, where `np.union1d` would hold up the window.
    return np.sort(np.concatenate([old, _less(new, old)]), kind="stable")


def _less(ids: Ints, unwanted: Ints) -> Ints:
    return ids[~among(ids, unwanted)]


def _with_excluded(project: Project, table_id: str, excluded: Ints) -> Project:
    same = np.array_equal(excluded, project.table(table_id).excluded)
    return project if same else project.with_table(table_id, excluded=excluded)


@as_edit
def exclude_rows(project: Project, data: Dataset, ids: Ints) -> Project:
    """`data` is the prepared table that has the rows."""
    own = _merged(project.table(data.table).excluded, ids)
    if lineage := data.lineage:
        whole = lineage.sources_only_of(np.concatenate([own, lineage.excluded]))
        project = exclude_rows(lineage.parent, whole[among(whole, lineage.sources_of(ids))])(project)
        own = _less(own, lineage.made_only_from(whole))
    return _with_excluded(project, data.table, own)


@as_edit
def restore_rows(project: Project, data: Dataset, ids: Ints) -> Project:
    own = project.table(data.table).excluded
    if lineage := data.lineage:
        sources = lineage.sources_of(ids[among(ids, lineage.excluded)])
        project = restore_rows(lineage.parent, np.unique(sources))(project)
        # The other rows that were made from the same ones stay excluded.
        own = _merged(own, np.unique(lineage.made_from(sources)))
    return _with_excluded(project, data.table, _less(own, ids))


@as_edit
def give_reason(project: Project, data: Dataset, ids: Ints, text: str) -> Project:
    """It replaces any that these rows had. An empty text just removes theirs."""
    text = " ".join(text.split())
    old, own = project.table(data.table).reasons, ids
    if lineage := data.lineage:
        whole = lineage.sources_only_of(ids)
        project, own = give_reason(lineage.parent, whole, text)(project), _less(ids, lineage.made_only_from(whole))
    grouped = {reason.text: _less(reason.ids, ids) for reason in old}
    if text:
        grouped[text] = _merged(grouped.get(text, ids[:0]), own)
    new = tuple(Reason(said, rows) for said, rows in grouped.items() if len(rows))
    return project if _digest(new) == _digest(old) else project.with_table(data.table, reasons=new)


def _digest(reasons: tuple[Reason, ...]) -> list[str]:
    return [reason.digest for reason in reasons]


def _reasons_for(project: Project, data: Dataset) -> list[Reason]:
    own, lineage = list(project.table(data.table).reasons), data.lineage
    if lineage is None:
        return own
    return own + [replace(each, ids=lineage.made_from(each.ids)) for each in _reasons_for(project, lineage.parent)]


def rows_by_reason(project: Project, data: Dataset) -> dict[str, Ints]:
    """The excluded rows of the table. Those with no reason come last, under an empty text."""
    unexplained, found = data.excluded & ~data.filtered_out, dict[str, Ints]()
    for reason in _reasons_for(project, data):
        rows = np.flatnonzero(unexplained & among(data.row_ids, reason.ids))
        found[reason.text], unexplained[rows] = _merged(found.get(reason.text, rows[:0]), rows), False
    return {text: rows for text, rows in (found | {"": np.flatnonzero(unexplained)}).items() if len(rows)}


def with_reasons(findings: Findings, project: Project, data: Dataset) -> Findings:
    """The notice of excluded rows also says why, where the user has."""
    if not any(grouped := rows_by_reason(project, data)):
        return findings
    text = excluded_in_words(data, grouped)
    notices = (msgspec.structs.replace(n, text=text) if n.code == "rows_excluded" else n for n in findings.notices)
    return msgspec.structs.replace(findings, notices=tuple(notices))
