"""What is known of the study behind a table: the roles of its columns, and what its rows weigh."""

from collections.abc import Callable, Container
from typing import Literal

import msgspec
from msgspec.structs import replace

from core import words

# "unit": rows that share it are from one patient, plant or herd. "order": it puts the rows in time. "status": whether
# the time `of` ended in the event. "trials", "failures" and "exposure": what the count `of` is out of. "matched_set":
# a case, marked in `of`, with its controls. "codes": whole numbers that name groups. "weight": a tally, which once
# confirmed is a `Weight` instead. "blank_code": the number `event` stands for no value, and once confirmed is blanked.
RoleKind = Literal[
    "unit", "order", "status", "trials", "failures", "exposure", "matched_set", "codes", "weight", "blank_code"
]
WeightKind = Literal["frequency", "sampling"]
ROLE_TITLES = {
    "unit": "unit",
    "order": "order in time",
    "status": "event status",
    "trials": "out of",
    "failures": "failures",
    "exposure": "exposure",
    "matched_set": "matched set",
    "codes": "codes",
    "weight": "weight",
    "blank_code": "code for a blank",
}


class Role(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    role: RoleKind
    # Empty for an order that is just that of the rows.
    column: str = ""
    # For an order, the unit within which it runs.
    of: str | None = None
    # The value of a status that means the event happened.
    event: str | None = None
    # False once the user has said that it does not.
    applies: bool = True

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(name for name in (self.column, self.of) if name)

    @property
    def title(self) -> str:
        """A word or two, for a column's heading."""
        return ROLE_TITLES[self.role]

    @property
    def question(self) -> tuple[RoleKind, str]:
        """Two roles that answer one question cannot both stand."""
        return self.role, self.column


class Weight(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    column: str
    kind: WeightKind = "frequency"
    # Of a sample's design.
    strata: str | None = None
    clusters: str | None = None

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(name for name in (self.column, self.strata, self.clusters) if name is not None)

    def in_words(self) -> str:
        parts = (("strata", self.strata), ("clusters", self.clusters))
        design = "".join(f", {part} from {words.quoted(name)}" for part, name in parts if name)
        return f"{self.kind} weights from {words.quoted(self.column)}{design}"


class Study(msgspec.Struct, frozen=True, omit_defaults=True):
    roles: tuple[Role, ...] = ()
    weight: Weight | None = None

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(name for each in (*self.roles, self.weight) if each for name in each.columns)

    def having(self, *kinds: RoleKind) -> list[Role]:
        return [role for role in self.roles if role.applies and role.role in kinds]

    def renamed(self, new_name: Callable[[str], str]) -> "Study":
        def new(name: str | None) -> str | None:
            return name and new_name(name)

        roles = tuple(replace(role, column=new_name(role.column), of=new(role.of)) for role in self.roles)
        old = self.weight
        return Study(roles, old and Weight(new_name(old.column), old.kind, new(old.strata), new(old.clusters)))

    def among(self, names: Container[str]) -> "Study":
        """Without the roles of columns that are gone. A weight stays, so that no result silently loses it."""
        return replace(self, roles=tuple(role for role in self.roles if all(name in names for name in role.columns)))
