"""A run as the line that `plainfit run --json` prints."""

from typing import Any

import msgspec

from core.data.column import Column, Kind, date_text
from core.data.dataset import Dataset
from core.project.for_each import GroupedResult
from core.project.headless import Outcome, Run
from core.results.findings import Findings


def json_line(run: Run) -> str:
    if run.data is None:
        return _encoded({"error": run.error})
    line = {"data": _table_facts(run.data), "results": [_outcome_facts(outcome) for outcome in run.outcomes]}
    return _encoded(
        line | ({"tables": {name: _table_facts(data) for name, data in run.tables.items()}} if run.tables else {})
    )


def _table_facts(data: Dataset) -> dict[str, Any]:
    if data.failure:
        return {"error": data.failure.text}
    return {
        "rows": len(data),
        "columns": {column.name: _column_facts(column) for column in data.columns},
        "notes": [note.text for note in data.notes],
    }


def _encoded(value: object) -> str:
    # JSON allows these three raw, but some readers take them for the end of a line.
    line_ends = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}
    return msgspec.json.encode(value).decode().translate(line_ends)


def _column_facts(column: Column) -> dict[str, Any]:
    facts: dict[str, Any] = {
        "kind": "ordered" if column.ordered and column.kind is Kind.CATEGORY else column.kind,
        "missing": column.blank_count,
        "first": column.cell(0) if len(column) else None,
    }
    if doubt := column.doubt:
        rows = [row + 1 for row in doubt.rows[:1000]]
        facts["doubt"] = {"text": doubt.text, "count": len(doubt.rows), "rows": rows, "settlements": doubt.settlements}
    if column.kind is Kind.CATEGORY:
        facts["levels"] = column.levels
    elif column.is_measured:
        present = column.values[~column.blank] if column.blank_count else column.values
        write = date_text if column.kind is Kind.DATE else float
        facts["min"], facts["max"] = (write(present.min()), write(present.max())) if len(present) else (None, None)
    return facts


def _outcome_facts(outcome: Outcome) -> dict[str, Any]:
    if outcome.result is None:
        return {"error": outcome.error}
    facts = {"name": outcome.title, **_findings_facts(outcome.result.findings), "seconds": outcome.seconds}
    if isinstance(outcome.result, GroupedResult):
        facts["groups"] = {
            key: {"error": found} if isinstance(found, str) else _findings_facts(found)
            for key, found in outcome.result.groups.items()
        }
    return facts


def _findings_facts(findings: Findings) -> dict[str, Any]:
    return {
        "tables": {table.key: table.as_json() for table in findings.tables},
        "headline": findings.headline,
        "summary": findings.summary,
        "detail": " ".join(findings.further),
        "notices": [{"code": n.code, "level": n.level, "text": n.on_screen} for n in findings.notices if n.is_raised],
        **{level: [n.code for n in findings.notices if n.level == level] for level in ("passed", "not_checked")},
    }
