"""What is left to settle about a column whose cells could not be read without guessing."""

from collections.abc import Sequence
from typing import Any

import msgspec

from core import words

_CELLS_NAMED = 4
_LONGEST_CELL_SHOWN = 30


class Settlement(msgspec.Struct, frozen=True):
    """One button. `SetColumn.from_recipe({"column": name, **choices})` carries it out."""

    label: str
    choices: dict[str, Any]


class Suspicion(msgspec.Struct, frozen=True, omit_defaults=True):
    """The lasting part of a doubt. It names neither the column nor its rows, so renaming and sorting leave it true."""

    # "number" or "date".
    kind: str
    # The ways to read the cells, each labelled with what it makes of `example`. With only one, nothing is ambiguous.
    readings: tuple[Settlement, ...]
    example: str = ""
    # The distinct cells that do not fit.
    misfits: tuple[str, ...] = ()

    @property
    def is_ambiguous(self) -> bool:
        return len(self.readings) > 1

    def concerns(self, cell: str) -> bool:
        return cell in self.misfits if self.misfits else bool(cell)


class Doubt(msgspec.Struct, frozen=True):
    text: str
    # Positions from 0: the cells that do not fit or, if all fit, every cell that is not blank.
    rows: Sequence[int]
    settlements: tuple[Settlement, ...]


def worded(suspicion: Suspicion, name: str, rows: Sequence[int], misfits: Sequence[str]) -> Doubt:
    """`misfits` are the cells in the first few `rows`, or nothing if every cell fits."""
    noun, others = f"{suspicion.kind}s", words.count(len(rows), "cell")
    faults, ways_out, settlements = [], [], []
    if suspicion.is_ambiguous:
        meanings = words.listing([reading.label for reading in suspicion.readings], "or")
        faults.append(f"{words.quoted(suspicion.example)} could mean {meanings}")
        ways_out.append("Say which is meant.")
    if misfits:
        named = [f"{_shortened(cell)} in row {words.whole(row + 1)}" for row, cell in zip(rows, misfits, strict=False)]
        listed = words.listing(named, most=_CELLS_NAMED, total=len(rows))
        faults.append(f"{others} {'does' if len(rows) == 1 else 'do'} not fit: {listed}")
        them = "it" if len(rows) == 1 else "them"
        ways_out.append(f"Correct {them}, treat {them} as blank, or keep the column as categories.")
    if not faults:
        faults, ways_out = ["is still held as text"], [f"Change its kind to {noun}."]
    for reading in suspicion.readings:
        label = f"{suspicion.example} means {reading.label}" if suspicion.is_ambiguous else f"Read as {noun}"
        choices = {"kind": suspicion.kind, **reading.choices}
        if misfits:
            label, choices = f"{label}, leaving {others} blank", {**choices, "misfits": "blank"}
        settlements.append(Settlement(label, choices))
    settlements += [
        Settlement("Keep as categories", {"kind": "category"}),
        Settlement("Keep as text", {"kind": "text"}),
    ]
    text = f"{words.quoted(name)} looks like {noun}, but {', and '.join(faults)}. {' '.join(ways_out)}"
    return Doubt(text, rows, tuple(settlements))


def _shortened(cell: str) -> str:
    return words.quoted(cell if len(cell) <= _LONGEST_CELL_SHOWN else cell[:_LONGEST_CELL_SHOWN] + "…")
