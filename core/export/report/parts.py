"""The parts of a result that a report can show, and which of them it shows unless told otherwise."""

from dataclasses import dataclass

from core.analysis.result import Result
from core.project.report_plan import AnalysisItem
from core.results.findings import PlotOffer
from core.results.notice import Notice
from core.results.table import Table

SENTENCES, DETAIL, CHECKS = "sentences", "detail", "checks"
# The paragraphs of a part that is prose.
Prose = list[str]
Content = Prose | tuple[Notice, ...] | Table | PlotOffer


@dataclass(frozen=True)
class Part:
    key: str
    title: str
    main: bool


def parts_of(result: Result, rows: bool) -> dict[Part, Content]:
    """Tables with a line for each row of the data, and private plots, are offered only with `rows`."""
    findings, parts = result.findings, dict[Part, Content]()
    if prose := [*findings.sentences[1:], *filter(None, [" ".join(findings.context)])]:
        parts[Part(SENTENCES, "Further findings", False)] = prose
    if findings.further:
        parts[Part(DETAIL, "More detail", False)] = [*findings.further]
    if findings.notices:
        parts[Part(CHECKS, "All checks", False)] = findings.notices
    tables = [table for table in findings.tables if rows or not table.row_ids]
    main = min(tables, key=lambda table: (not table.for_paper, not table.unfolded), default=None)
    if any(notice.code.startswith("ignores_") for notice in findings.notices):
        main = None  # Its answer is withheld, and so are the numbers behind it.
    for table in tables:
        parts[Part(f"table:{table.key}", table.title, table is main)] = table
    plots = [offer for offer in result.plots if rows or not offer.private]
    first = min(plots, key=lambda offer: (not offer.large, offer.panel), default=None)
    for offer in plots:
        parts[Part(f"plot:{offer.key}", offer.title, offer is first)] = offer
    return parts


def chosen_parts(item: AnalysisItem, parts: list[Part]) -> list[Part]:
    by_key = {part.key: part for part in parts}
    return [by_key[key] for key in item.chosen(list(by_key), [part.key for part in parts if part.main])]


def with_parts(item: AnalysisItem, parts: list[Part], chosen: list[Part]) -> AnalysisItem:
    """What was hidden stays so, even while the analysis does not offer it."""
    show = tuple(part.key for part in chosen)
    unwanted = dict.fromkeys([*item.hide, *(part.key for part in parts if part.main)])
    return item.changed(show=show, hide=tuple(key for key in unwanted if key not in show))
