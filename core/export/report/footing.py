"""What a journal puts under a model's table: its test, the size of the sample, the fit, and any variance components."""

from collections.abc import Iterator, Sequence

from core import words
from core.export.report.paper_numbers import PaperTable
from core.export.report.style import Style
from core.export.report.text import cited_test, statistic
from core.results.findings import Findings
from core.results.table import Table

# By the key of a measure of fit; None keeps its own label.
_MEASURES: dict[str, str | None] = {"n": "N", "sigma": "Residual SD", "theta": "θ"} | dict.fromkeys(
    (
        *("events", "groups", "r2", "adj_r2", "r2_marginal", "r2_conditional", "icc", "auc", "concordance"),
        *("kmo", "cfi", "tli", "rmsea", "srmr", "silhouette", "rmse", "leave_one_out_accuracy"),
    )
)
_MOST_COMPONENTS = 8


def footing(findings: Findings, shown: Sequence[Table], style: Style) -> str:
    """It leaves out what the tables `shown` tell."""
    tables = {table.key: table for table in findings.tables if not any(table is each for each in shown)}
    has_tests = any(heading.style == "p" for table in shown for heading in table.headings)
    fit, variances = tables.get("fit"), tables.get("variances")
    sentences = [
        "; ".join(_of_fit(fit, style)) if fit and fit.sideways and len(fit.row_keys) == 1 else "",
        _of_variances(variances) if variances and len(variances.row_keys) <= _MOST_COMPONENTS else "",
        _of_hazard_ratios(tables["hazard_ratios"], style) if "hazard_ratios" in tables else "",
    ]
    return " ".join([cited_test(findings) * (not has_tests), *(f"{each}." for each in sentences if each)]).strip()


def _of_fit(fit: Table, style: Style) -> Iterator[str]:
    paper, (cells,) = PaperTable(fit, style), fit.as_json().values()
    text = {each.key: paper.text(place, 1) for place, each in enumerate(fit.headings, 1) if cells[each.key] is not None}
    for heading in fit.headings:
        if heading.key in _MEASURES and heading.key in text:
            yield f"{_MEASURES[heading.key] or heading.label} = {text[heading.key]}"
    if "dispersion" in text and "aic" not in text:  # A quasi-likelihood, whose errors it scales.
        yield f"Dispersion = {text['dispersion']}"
    if isinstance(p := cells.get("p"), float):
        if "f" in text:
            yield f"{statistic('F', cells['f'], cells['df_model'], cells['df_residual'])}, {words.p_statement(p)}"
        elif "statistic" in text and (df := cells.get("df_model", cells.get("df"))):
            label = next(each.label for each in fit.headings if each.key == "statistic")
            degrees = words.listing([words.whole(float(each)) for each in (df, cells.get("df_denominator")) if each])
            yield f"{label} = {text['statistic']}, df = {degrees}, {words.p_statement(p)}"


def _of_hazard_ratios(ratios: Table, style: Style) -> str:
    paper, interval = PaperTable(ratios, style), ratios.headings[1].interval
    if not interval or paper.height > _MOST_COMPONENTS:
        return ""
    lines = [[paper.text(line, place) for place in range(4)] for line in range(1, paper.height)]
    told = [f"{name}, {ratio} ({low} to {high})" for name, ratio, low, high in lines if ratio]
    return f"Hazard ratio ({interval.name}): {'; '.join(told)}" if told else ""


def _of_variances(variances: Table) -> str:
    parts = [
        f"{label}, {words.number(sd)}" + (f" ({words.count(float(own['groups']), 'group')})" if own["groups"] else "")
        for label, own in zip(variances.row_labels, variances.as_json().values(), strict=True)
        if isinstance(sd := own["sd"], float)
    ]
    return f"Variance components, as SDs: {'; '.join(parts)}"
