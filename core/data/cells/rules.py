"""The conventions by which cells are read."""

from dataclasses import dataclass
from typing import Literal

DecimalMark = Literal[".", ","]
DateOrder = Literal["dmy", "mdy", "ymd"]
# Whether 5:30 is hours and minutes, or minutes and seconds.
TimeForm = Literal["h:m", "m:s"]

# In lower case. They are blanks among numbers and dates, and ordinary levels among words.
MISSING_SPELLINGS = frozenset(
    {"na", "n/a", "n.a.", "n.a", "<na>", "nan", "nat", "null", "none", "missing", "(blank)", "\\n", "k.a."}
    | {".", "..", "...", "…", "-", "--", "---", "–", "—", "?"}
    | {f"{sign}{name}" for sign in ("", "+", "-", "−") for name in ("inf", "infinity", "∞")}
    | {"#n/a", "#nv", "#div/0!", "#value!", "#wert!", "#ref!", "#name?", "#num!", "#null!"}
)


def is_filled(cell: str) -> bool:
    """Whether a trimmed cell, among numbers or dates, is meant as a value."""
    return bool(cell) and cell.lower() not in MISSING_SPELLINGS


def as_cell(code: str | float) -> str:
    """A level or a missing code from a recipe, which may give it as a number."""
    return code if isinstance(code, str) else f"{code:.15g}"


@dataclass(frozen=True)
class Rules:
    # These decide for a column that could be read either way. If `binding`, they decide whatever the cells suggest.
    decimal_mark: DecimalMark | None = None
    date_order: DateOrder | None = None
    binding: bool = False
    # Whether 1.250 with no other evidence is one and a quarter. False where it may well be a thousand and more.
    point_is_usual: bool = True
    time_form: TimeForm | None = None
    # Whether cells such as 5:30:00 are numbers without anyone having asked for numbers.
    times: bool = False
