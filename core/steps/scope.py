"""Which rows one analysis uses, and the groups that it is repeated for."""

from typing import Annotated

import numpy as np

from core import words
from core.arrays import Ints
from core.data.dataset import Dataset
from core.data.keys import groups_of
from core.errors import UserError
from core.options.base import Options
from core.options.fields import PREDICTORS, ColumnsField, FlagField, NumberField
from core.steps.conditions import Condition, ConditionsField, Match, in_words, match_field, rows_passing

MOST_GROUPS = 100
SECTION, BLANKS = "Groups and filter", "Blanks"


class Scope(Options, frozen=True, kw_only=True):
    """A recipe writes these among the analysis's own options."""

    for_each: Annotated[
        tuple[str, ...],
        ColumnsField(
            "Repeat for each",
            f"The analysis is done once for each group, up to {MOST_GROUPS}.",
            fewest=0,
            section=SECTION,
        ),
    ] = ()
    filter: Annotated[
        tuple[Condition, ...],
        ConditionsField(
            "Only rows where", "For this analysis alone, on top of the project's filter.", fewest=0, section=SECTION
        ),
    ] = ()
    filter_match: Annotated[Match, match_field("filter", SECTION)] = "all"
    impute: Annotated[
        bool,
        FlagField(
            "Fill in blanks (multiple imputation)",
            "For a regression: keeps rows that have blanks, by filling them in many times and pooling the answers.",
            section=BLANKS,
        ),
    ] = False
    impute_with: Annotated[
        tuple[str, ...],
        ColumnsField(
            "Also fill in from",
            "Further columns that help to predict the blanks, or why they are blank.",
            PREDICTORS,
            fewest=0,
            section=BLANKS,
            applies=lambda scope: scope.impute,
        ),
    ] = ()
    imputations: Annotated[
        int,
        NumberField(
            "Imputations",
            "About as many as the percentage of rows that have blanks is enough.",
            2,
            200,
            whole=True,
            section=BLANKS,
            applies=lambda scope: scope.impute,
        ),
    ] = 20

    def narrowed(self, data: Dataset) -> Dataset:
        if not self.filter:
            return data
        return data.keeping(rows_passing(data, self.filter, self.filter_match))

    def disclosure(self, narrowed: Dataset) -> str:
        """So that a result, wherever it is pasted, says that it is not about all the rows."""
        if not (left_out := int(np.count_nonzero(narrowed.filtered_out))) and not self.filter:
            return ""
        rows = f"{words.whole(len(narrowed) - left_out)} of {words.count(len(narrowed), 'row')}"
        own = f"; this analysis keeps those where {in_words(self.filter, self.filter_match)}" if self.filter else ""
        return f"Filtering leaves {rows}{own}."

    def groups(self, data: Dataset) -> tuple[Ints, dict[int, tuple[str, ...]]]:
        """Each row's group, or −1 if a blank leaves it in none; and the values of each group with rows in use."""
        keys = [data[name] for name in self.for_each]
        groups, first = groups_of(keys, len(data))
        groups[np.any([key.blank for key in keys], axis=0)] = -1
        present = np.flatnonzero(np.bincount(groups[data.in_use] + 1)[1:])
        names = words.quoted_listing(self.for_each)
        if not len(present):
            raise UserError(f"No row in use has a value in {names}. Choose another column, or loosen the filter.")
        if len(present) > MOST_GROUPS:
            raise UserError(
                f"There are {words.whole(len(present))} groups in {names}, and an analysis can be repeated for at most "
                f"{MOST_GROUPS}. Filter the rows, or put the values in bins first."
            )
        return groups, {int(group): tuple(key.cell(first[group]) for key in keys) for group in present}
