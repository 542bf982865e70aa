"""Fields for models of a yes/no outcome or of categories."""

from dataclasses import dataclass
from typing import Any

from core.data.column import Kind
from core.data.dataset import Dataset
from core.options.fields import NumberField
from core.options.level_fields import LevelField
from core.options.model_fields import CasesField


@dataclass(frozen=True, eq=False)
class OutcomeLevelField(LevelField):
    """A level of the column in the option called `outcome`."""

    of: str = "outcome"
    unset: str = "The first level"
    # Whether it is for an outcome that keeps all its categories. If not, the second of two levels is the default.
    of_several: bool = False

    def offered(self, options: Any, data: Dataset) -> tuple[str, ...]:
        if (column := self.column(options, data)) is None:
            return ()
        if column.kind is Kind.CATEGORY:
            return column.levels
        is_binomial = getattr(options, "assumed_family", options.family) == "binomial"
        return ("0", "1") if is_binomial and not getattr(options, "out_of", None) else ()

    def wanted(self, options: Any, levels: tuple[str, ...]) -> bool:
        """With no family chosen, the number of levels decides between an event and a baseline."""
        undecided = hasattr(options, "baseline") and options.assumed_family is None
        return bool(levels) and not (undecided and self.of_several != (len(levels) > 2))

    def unset_text(self, levels: tuple[str, ...]) -> str:
        if self.of_several:
            return f"{levels[0]} (the first level)" if levels else self.unset
        return f"{levels[1]} (the second level)" if len(levels) == 2 else "Choose one"

    def check(self, value: str | None, options: Any, data: Dataset) -> None:
        """The analysis does, since it knows which rows are used and whether the family has any use for it."""

    def tidied(self, value: str | None, options: Any) -> str | None:
        return None if options.outcome is None else value


class ShareField(NumberField):
    """A `float` between 0 and 1, with a slider."""


class ExposureCasesField(CasesField):
    """Cases that may also give a value to the column in the option called `exposure`."""
