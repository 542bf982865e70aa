"""What has to fit, and stay readable, at 1366 by 768."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontMetrics
from PySide6.QtWidgets import QAbstractButton

from core.project import edits
from core.project.opening import EXAMPLES
from core.project.recipe import entry_from_recipe
from core.results.plot import Line
from widgets.decimal_point import most_decimals, padded
from widgets.dialogs.messages import tell
from widgets.plots.lines import pen_for
from widgets.results.further_down import FurtherDown

FULL_HEIGHT = "Give the results the full height"


def test_the_results_can_have_the_full_height_and_give_it_back(user):
    user.open(EXAMPLES / "sleepstudy.json")
    page, layout = user.space.results.page, user.space.layout
    shared, table = page.height(), layout.table.height()
    assert shared > user.window.height() / 2
    user.press(FULL_HEIGHT)
    assert layout.table.isHidden() and layout.steps.isHidden() and page.height() >= shared + table
    user.press("Show the data")
    assert not user.space.table.visibleRegion().isEmpty() and not layout.steps.isHidden()
    user.press(FULL_HEIGHT)
    user.open(EXAMPLES / "trees.csv")
    assert user.space.table.isVisible()


def test_the_table_gives_back_the_room_that_a_message_took(user, tmp_path):
    (tmp_path / "slip.csv").write_text("dose,y\n" + "".join(f"{i},{i % 7}\n" for i in range(30)) + "3o,4\n")
    user.open(tmp_path / "slip.csv")
    layout = user.space.layout
    assert layout.table.height() > layout.usual_table_height
    user.press("Dismiss this message")
    assert abs(layout.table.height() - layout.usual_table_height) <= 2


def test_the_data_can_be_given_most_of_the_height(modelled):
    table = modelled.space.layout.table
    modelled.window.resizeDocks([table], [480], Qt.Orientation.Vertical)
    modelled.settle()
    assert table.height() >= 478


def test_the_pointer_to_a_warning_covers_no_text(user, qtbot):
    user.window.resize(1366, 520)
    user.open(EXAMPLES / "airquality.json")
    pointer, results = user.window.findChild(FurtherDown), user.space.results
    qtbot.waitUntil(pointer.isVisible)
    user.settle()
    assert pointer.y() >= results.page.mapTo(results, results.page.rect().bottomLeft()).y()


def test_long_headings_take_two_lines_only_where_the_table_would_not_fit(user):
    user.open(EXAMPLES / "savings.json")
    sections = user.space.results.sections
    key = next(key for key, section in sections.items() if section.table.title == "Correlation matrix")
    user.table_lines(key)
    grid = sections[key].grid
    assert "\n" not in grid.model().headerData(1, Qt.Orientation.Horizontal)
    grid.setFixedWidth(400)
    user.settle()
    assert grid.model().headerData(1, Qt.Orientation.Horizontal) == "savings\n(%)"


def test_every_number_has_room_in_its_cell(user):
    user.open(EXAMPLES / "default.json")
    for key, section in user.space.results.sections.items():
        for line in user.table_lines(key):
            widths = map(QFontMetrics(section.grid.font()).horizontalAdvance, line[1:])
            assert all(width + 16 <= section.grid.columnWidth(place) for place, width in enumerate(widths, 1))


def test_a_long_message_stays_on_the_screen(user):
    tell(user.window, "Much happened.", "\n\n".join(["One more thing was not applied."] * 60))
    assert user.dialog.height() < 600
    user.keys(user.dialog, Qt.Key.Key_Return)
    assert user.dialog is None


def test_the_overall_line_stands_out_from_the_groups(user):
    user.open(EXAMPLES / "sleepstudy.json")
    style = user.canvas().figure.marks[0].style
    *groups, overall = (pen_for(layer, style) for layer in style.spec.layers if isinstance(layer, Line))
    assert len(groups) == 18 and overall.style() == Qt.PenStyle.SolidLine
    assert all(overall.widthF() >= 3 * each.widthF() for each in groups)


def test_numbers_line_up_on_the_point():
    cells = ["1,204", "−0.25", "< 0.001", "3.3e−06", "n/a"]
    assert [padded(cell, most_decimals(cells)) for cell in cells] == [
        "1,204\u2008\u2007\u2007\u2007",
        "−0.25\u2007",
        *cells[2:],
    ]


def test_a_floated_panel_steps_aside_and_comes_back_where_it_was_left(modelled):
    layout, dock = modelled.space.layout, modelled.space.plots.docks[0].dock
    docked_at = dock.mapToGlobal(dock.rect().topLeft())
    modelled.click(dock.findChild(QAbstractButton, "qt_dockwidget_floatbutton"))
    assert dock.x() < docked_at.x() - 20
    dock.move(100, 120)
    left_at, captured = dock.pos(), layout.capture()
    layout.reset()
    layout.restore(captured)
    assert dock.isFloating() and (dock.pos() - left_at).manhattanLength() < 10


def test_the_pointer_to_a_warning_comes_to_rest_under_a_large_plot(user, qtbot, tmp_path):
    (tmp_path / "gap.csv").write_text("x,y\n" + "".join(f"{i},{i * i % 11}\n" for i in range(30)) + "31,\n")
    user.open(tmp_path / "gap.csv")
    user.session.apply("Add", edits.add_entry(entry_from_recipe({"analysis": "plot", "x": "x", "y": "y"})))
    user.settle()
    pointer, seen = user.window.findChild(FurtherDown), set()
    for height in range(560, 900, 20):
        user.window.resize(1366, height)
        states = [qtbot.wait(2) or pointer._follow() or pointer.isVisible() for _ in range(6)]
        assert len(set(states[2:])) == 1
        seen.add(states[-1])
    assert seen == {False, True}


def test_a_code_for_a_blank_is_asked_about_on_opening(user, tmp_path):
    (tmp_path / "coded.csv").write_text("q1,q2\n" + "1,2\n3,5\n4,1\n" * 5 + "99,3\n2,99\n")
    user.open(tmp_path / "coded.csv")
    assert "“99” in “q1” and “q2” stand for a blank" in user.text_in(user.window.study.card)
    user.press("Yes", user.window.study.card)
    assert [each.blank_count for each in user.session.data.columns] == [1, 1]
    user.session.document.undo()
    user.settle()
    user.press("No", user.window.study.card)
    assert "stand for a blank" not in user.text_in(user.window) and not user.session.data["q1"].blank_count
