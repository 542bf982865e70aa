"""With every group given the same colour, swapping two groups must still change what is drawn."""

from dataclasses import replace

import numpy as np
import pytest

from core.results.branches import Branches
from core.results.look import PlotLook
from core.results.plot import Area, Axis, Bars, Boxes, ColourScale, HeatMap, Intervals, Line, PlotSpec, Points
from tests.gui.test_access import contrast
from widgets.plots.export import Page, Picture, plot_image
from widgets.plots.style import SCREEN, Style, ink_on
from widgets.theme import DARK, LIGHT

NAMES = tuple("abcdefgh")
GREY = PlotLook(colours=dict.fromkeys(NAMES, "#555555"), legend="none")
ONE = np.array([1.0])


def wave(count):
    x = np.linspace(0, 6, count)
    return x, np.sin(x)


def points(count, group):
    return Points(*wave(count), np.arange(count), groups=np.full(count, group))


LAYERS = {
    "points": lambda group: points(20, group),
    "density of points": lambda group: points(30_000, group),
    "line": lambda group: Line(*wave(50), group=group),
    "long line": lambda group: Line(*wave(9000), group=group),
    "intervals": lambda group: Intervals(ONE, ONE, 0 * ONE, 2 * ONE, group=group),
    "bars": lambda group: Bars(0 * ONE, ONE, 0 * ONE, ONE, group=group),
    "boxes": lambda group: Boxes(ONE, *(ONE * i for i in range(5)), group=group),
    "area": lambda group: Area(*wave(100), group=group),
    "tree": lambda group: Branches(
        0 * ONE, ONE, ONE, 2 * ONE, np.array([0]), np.array([2]), None, np.array([group]), ("",)
    ),
}


def pixels(spec, look):
    image = plot_image(Picture(spec, look), Page(70, 50, 96))
    return bytes(image.constBits())


@pytest.mark.parametrize("kind", LAYERS)
def test_each_of_eight_groups_looks_different(application, kind):
    specs = [PlotSpec(Axis("x"), Axis("y"), (LAYERS[kind](group),), None, "Group", NAMES) for group in range(8)]
    assert len({pixels(spec, GREY) for spec in specs}) == 8
    assert len({pixels(spec, GREY.changed(patterns=False)) for spec in specs[:3]}) == 1


def test_a_heat_map_marks_its_negative_cells(application):
    def is_marked(value):
        spec = PlotSpec(Axis("x"), Axis("y"), (HeatMap(np.full((3, 3), value)),))
        spec = replace(spec, scale=ColourScale("r", -1, 1, diverging=True))
        return pixels(spec, GREY) != pixels(spec, GREY.changed(patterns=False))

    assert is_marked(-0.6) and not is_marked(0.6)


@pytest.mark.parametrize("theme", [LIGHT, DARK], ids=["light", "dark"])
@pytest.mark.parametrize("diverging", [False, True])
def test_text_stands_out_on_every_bar_and_cell(application, theme, diverging):
    style = Style(PlotSpec(Axis(""), Axis(""), (), scale=ColourScale("", 0, 1, diverging)), PlotLook(), theme, SCREEN)
    fills = [*style.ramp, *(style.tint(style.colour(group), 0.8) for group in range(40))]
    assert min(contrast(fill, ink_on(fill)) for fill in fills) >= 4.5


def test_a_fitted_curve_carries_no_shapes_that_could_be_taken_for_rows(application):
    def is_beaded(x, y):
        spec = PlotSpec(Axis(""), Axis(""), (Line(x, y, group=0), Line(x, -y, group=1)), legend=("a", "b"))
        return Style(spec, PlotLook(), LIGHT, SCREEN).beaded

    x, smooth = wave(300)
    assert not is_beaded(x, smooth) and is_beaded(x, np.random.default_rng(1).normal(size=300))
