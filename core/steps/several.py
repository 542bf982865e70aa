"""One step that adds several computed columns: the same recoding or reversal of each of many."""

from collections.abc import Iterator
from typing import Annotated, ClassVar

from core import words
from core.data.dataset import Dataset
from core.errors import UserError
from core.options.fields import NUMBERS, ColumnsField, Renaming, TextField
from core.steps.base import Step, StepContext
from core.steps.computed import Highest, Lowest, Reverse
from core.steps.fields import RecodingField
from core.steps.live import Computed
from core.steps.recode import Others, Recode, as_levels
from core.steps.scales import shared_levels

MOST_PARTS = 1000
# Between a step's id and a part's number.
PART = "\x1f"
_Ending = Annotated[str, TextField("New names end in", "Each new column is named for its old one, and then this.")]


class Several(Step, frozen=True, kw_only=True):
    """`core.project.stage` does its parts in place of it, so each is as live as any computed column."""

    def planned(self, data: Dataset) -> Iterator[Computed]:
        raise NotImplementedError

    def parts(self, data: Dataset) -> list[Computed]:
        self.check(data)
        parts = [part.changed(id=f"{self.id}{PART}{place}") for place, part in enumerate(self.planned(data))]
        if len(parts) > MOST_PARTS:
            raise UserError(
                f"That would add {words.whole(len(parts))} columns, and the limit for one step is "
                f"{words.whole(MOST_PARTS)}. Do fewer at a time."
            )
        return parts


class _OfEach(Several, frozen=True, kw_only=True):
    columns: tuple[str, ...] = ()
    ending: str = ""

    def name_for(self, column: str) -> str:
        return f"{column} {self.ending}".strip()

    def passing_on(self, renaming: Renaming) -> Renaming:
        made = {self.name_for(old): self.name_for(renaming.column(old)) for old in self.columns}
        return Renaming({**renaming.columns, **{old: new for old, new in made.items() if old != new}}, renaming.levels)


class RecodeColumns(_OfEach, frozen=True, kw_only=True):
    key: ClassVar[str] = "recode_columns"
    dialog_title: ClassVar[str] = "Recode Several Columns"
    dialog_help: ClassVar[str] = "Replaces values in the same way in each column, and adds a new column for each."

    columns: Annotated[tuple[str, ...], ColumnsField("Columns", "Those that are coded alike.")] = ()
    values: Annotated[dict[str, str], RecodingField("New values", "Type what each value becomes.")] = {}
    others: Others = "keep"
    ending: _Ending = "recoded"

    def describe(self) -> str:
        return f"Recode {words.quoted_listing(self.columns)}, with {Recode(values=self.values).changes()}"

    def choices(self, data: Dataset, context: StepContext) -> tuple[str, ...]:
        return shared_levels([as_levels(data[name]) for name in self.columns]) if self.columns else ()

    def planned(self, data: Dataset) -> Iterator[Computed]:
        for name in self.columns_used():
            yield Recode(column=name, values=self.values, others=self.others, name=self.name_for(name))


class ReverseColumns(_OfEach, frozen=True, kw_only=True):
    key: ClassVar[str] = "reverse_columns"
    dialog_title: ClassVar[str] = "Reverse Several Columns"
    dialog_help: ClassVar[str] = "Turns each rating round, so that high becomes low, and adds a new column for each."

    columns: Annotated[tuple[str, ...], ColumnsField("Columns", "The ratings to turn round.", NUMBERS)] = ()
    lowest: Lowest = 1
    highest: Highest = None
    ending: _Ending = "reversed"

    def describe(self) -> str:
        return f"Reverse {words.quoted_listing(self.columns)}{Reverse(lowest=self.lowest, highest=self.highest).ends()}"

    def planned(self, data: Dataset) -> Iterator[Computed]:
        for name in self.columns_used():
            yield Reverse(column=name, lowest=self.lowest, highest=self.highest, name=self.name_for(name))
