"""What an analysis of groups adds to its result."""

from dataclasses import dataclass

from core import words
from core.inference.means.comparisons import MOST_COMPARED, Comparisons
from core.inference.means.groups import Groups
from core.inference.means.letters import letters
from core.inference.means.plots import MeansPlots
from core.inference.means.sentences import clearest_difference, differences_sentence, means_sentence
from core.inference.regression.tables import Columns
from core.plots.shown import Shown
from core.results.findings import PlotOffer
from core.results.notice import Notice
from core.results.table import Heading, Table

_LETTERS = Heading("letters", "Letters", "Groups that share no letter differ clearly.", "text")


@dataclass(frozen=True)
class MeansReport:
    sentences: tuple[str, ...] = ()
    tables: tuple[Table, ...] = ()
    plots: tuple[PlotOffer, ...] = ()
    notices: tuple[Notice, ...] = ()
    # The columns that the means are by, and a clause on the clearest of several differences.
    by: tuple[str, ...] = ()
    clearest: str = ""


def can_compare(groups: Groups) -> bool:
    return len(groups.families[0]) <= MOST_COMPARED


def means_report(
    groups: Groups,
    comparisons: Comparisons | None,
    shown: Shown,
    marks: str,
    allowing_for: list[str],
    note: str = "",
    counts: Columns | None = None,
) -> MeansReport:
    if not can_compare(groups):
        note += (
            f" Pairs are compared for at most {MOST_COMPARED} groups, and here there are "
            f"{words.whole(len(groups.families[0]))}."
        )
    lettered = letters(comparisons) if comparisons and marks == "letters" else None
    what = f"Adjusted {groups.plural}" if allowing_for else words.capitalised(groups.plural)
    title = f"{what} by {words.listing([f.noun for f in groups.factors])}"
    tables = [groups.table(title, note, counts or [], [(_LETTERS, lettered)] if lettered else [])]
    sentences = [means_sentence(groups, allowing_for)]
    if comparisons:
        tables.append(comparisons.table())
        sentences.append(differences_sentence(comparisons))
    plots = MeansPlots(groups, comparisons, shown, marks).offers()
    return MeansReport(
        tuple(filter(None, sentences)),
        tuple(tables),
        tuple(plots),
        clearest=clearest_difference(comparisons) if comparisons else "",
    )
