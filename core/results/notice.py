"""What a check found, and the edits that would deal with it."""

from typing import Any, Literal

import msgspec
import numpy as np

from core.arrays import Ints
from core.data.study import Role


class ChangeOptions(msgspec.Struct, frozen=True, tag="change_options"):
    """`changes` are options of the analysis or its scope, as in a recipe. `steps` are added to the data first."""

    label: str
    changes: dict[str, Any]
    steps: tuple[dict[str, Any], ...] = ()


class ExcludeRows(msgspec.Struct, frozen=True, tag="exclude_rows"):
    """Excludes the notice's rows."""

    label: str


class RestoreRows(msgspec.Struct, frozen=True, tag="restore_rows"):
    """Takes back the exclusion of the notice's rows."""

    label: str


class AddAnalysis(msgspec.Struct, frozen=True, tag="add_analysis"):
    """Adds another analysis of the same rows, by its key. `options` and `steps` are as for `ChangeOptions`."""

    label: str
    analysis: str
    options: dict[str, Any]
    steps: tuple[dict[str, Any], ...] = ()
    # It takes the place of the analysis that offered it.
    instead: bool = False


class StateRole(msgspec.Struct, frozen=True, tag="state_role"):
    """Confirms or refuses a role, for the whole table."""

    label: str
    role: Role


Remedy = ChangeOptions | ExcludeRows | RestoreRows | AddAnalysis | StateRole
# A check is "passed" only if it ran and its fault is not in sight. A warning shows its evidence in a plot and has a
# remedy. A note is no check, or is of a fault that has no remedy.
Level = Literal["passed", "borderline", "warning", "not_checked", "note"]


class Notice(msgspec.Struct, frozen=True, kw_only=True):
    """One that is "passed" or "not_checked" is shown by its title alone, and is not among the notices of `--json`."""

    code: str
    level: Level
    title: str
    text: str
    # What the author might do about it. A report leaves this out.
    advice: str = ""
    # For a report's reader, where `text` names rows that only the author can look up.
    in_paper: str = ""
    # Packed by `pack_ids`, since there can be a million.
    packed_row_ids: bytes = b""
    # The key of the plot that shows the evidence.
    plot: str = ""
    remedies: tuple[Remedy, ...] = ()
    # Those at fault, where each needs a remedy of its own.
    columns: tuple[str, ...] = ()

    @property
    def on_screen(self) -> str:
        return f"{self.text} {self.advice}".strip()

    @property
    def for_reader(self) -> str:
        return self.in_paper or self.text

    def between(self, before: str, after: str = "") -> "Notice":
        return msgspec.structs.replace(
            self, text=before + self.text + after, in_paper=self.in_paper and before + self.in_paper + after
        )

    @property
    def is_raised(self) -> bool:
        return self.level not in ("passed", "not_checked")

    @property
    def row_ids(self) -> Ints:
        return np.frombuffer(self.packed_row_ids, "<i8")


def pack_ids(ids: Ints) -> bytes:
    return ids.astype("<i8").tobytes()


def level_for(remedies: tuple[Remedy, ...]) -> Level:
    """For a fault that can be mended only sometimes."""
    return "warning" if remedies else "note"


def warning(code: str, title: str, text: str, plot: str, remedies: tuple[Remedy, ...], advice: str = "") -> Notice:
    """Only a note, if there is nothing to be done about it."""
    return Notice(
        code=code, level=level_for(remedies), title=title, text=text, advice=advice, plot=plot, remedies=remedies
    )
