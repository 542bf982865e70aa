"""Says what is known of the study: a column's role, or what the rows weigh."""

from typing import Annotated, ClassVar, Self

import msgspec

from core import words
from core.data.dataset import Dataset
from core.data.study import Role, RoleKind, Study, Weight, WeightKind
from core.errors import Incomplete, UserError
from core.options.fields import NUMBERS, ChoiceField, ColumnField, FlagField, Renaming, TextField
from core.steps.base import Step, StepContext

_KINDS = {"frequency": "How many cases the row stands for", "sampling": "A survey's sampling weight"}


def _is_sample(step: "SetWeight") -> bool:
    return step.kind == "sampling"


ROLES = {
    "unit": "Which patient, plant or site",
    "order": "The order in time",
    "status": "Whether a time ended in the event",
    "trials": "What a count is out of",
    "failures": "The count without the outcome",
    "exposure": "The time or size behind a count",
    "matched_set": "Which matched set",
    "codes": "Codes for groups",
    "weight": "How many cases a row stands for",
    "blank_code": "That a number such as 99 is a blank",
}
_NEED_A_PARTNER = ("status", "trials", "failures", "exposure", "matched_set")


class SetRole(Step, frozen=True, kw_only=True):
    key: ClassVar[str] = "role"
    changes_cells: ClassVar[bool] = False
    dialog_title: ClassVar[str] = "Give a Column a Role"
    dialog_help: ClassVar[str] = "An analysis that would ignore the role says so, and offers one that honours it."

    column: Annotated[str | None, ColumnField("Column", "For the rows' own order, none.", fewest=0)] = None
    role: Annotated[RoleKind, ChoiceField("It says", "What the column is for in the study.", ROLES)] = "unit"
    of: Annotated[
        str | None,
        ColumnField(
            "It goes with",
            "The time, the count, or the column that marks the cases. For an order, any unit within which it runs.",
            fewest=0,
            applies=lambda step: step.role in (*_NEED_A_PARTNER, "order"),
        ),
    ] = None
    event: Annotated[
        str,
        TextField(
            "The event",
            "As the column writes it. Left empty, it is the second level or the larger number.",
            applies=lambda step: step.role == "status",
        ),
    ] = ""
    applies: Annotated[bool, FlagField("This is so", "Untick it to say that the column has no such role.")] = True

    @classmethod
    def stating(cls, role: Role) -> "SetRole":
        return cls(column=role.column or None, role=role.role, of=role.of, event=role.event or "", applies=role.applies)

    @property
    def stated(self) -> Role:
        of = self.of if self.role in (*_NEED_A_PARTNER, "order") else None
        event = self.event if self.role == "status" and self.event else None
        return Role(self.role, self.column or "", of, event, self.applies)

    def describe(self) -> str:
        role = self.stated
        subject = words.quoted(role.column) if role.column else "The order of the rows"
        of = f" for {words.quoted(role.of)}" if role.of else ""
        return f"{subject} {'has' if role.applies else 'does not have'} the role {words.quoted(role.title)}{of}"

    def renamed(self, renaming: Renaming) -> Self:
        return msgspec.structs.replace(super().renamed(renaming), event=renaming.level(self.column or "", self.event))

    def check(self, data: Dataset) -> None:
        super().check(data)
        if not self.column and self.role != "order":
            raise Incomplete("Choose the column that has this role.")
        if self.applies and self.role == "blank_code":
            raise UserError("To blank a code, right-click the column's heading and choose “Treat a Code as Blank”.")
        if self.applies and self.role in _NEED_A_PARTNER and self.of in (None, self.column):
            raise Incomplete("Under “It goes with” (in a recipe, “of”), choose the other column of the pair.")

    def apply(self, data: Dataset, context: StepContext) -> Dataset:
        return data

    def study_after(self, study: Study) -> Study:
        role = self.stated
        others = tuple(each for each in study.roles if each.question != role.question)
        if role.role == "weight" and role.applies:
            return Study(others, Weight(role.column))
        turned_off = role.role == "weight" and study.weight and study.weight.column == role.column
        return Study((*others, role), None if turned_off else study.weight)


class SetWeight(Step, frozen=True, kw_only=True):
    key: ClassVar[str] = "weight"
    changes_cells: ClassVar[bool] = False
    dialog_title: ClassVar[str] = "Weight the Rows"
    dialog_help: ClassVar[str] = "Every analysis and plot of this table uses the weights, or says that it cannot."

    column: Annotated[str | None, ColumnField("Weights", "Empty it to turn the weights off.", NUMBERS, fewest=0)] = None
    kind: Annotated[WeightKind, ChoiceField("Each weight is", "This decides the standard errors.", _KINDS)] = (
        "frequency"
    )
    strata: Annotated[
        str | None,
        ColumnField("Strata (if any)", "The parts of the population sampled apart.", fewest=0, applies=_is_sample),
    ] = None
    clusters: Annotated[
        str | None,
        ColumnField("Clusters (if any)", "What was drawn first, such as schools.", fewest=0, applies=_is_sample),
    ] = None

    @classmethod
    def in_force(cls, weight: Weight | None) -> "SetWeight":
        return cls(**msgspec.structs.asdict(weight)) if weight else cls()

    @property
    def weight(self) -> Weight | None:
        design = (self.strata, self.clusters) if _is_sample(self) else (None, None)
        return Weight(self.column, self.kind, *design) if self.column else None

    def describe(self) -> str:
        return f"Use {self.weight.in_words()}" if self.weight else "Turn the weights off"

    def apply(self, data: Dataset, context: StepContext) -> Dataset:
        return data

    def study_after(self, study: Study) -> Study:
        return msgspec.structs.replace(study, weight=self.weight)


def roles_by_column(study: Study) -> dict[str, str]:
    """A word or two on what each column that has a role is for."""
    pairs = [(role.column, role.title) for role in study.roles if role.applies]
    pairs += [(role.of or "", "time to event") for role in study.having("status")]
    if weight := study.weight:
        pairs += [(weight.column, "weight"), (weight.strata or "", "strata"), (weight.clusters or "", "clusters")]
    return {name: ", ".join(dict.fromkeys(title for own, title in pairs if own == name)) for name, _ in pairs if name}
