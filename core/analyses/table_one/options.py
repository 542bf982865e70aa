"""What the user can set for a table of characteristics."""

from typing import Annotated

from core.inference.regression.options import MORE
from core.options.base import Options
from core.options.fields import CATEGORIES, NUMBERS, ColumnsField, FlagField
from core.options.level_fields import GroupColumnField, GroupColumnsField


def _has_groups(options: "TableOneOptions") -> bool:
    return options.group is not None


class TableOneOptions(Options, frozen=True, kw_only=True):
    columns: Annotated[
        tuple[str, ...], ColumnsField("Describe", "Each of these gets its lines, in this order.", NUMBERS + CATEGORIES)
    ] = ()
    group: Annotated[str | None, GroupColumnField("Groups", "Each of its groups gets a column.", fewest=0)] = None
    total: Annotated[bool, FlagField("Total", "Adds a column for all groups together.", applies=_has_groups)] = True
    differences: Annotated[
        bool,
        FlagField(
            "Standardised differences", "How far apart the groups are, in standard deviations.", applies=_has_groups
        ),
    ] = True
    tests: Annotated[
        bool,
        FlagField(
            "Tests", "Adds p-values. In a randomised trial, journals ask for none at baseline.", applies=_has_groups
        ),
    ] = False
    means: Annotated[
        tuple[str, ...],
        ColumnsField("As mean (SD)", "Numbers to show so, however skewed.", NUMBERS, fewest=0, section=MORE),
    ] = ()
    medians: Annotated[
        tuple[str, ...],
        ColumnsField("As median [IQR]", "Numbers to show so, however even.", NUMBERS, fewest=0, section=MORE),
    ] = ()
    counts: Annotated[
        tuple[str, ...], GroupColumnsField("As n (%)", "Numbers that are codes for groups.", fewest=0, section=MORE)
    ] = ()

    @property
    def described(self) -> list[str]:
        every = dict.fromkeys([*self.columns, *self.means, *self.medians, *self.counts])
        return [name for name in every if name != self.group]
