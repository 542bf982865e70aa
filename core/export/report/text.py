"""Results as plain text, for a terminal or the clipboard."""

import re

from core.export.report.document import printable
from core.project.headless import Run
from core.results.findings import Findings
from core.results.table import ShownTable, Table
from core.words import MINUS, p_statement, statistic

_CORRECTED = ("anova", "sphericity")
# Where the tests of a table have different statistics, each one's name ends in its symbol.
_VARIOUS = "Statistic"
_MARKS = {"passed": "✓", "note": "i", "warning": "!", "borderline": "?", "not_checked": "–"}


def run_text(run: Run) -> str:
    parts = [f"# {run.name}", *([run.error] if run.data is None else [note.text for note in run.data.notes])]
    parts += [f"{name}: {note.text}" for name, data in run.tables.items() for note in data.notes]
    for outcome in run.outcomes:
        parts += [f"## {outcome.title}", findings_text(outcome.result.findings) if outcome.result else outcome.error]
    # A name in a data file must not be able to send commands to the terminal.
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", "\n\n".join(parts)) + "\n"


def findings_text(findings: Findings) -> str:
    notices = [f"{_MARKS[notice.level]} {notice.title}. {notice.on_screen}" for notice in findings.notices]
    parts = ["\n".join(lines) for lines in ((*findings.prose, *findings.further), notices)]
    return "\n\n".join(filter(None, [*parts, *map(_table_text, findings.tables)]))


def _table_text(table: Table) -> str:
    lines = table.as_text()
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    padded = ["  ".join([line[0].ljust(widths[0]), *map(str.rjust, line[1:], widths[1:])]).rstrip() for line in lines]
    return "\n".join(filter(None, [table.title, *padded, table.note]))


def table_cells(table: Table) -> str:
    """Tab-separated, to paste into a spreadsheet."""
    shown = ShownTable(table)

    def cell(line: int, place: int) -> str:
        text = shown.text(line, place)
        if shown.number(line, place) is not None:
            return bare_number(text)
        # The mark tells a spreadsheet that this is text, and no formula.
        text = " ".join(printable(text).split())
        return f"'{text}" if text.startswith(("=", "+", "-", "@", '"')) else text

    return "\n".join("\t".join(cell(line, place) for place in range(shown.width)) for line in range(shown.height))


def bare_number(shown: str) -> str:
    """As a spreadsheet reads it."""
    return shown.replace(MINUS, "-").replace("\u00a0", "")


def result_sentence(findings: Findings) -> str:
    """The headline, and the statistic behind it as a Results section gives it."""
    return f"{findings.headline} {cited_test(findings)}".strip()


def cited_test(findings: Findings) -> str:
    tests = next((each for each in findings.tables if each.key == "tests"), None)
    key, row = findings.cited or ("tests", tests.row_keys[0] if tests and tests.row_keys else "")
    table = next((each for each in findings.tables if each.key == key and row in each.row_keys), None)
    if not (table and (test := test_in(findings, table, row))):
        return ""
    label = table.row_labels[table.row_keys.index(row)]
    if table.as_json()[row].get("statistic") is None:
        return f"{label}: {test}."
    return (
        f"{test}." if _symbol(table) == _VARIOUS else f"{label}: {test}." if key == "tests" else f"For {label}, {test}."
    )


def test_in(findings: Findings, table: Table, row: str) -> str:
    """Such as F(2, 45) = 6.61, p = .003."""
    lines = table.as_json()
    cells = lines[row]
    value, p = cells.get("statistic"), cells.get("p")
    if not isinstance(p, float):
        return ""
    if value is None:  # An exact test has no statistic.
        return p_statement(p)
    error = lines.get("Residuals", {}).get("df")
    # A corrected p goes with the corrected degrees of freedom.
    cells |= next((each.as_json().get(row, {}) for each in findings.tables if (table.key, each.key) == _CORRECTED), {})
    degrees = cells.get("df"), cells.get("df_denominator") or cells.get("df_error") or error
    symbol = table.row_labels[table.row_keys.index(row)] if _symbol(table) == _VARIOUS else _symbol(table)
    dfs = (each for each in degrees if isinstance(each, int | float))
    return f"{statistic(symbol, float(value), *dfs)}, {p_statement(p)}"


def _symbol(table: Table) -> str:
    return next(each.label for each in table.headings if each.key == "statistic")
