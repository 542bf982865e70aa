"""Why rows are excluded."""

from dataclasses import replace

import msgspec
import numpy as np

from core.arrays import Ints, among
from core.data.dataset import Dataset
from core.design.rows import excluded_in_words
from core.project.document import Edit
from core.project.project import Project, Reason
from core.results.result import Findings


def give_reason(ids: Ints, text: str) -> Edit:
    """It replaces any that these rows had. An empty text just removes theirs."""
    text = " ".join(text.split())

    def edit(project: Project) -> Project:
        grouped = {reason.text: reason.ids[~among(reason.ids, ids)] for reason in project.reasons}
        if text:
            grouped[text] = np.sort(np.concatenate([grouped.get(text, ids[:0]), ids]), kind="stable")
        reasons = tuple(Reason(said, rows) for said, rows in grouped.items() if len(rows))
        return project if _digest(reasons) == _digest(project.reasons) else replace(project, reasons=reasons)

    return edit


def _digest(reasons: tuple[Reason, ...]) -> list[str]:
    return [reason.digest for reason in reasons]


def rows_by_reason(project: Project, data: Dataset) -> dict[str, Ints]:
    """The excluded rows of the table. Those with no reason come last, under an empty text."""
    unexplained, found = data.excluded & ~data.filtered_out, {}
    for reason in project.reasons:
        own = unexplained & among(data.row_ids, reason.ids)
        found[reason.text], unexplained = np.flatnonzero(own), unexplained & ~own
    return {text: rows for text, rows in (found | {"": np.flatnonzero(unexplained)}).items() if len(rows)}


def with_reasons(findings: Findings, project: Project, data: Dataset) -> Findings:
    """The notice of excluded rows also says why, where the user has."""
    if not project.reasons or not any(grouped := rows_by_reason(project, data)):
        return findings
    text = excluded_in_words(data, grouped)
    notices = (msgspec.structs.replace(n, text=text) if n.code == "rows_excluded" else n for n in findings.notices)
    return msgspec.structs.replace(findings, notices=tuple(notices))
