"""The parts of a result, as plain values."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import accumulate

import msgspec

from core.data.column import Column
from core.results.notice import Notice
from core.results.plot import PlotSpec
from core.results.table import Table
from core.task import Task

MOST_HEADLINE_WORDS, MOST_WORDS = 45, 160
# For `Findings.cited`, where the headline gives its own statistic.
IN_HEADLINE = ("", "")


class Findings(msgspec.Struct, frozen=True, kw_only=True):
    """The part that is read top down, and saved in the project."""

    # The headline, which answers the question; any further findings; and then the smaller print.
    sentences: tuple[str, ...]
    context: tuple[str, ...] = ()
    # Whatever does not fit in `MOST_WORDS`. It is one click down.
    detail: tuple[str, ...] = ()
    # What the author might do next. A report leaves this out.
    advice: tuple[str, ...] = ()
    # Why the guide suggested this method.
    why: str = ""
    notices: tuple[Notice, ...] = ()
    tables: tuple[Table, ...] = ()
    # The keys of the table and the row that hold the headline's test.
    cited: tuple[str, str] | None = None

    def citing(self, table: str, row: str) -> "Findings":
        return msgspec.structs.replace(self, cited=(table, row))

    @property
    def prose(self) -> tuple[str, ...]:
        return (*self.sentences, *self.context, *self.advice)

    @property
    def further(self) -> tuple[str, ...]:
        return (*self.detail, *filter(None, [self.why]))

    @property
    def headline(self) -> str:
        return self.sentences[0] if self.sentences else ""

    @property
    def summary(self) -> str:
        return " ".join(self.prose)

    def ending_with(self, *said: str) -> "Findings":
        """With these as the last of the small print. Long names can make too many words, and the rest is detail."""
        room = MOST_WORDS - len(" ".join((*said, *self.advice)).split())
        own = (*self.sentences, *self.context)
        kept = max(1, sum(length < room for length in accumulate(len(each.split()) for each in own)))
        return msgspec.structs.replace(
            self,
            sentences=self.sentences[:kept],
            context=(*own[len(self.sentences) : kept], *said),
            detail=(*own[kept:], *self.detail),
        )

    def table(self, key: str) -> Table:
        return {table.key: table for table in self.tables}[key]


@dataclass(frozen=True, eq=False)
class PlotOffer:
    """A plot is only worked out when something shows it."""

    key: str
    title: str
    build: Callable[[Task], PlotSpec]
    # Which plot panel, counted from 0, shows it until the user chooses otherwise. The first offer for a panel wins.
    panel: int = 0
    # Shown large above the results, in no panel: for a plot that is the result itself.
    large: bool = False
    # It shows the values of a column that the user did not choose, which may be people's names.
    private: bool = False


@dataclass(frozen=True, eq=False)
class ColumnOffer:
    """A column that can be added to the table. It is as long as the table that the analysis was given."""

    key: str
    title: str
    build: Callable[[], Column]
