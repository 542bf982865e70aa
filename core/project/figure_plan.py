"""A figure made of several plots."""

from typing import Annotated, Literal

import msgspec

from core.fingerprint import new_id
from core.options.base import Value
from core.results.look import STYLES, PlotLook

SHORTEST_SIDE, LONGEST_SIDE, MOST_PANELS, MOST_COLUMNS = 40, 600, 20, 6
_Millimetres = Annotated[float, msgspec.Meta(ge=SHORTEST_SIDE, le=LONGEST_SIDE)]


class Panel(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    # An analysis's id, and the key of one of its plots. Empty is its first.
    analysis: str
    plot: str = ""


class FigurePlan(Value, frozen=True, kw_only=True):
    id: str = msgspec.field(default_factory=new_id)
    name: str = "Figure"
    panels: Annotated[tuple[Panel, ...], msgspec.Meta(max_length=MOST_PANELS)] = ()
    columns: Annotated[int, msgspec.Meta(ge=1, le=MOST_COLUMNS)] = 2
    width: _Millimetres = 174
    height: _Millimetres = 130
    letters: Literal["A", "a", "none"] = "A"
    # For panels whose axes have one title, and whose legends are the same.
    share_x: bool = False
    share_y: bool = False
    share_legend: bool = True
    style: PlotLook = STYLES["Journal"]

    def letter(self, place: int) -> str:
        return "" if self.letters == "none" or len(self.panels) < 2 else chr(ord(self.letters) + place)

    @property
    def shape(self) -> tuple[int, int]:
        """Its lines and its columns."""
        columns = max(min(self.columns, len(self.panels)), 1)
        return max(-(-len(self.panels) // columns), 1), columns
