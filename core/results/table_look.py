"""How the user has reworded a table of results."""

from typing import Annotated

import msgspec

from core.results.table import Table

MOST_DECIMALS = 8


class TableLook(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Saved with the analysis, by the table's key. It changes no number."""

    title: str = ""
    decimals: Annotated[int, msgspec.Meta(ge=0, le=MOST_DECIMALS)] | None = None
    # The keys of columns. An interval goes by its low end.
    hidden: tuple[str, ...] = ()
    # By the row's key.
    labels: dict[str, str] = {}

    def on(self, table: Table) -> Table:
        if self == TableLook():
            return table
        gone = {
            place + end
            for place, each in enumerate(table.headings)
            if each.key in self.hidden
            for end in range(1 + bool(each.interval))
        }
        kept = [place for place in range(len(table.headings)) if place not in gone] or range(len(table.headings))
        return msgspec.structs.replace(
            table,
            title=self.title or table.title,
            decimals=self.decimals,
            row_labels=tuple(map(self.labels.get, table.row_keys, table.row_labels)),
            headings=tuple(table.headings[place] for place in kept),
            columns=tuple(table.columns[place] for place in kept),
        )
