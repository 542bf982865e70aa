"""Path diagrams: boxes joined by labelled arrows."""

from collections.abc import Sequence

from core.results.paths import Arrow, Node, Paths
from core.results.plot import Axis, PlotSpec


def path_diagram(
    nodes: Sequence[Node],
    arrows: Sequence[Arrow],
    caption: str = "",
    margins: tuple[float, float] = (0, 0),
    sideways: bool = False,
) -> PlotSpec:
    across, down = (Axis("", ("",), inverted=inverted, limits=(0, 1)) for inverted in (False, True))
    return PlotSpec(across, down, (Paths(tuple(nodes), tuple(arrows), margins, sideways),), caption=caption)
