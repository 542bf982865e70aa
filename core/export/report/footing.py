"""
What a journal puts under an analysis's table: its tests, a few comparisons, the size of the sample, the fit, and any
variance components.
"""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from core import words
from core.export.report.paper_numbers import PaperTable
from core.export.report.style import Style
from core.export.report.text import cited_test, test_in
from core.results.findings import Findings
from core.results.table import Cell, Table

# By the key of a measure of fit; None keeps its own label.
_MEASURES: dict[str, str | None] = {"n": "N", "theta": "θ"} | dict.fromkeys(
    (
        *("sigma", "events", "groups", "r2", "adj_r2", "r2_marginal", "r2_conditional", "icc", "auc", "concordance"),
        *("kmo", "cfi", "tli", "rmsea", "srmr", "silhouette", "rmse", "leave_one_out_accuracy"),
    )
)
_MOST_LINES = 8


class Footing(NamedTuple):
    text: str
    # The keys of the tables that are shown, or that the text sums up.
    tables: frozenset[str]


def footing(findings: Findings, shown: Sequence[Table], style: Style) -> Footing:
    """It leaves out what the tables `shown` tell."""
    rest = [table for table in findings.tables if shown and not any(table is each for each in shown)]
    has_tests = any(heading.style == "p" for table in shown for heading in table.headings)
    has_coefficients, has_means = (any(table.key == key for table in shown) for key in ("coefficients", "means"))
    said = {}
    for table in rest:
        if table.key in ("fit", "heterogeneity") and table.sideways and len(table.row_keys) == 1:
            said[table.key] = "; ".join(_of_fit(table, style))
        elif table.key == "scale" and table.row_keys == ("all",):
            mean, sd = (words.fixed(float(table.value("all", key) or 0), 2) for key in ("mean", "sd"))
            said[table.key] = f"The score had a mean of {mean} (SD {sd})"
        elif table.key == "anova" and (has_coefficients or has_means or not has_tests):
            said[table.key] = _of_terms(findings, table, has_coefficients)
        elif table.key == "proportional_hazards":
            said[table.key] = f"Test of proportional hazards: {test_in(findings, table, table.row_keys[-1])}"
        elif len(table.row_keys) > _MOST_LINES:
            continue
        elif table.key == "variances":
            said[table.key] = _of_variances(table)
        elif table.key == "hazard_ratios" or (table.key == "comparisons" and not any(each.for_paper for each in shown)):
            said[table.key] = _of_contrasts(table, style)
    cited = "" if has_tests or said.get("anova") or not shown else cited_test(findings)
    ordered = sorted((key for key in said if said[key]), key=lambda key: key not in ("anova", "comparisons"))
    text = " ".join([cited, *(f"{said[key]}." for key in ordered)]).strip()
    return Footing(text, frozenset([*ordered, *(table.key for table in shown)]))


def _of_fit(fit: Table, style: Style) -> Iterator[str]:
    paper, (cells,) = PaperTable(fit, style), fit.as_json().values()
    text = {each.key: paper.text(place, 1) for place, each in enumerate(fit.headings, 1) if cells[each.key] is not None}
    for heading in fit.headings:
        if heading.key in (*_MEASURES, "tau2", "i2") and heading.key in text:
            yield f"{_MEASURES.get(heading.key) or heading.label} = {text[heading.key]}"
    if "dispersion" in text and "aic" not in text:  # A quasi-likelihood, whose errors it scales.
        yield f"Dispersion = {text['dispersion']}"
    if isinstance(p := cells.get("p"), float):
        if "f" in text:
            yield _test("F", p, cells["f"], cells["df_model"], cells["df_residual"])
        elif "q" in text:
            yield _test("Q", p, cells["q"], cells["df"])
        elif "statistic" in text and (df := cells.get("df_model", cells.get("df"))):
            label = next(each.label for each in fit.headings if each.key == "statistic")
            degrees = words.listing([words.whole(float(each)) for each in (df, cells.get("df_denominator")) if each])
            yield f"{label} = {text['statistic']}, df = {degrees}, {words.p_statement(p)}"


def _test(symbol: str, p: float, *value_and_dfs: Cell) -> str:
    return f"{words.statistic(symbol, *(float(each or 0) for each in value_and_dfs))}, {words.p_statement(p)}"


def _of_terms(findings: Findings, tests: Table, has_coefficients: bool) -> str:
    """A term of one coefficient has its test in that table, unless it is the interaction that a headline cites."""
    cited = findings.cited[1] if findings.cited else ""
    wanted = (
        f"{label}, {test}"
        for label, (key, cells) in zip(tests.row_labels, tests.as_json().items(), strict=True)
        if not has_coefficients or cells.get("df") != 1 or (key == cited and ":" in key)
        if (test := test_in(findings, tests, key))
    )
    # Each test reads the whole table, so none is written past the first that makes too many.
    told = list(islice(wanted, _MOST_LINES + 1))
    return f"Tests of terms: {'; '.join(told)}" if 0 < len(told) <= _MOST_LINES else ""


def _of_contrasts(table: Table, style: Style) -> str:
    """Its first three columns are an estimate and its interval."""
    paper, interval = PaperTable(table, style), table.headings[1].interval
    if not interval:
        return ""
    is_ratio, adjusted = table.headings[0].key == "ratio", table.key == "comparisons"
    told = []
    for line, cells in enumerate(table.as_json().values(), 1):
        name, estimate, low, high = (paper.text(line, place) for place in range(4))
        p = cells.get("p_adjusted", cells.get("p"))
        tested = f", {words.p_statement(p)}" if adjusted and isinstance(p, float) else ""
        if estimate:
            told.append(f"{name.replace(' − ', ' / ') if is_ratio else name}, {estimate} ({low} to {high}){tested}")
    return f"{table.headings[0].label} ({interval.name}): {'; '.join(told)}" if told else ""


def _of_variances(variances: Table) -> str:
    parts = [
        f"{label}, {words.number(sd)}" + (f" ({words.count(float(own['groups']), 'group')})" if own["groups"] else "")
        for label, own in zip(variances.row_labels, variances.as_json().values(), strict=True)
        if isinstance(sd := own["sd"], float)
    ]
    return f"Variance components, as SDs: {'; '.join(parts)}"
