"""A path diagram, as a layer of a plot."""

from dataclasses import dataclass

from core.results.plot import Layer


@dataclass(frozen=True)
class Node:
    """`x` runs from 0 at the left to 1, and `y` from 0 at the top. Boxes are sized by their text, and kept in view."""

    label: str
    x: float
    y: float
    # Drawn rounded and tinted, as what was not measured is.
    latent: bool = False


@dataclass(frozen=True)
class Arrow:
    start: Node
    # A moderator's arrow ends on another arrow.
    end: "Node | Arrow"
    label: str = ""
    # A correlation has a head at each end.
    both_ways: bool = False
    dashed: bool = False
    # From −1 to 1: how far it bows out to the left of someone who walks along it.
    bend: float = 0
    # How far along it the label is.
    label_at: float = 0.5


@dataclass(frozen=True, eq=False)
class Paths(Layer):
    nodes: tuple[Node, ...]
    arrows: tuple[Arrow, ...]
    # The shares of the width that are kept free at the left and the right, for arrows that bow out there.
    margins: tuple[float, float] = (0, 0)
    # Straight arrows run from one box's right side to another's left, which keeps a fan of them clear of its boxes.
    sideways: bool = False
