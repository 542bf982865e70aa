"""What the plot builder draws. Expected numbers are R 4.5's, on mtcars."""

from dataclasses import astuple, fields, replace

import numpy as np
import pytest

from core.data.column import Column, Kind
from core.data.study import Study, Weight
from core.errors import UserError
from core.options.fields import Renaming
from core.plots.styled import styled
from core.plots.ticks import clock_ticks, date_ticks, log_ticks, number_ticks
from core.project.engine import Engine
from core.project.opening import EXAMPLES, open_project
from core.results.look import AxisLook, PlotLook
from core.results.plot import Area, Band, Bars, Boxes, HeatMap, Intervals, Labels, Line, Points
from core.stats.smooth import loess, trend
from core.task import Task
from tests.contract.test_every_analysis import sample_columns
from tests.contract.test_frequency_weights import COUNTS, weighted_and_repeated
from tests.support import analyse, raised, table

MPG, WEIGHT = "mileage (mpg)", "weight (lb)"


@pytest.fixture(scope="module")
def cars():
    return Engine().prepare(open_project(EXAMPLES / "mtcars.json", Task()).project, Task())


def drawn(data, **options):
    return analyse(data, "plot", **options).plots[0].build(Task())


def layer(spec, kind):
    return next(each for each in spec.layers if isinstance(each, kind))


@pytest.mark.parametrize(
    ("options", "kind"),
    [
        ({"x": MPG}, "histogram"),
        ({"y": "gearbox"}, "bars"),
        ({"x": "gearbox", "y": MPG}, "box"),
        ({"x": WEIGHT, "y": MPG}, "scatter"),
        ({"x": "gearbox", "y": "cylinders"}, "mosaic"),
        ({"x": WEIGHT, "y": MPG, "more": ["power (hp)"]}, "matrix"),
    ],
)
def test_the_kind_follows_the_columns_and_every_other_offered_can_be_drawn(cars, options, kind):
    offers = analyse(cars, "plot", **options).plots
    assert offers[0].key == kind
    assert all(offer.build(Task()).all_layers for offer in offers)


def test_what_is_asked_for_but_not_drawn_is_said(cars):
    notices = raised(analyse(cars, "plot", x=MPG, kind="mosaic", shape="gearbox"))
    assert "Histogram" in notices["kind_changed"].text and "Shape" in notices["not_shown"].text


def test_histogram(cars):
    bars = layer(drawn(cars, x=MPG, bin_width=2.5), Bars)
    assert bars.top.tolist() == [2, 3, 7, 6, 5, 3, 2, 3, 1]
    assert bars.left.tolist() == [10, 12.5, 15, 17.5, 20, 22.5, 25, 30, 32.5]
    assert bars.members.rows[bars.members.marks == 0].tolist() == [14, 15]


def test_a_value_on_an_edge_starts_its_bin_despite_rounding():
    assert layer(drawn(table({"v": [0.1, 0.2, 0.3, 0.3, 0.7]}), x="v", bin_width=0.1), Bars).top.tolist() == [
        1,
        1,
        2,
        1,
    ]


@pytest.mark.parametrize(
    ("kernel", "heights"),
    [
        ("gaussian", [0.058900, 0.064705, 0.019278]),
        ("epanechnikov", [0.056512, 0.063848, 0.019241]),
        ("triangular", [0.058868, 0.064021, 0.019586]),
        ("biweight", [0.056842, 0.064216, 0.019258]),
        ("rectangular", [0.054636, 0.058279, 0.021855]),
    ],
)
def test_density(cars, kernel, heights):
    curve = layer(drawn(cars, x=MPG, kind="density", kernel=kernel), Area)
    # A rectangular kernel's steps fall between the grid's points.
    assert np.interp([15, 20, 30], curve.x, curve.y) == pytest.approx(heights, rel=0.04 if kernel[0] == "r" else 1e-3)


def test_boxes_and_their_outliers(cars):
    spec = drawn(cars, x="cylinders", y=MPG)
    boxes = layer(spec, Boxes)
    eight = [boxes.low[2], boxes.lower_quartile[2], boxes.median[2], boxes.upper_quartile[2], boxes.high[2]]
    assert eight == pytest.approx([13.3, 14.4, 15.2, 16.25, 18.7])
    assert set(layer(spec, Labels).texts) == {"row 15", "row 16", "row 25"}


@pytest.mark.parametrize(("bars", "reach"), [("ci", 3.02974345), ("sd", 4.509827652), ("se", 4.509827652 / 11**0.5)])
def test_error_bars(cars, bars, reach):
    means = layer(drawn(cars, x="cylinders", y=MPG, kind="dots", error_bars=bars), Intervals)
    assert [means.low[0], means.high[0]] == pytest.approx([26.66363636 - reach, 26.66363636 + reach])


def test_straight_line(cars):
    band = layer(drawn(cars, x=WEIGHT, y=MPG, fit="line"), Band)
    assert [*band.low[[0, -1]], *band.high[[0, -1]]] == pytest.approx([26.9637596, 5.54746784, 31.4341217, 11.0459569])


def test_smooth_curve(cars):
    spec = drawn(cars, x=WEIGHT, y=MPG, fit="smooth")
    line, band = layer(spec, Line), layer(spec, Band)
    assert line.y[[0, -1]] == pytest.approx([32.16956431, 11.52626260])
    assert (band.high - line.y)[[0, -1]] == pytest.approx(2.04898 * np.array([1.458784190, 1.597441013]), rel=1e-5)


def test_gathering_many_points_into_bins_keeps_a_straight_line_and_its_noise():
    x = np.repeat(np.exp(np.linspace(0, 4, 5000)), 2)
    curve = loess(x, 3 * x + np.tile([-1, 1], 5000), 0.95)
    assert curve.y == pytest.approx(3 * curve.x)
    # No narrower than the interval of a plain mean of 10,000 values with an SD of one.
    assert 0.0196 < (curve.high - curve.y).min() < 0.04


def test_qq(cars):
    assert layer(drawn(cars, x=MPG, kind="qq"), Points).x[[17, 19]] == pytest.approx([1.675939723, 2.153874694])


def test_mosaic_areas_and_heat_map_cells_are_the_counts(cars):
    tiles = layer(drawn(cars, x="cylinders", y="gearbox"), Bars)
    areas = (tiles.right - tiles.left) * (tiles.top - tiles.bottom)
    assert areas / areas.sum() * 32 == pytest.approx([3, 8, 4, 3, 12, 2])
    cells = layer(drawn(cars, x="cylinders", y="gearbox", kind="heat_map"), HeatMap)
    assert cells.values.tolist() == [[3, 4, 12], [8, 3, 2]]


def test_panels_share_their_levels():
    data = table({"g": ["a", "b", "b", "c"], "p": ["one", "one", "two", "two"]})
    spec = drawn(data, x="g", panels="p")
    assert spec.x.categories == ("a", "b", "c")
    assert [layer(panel, Bars).left.round().tolist() for panel in spec.panels] == [[0, 1], [1, 2]]


def test_a_line_over_dates_is_ordered_and_breaks_at_a_missing_day():
    days = Column("day", Kind.DATE, np.array([5.0, 0, 1, 2, 3, 4, 6, 7]))
    spec = drawn(table({"v": [6, 1, 2, 3, None, 5, 7, 8]}).with_column(days), x="day", y="v")
    assert spec.x.dates
    np.testing.assert_equal(layer(spec, Line).y, [1, 2, 3, np.nan, 5, 6, 7, 8])


def test_an_excluded_row_is_crossed_and_counted_in_nothing():
    spec = drawn(table({"v": [1, 2, 3, 100]}), y="v", kind="dots", exclude=[4])
    assert layer(spec, Points).excluded.tolist() == [False, False, False, True]
    assert layer(spec, Intervals).estimate.tolist() == [2]


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"x": "v", "bin_width": 1e-6}, "too narrow"), ({"x": "v", "colour": "id"}, "“id” has 50 different values")],
)
def test_what_could_not_be_read_is_refused(options, cause):
    with pytest.raises(UserError, match=cause):
        analyse(table({"v": range(50), "id": [f"p{i}" for i in range(50)]}), "plot", **options)


def test_a_log_scale_says_what_it_hides():
    data = table({"a": [1, 2, 3, 4], "b": [0, -1, 10, 1000]})
    spec = styled(drawn(data, x="a", y="b"), PlotLook(y=AxisLook(log=True)), data)
    assert "2 points" in spec.caption
    assert spec.ranges[1] == pytest.approx((10**0.9, 10**3.1))


def test_a_label_lapses_when_its_axis_shows_another_column_but_follows_a_new_name(cars):
    spec = drawn(cars, x=WEIGHT, y=MPG)
    look = PlotLook(x=AxisLook(label="Mass"), y=AxisLook(label="Economy")).on(spec)
    other = styled(drawn(cars, x="power (hp)", y=MPG), look, cars)
    assert (other.x.label, other.y.label) == ("power (hp)", "Economy")
    renamed = look.renamed(Renaming({WEIGHT: "power (hp)"}, {}))
    assert styled(drawn(cars, x="power (hp)", y=MPG), renamed, cars).x.label == "Mass"


def test_ticks():
    def texts(ticks):
        return [text for _, text in ticks]

    assert texts(number_ticks(-0.25, 0.45, 4)) == ["−0.2", "0", "0.2", "0.4"]
    assert texts(number_ticks(0, 2.2, 9, whole=True)) == ["0", "1", "2"]
    assert texts(log_ticks(0.5, 2000, 5)) == ["1", "10", "100", "1,000"]
    assert texts(log_ticks(5e-7, 2e-4, 4)) == ["10⁻⁶", "10⁻⁵", "10⁻⁴"]
    # Day 19,723 is 1 January 2024.
    assert date_ticks(19_680, 19_760, 3) == [(19_692, "Dec\n2023"), (19_723, "Jan\n2024"), (19_754, "Feb")]
    assert texts(date_ticks(19_723, 19_723.6, 3)) == ["00:00\n01 Jan 2024", "06:00", "12:00"]


def test_numbers_that_differ_only_by_rounding_error_are_one_level():
    data = table({"y": [1, 2, 3, 4, 5, 6], "dose": [0.3, 0.1 + 0.2, 0.3, 0.1 + 0.2, 0.5, 0.5]})
    spec = drawn(data, x="dose", y="y", kind="box")
    assert spec.x.categories == ("0.3", "0.5")
    assert layer(spec, Boxes).median.tolist() == [2.5, 5.5]


def test_a_smooth_does_not_cross_an_empty_gap():
    x = np.append(np.linspace(0, 1, 40), [99, 100])
    y = np.append(np.linspace(-1, 1, 40), [0, 0])
    for across, up in (trend(x, y), astuple(loess(x, y, 0.95))[:2]):
        assert not np.any((across > 1) & (across < 99)) and np.isnan(up).sum() == 1
        assert np.nanmax(np.abs(up)) < 1.1


def same_numbers(one, other):
    for field in fields(one):
        ours, theirs = getattr(one, field.name), getattr(other, field.name)
        if isinstance(ours, np.ndarray) and ours.dtype == float and field.name != "rug":
            assert ours == pytest.approx(theirs, nan_ok=True), field.name
    assert getattr(one, "texts", ()) == getattr(other, "texts", ())


@pytest.mark.parametrize(
    "options",
    [
        *({"x": "group", "y": "y", "kind": kind} for kind in ("box", "violin", "dots", "bars", "histogram", "density")),
        *({"x": "x", "y": "y", "fit": fit, "colour": "arm"} for fit in ("line", "smooth")),
        *({"x": "group", "y": "arm", "kind": kind} for kind in ("mosaic", "bars", "heat_map")),
        {"x": "x", "y": "y", "kind": "heat_map", "colour": "z"},
        {"x": "count", "y": "y", "kind": "lines"},
        {"x": "x", "y": "y", "more": ["z"]},
        {"x": "y", "panels": "arm"},
    ],
)
def test_frequency_weights_draw_what_repeated_rows_would(options):
    ours, theirs = (drawn(data, **options) for data in weighted_and_repeated(sample_columns(), COUNTS))
    for one, other in zip(ours.all_layers, theirs.all_layers, strict=True):
        if isinstance(one, Points):
            assert one.weights.sum() == len(other.x)
        elif not isinstance(one, Labels) or one.place == "centre":
            same_numbers(one, other)


def test_a_point_shows_its_cases_and_on_a_qq_plot_spans_them():
    weighted, repeated = weighted_and_repeated({"y": [1, 2, 4]}, [1, 10, 1000])
    spec, every = drawn(weighted, x="y", kind="qq"), layer(drawn(repeated, x="y", kind="qq"), Points)
    assert layer(spec, Points).sizes.tolist() == [0.001, 0.01, 1] and spec.size_title == "Cases"
    runs = next(each for each in spec.layers if isinstance(each, Line) and each.role == "member")
    assert runs.x[[0, 1, 3, 4]] == pytest.approx(np.sort(every.x)[[1, 10, 11, -1]])


def test_sampling_weights_give_no_interval_that_ignores_them():
    data = table({"x": [1, 2, 3, 4], "y": [1, 2, 3, 6], "w": [10, 10, 20, 40]})
    data = replace(data, study=Study(weight=Weight("w", "sampling")))
    means = layer(drawn(data, y="y", kind="dots", error_bars="se"), Intervals)
    # The weighted deviations from 33/8 are −25, −17, −18 and 60 sixty-fourths.
    assert [means.estimate[0], means.high[0] - 33 / 8] == pytest.approx([33 / 8, (4838 * 4 / 3) ** 0.5 / 64])
    assert [type(each) for each in drawn(data, x="x", y="y", fit="line").layers] == [Points, Line]


def test_an_axis_of_times():
    data = table({"t": np.linspace(0, 7000, 50)})
    spec = drawn(data.with_column(replace(data["t"], clock="duration")), x="t")
    assert spec.x.clock and layer(spec, Bars).left[1] == 900
    assert [text for _, text in clock_ticks(0, 7200, 3, False)] == ["0:00:00", "1:00:00", "2:00:00"]
    assert [text for _, text in clock_ticks(32_000, 36_000, 3, True)] == ["9:00", "9:30", "10:00"]
