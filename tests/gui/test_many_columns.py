"""Ordered scales, roles and weights in the table, and changing many columns at once."""

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QObject, QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLineEdit

from tests.core.preparation.helpers import cells
from tests.gui.driver import NO_KEY
from tests.gui.test_preparing import listed, pick_columns
from widgets.dialogs.variables import KIND, LABEL, LEVELS, MISSING, ROLE

SHIFT = Qt.KeyboardModifier.ShiftModifier
AGREE = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"]
SCORES = np.random.default_rng(3).integers(1, 6, (30, 10))
# Nobody strongly agrees with the second item.
SCORES[:, 1] = SCORES[:, 1].clip(max=4)
ITEMS = [f"q{number}" for number in range(1, 11)]


def opened(user, folder, header, rows):
    (folder / "data.csv").write_text("\n".join(",".join(map(str, row)) for row in [header, *rows]))
    user.open(folder / "data.csv")
    return user


@pytest.fixture
def survey(user, tmp_path):
    return opened(user, tmp_path, ITEMS, [[AGREE[score - 1] for score in row] for row in SCORES])


@pytest.fixture
def clinic(user, tmp_path):
    rows = [
        ["A", "red; blue", "mild", "mild", 2, -99],
        ["", "blue", "bad", "awful", 1, 4],
        ["B", "", "awful", "bad", 3, 5],
        ["B", "", "awful", "bad", 3, 5],
    ]
    return opened(user, tmp_path, ["ward", "likes", "before", "after", "n", "x"], rows)


def select_columns(user, first, last):
    table, names = user.space.table, user.session.data.names
    for name, keys in ((first, NO_KEY), (last, SHIFT)):
        table.scrollTo(table.source.index(0, names.index(name)))
        user.click(table.headings.viewport(), QPoint(table.columnViewportPosition(names.index(name)) + 20, 8), keys)


class Clicks(QObject):
    """Counts each press of a button once, however many widgets it is passed on to; and any key."""

    count = keys = 0
    _is_down = False

    def eventFilter(self, watched, event):
        kind = event.type()
        if kind in (QEvent.Type.MouseButtonPress, QEvent.Type.MouseButtonRelease):
            self.count += kind == QEvent.Type.MouseButtonPress and not self._is_down
            self._is_down = kind == QEvent.Type.MouseButtonPress
        self.count += kind == QEvent.Type.ContextMenu and watched.parent().inherits("QHeaderView")
        self.keys += kind == QEvent.Type.KeyPress and event.key() != Qt.Key.Key_Shift
        return False


def test_ten_items_in_words_become_a_reverse_scored_scale_in_nine_clicks(survey, application):
    user, clicks, turned = survey, Clicks(), [1, 3, 4, 8]
    application.installEventFilter(clicks)
    try:
        select_columns(user, "q1", "q10")
        user.column_menu("q10", "Score as a Scale")
        for place in turned:
            user.press(ITEMS[place], user.dialog)
        user.press("OK", user.dialog)
    finally:
        application.removeEventFilter(clicks)
    assert (clicks.count, clicks.keys) == (9, 0)
    expected = np.where(np.isin(np.arange(10), turned), 6 - SCORES, SCORES).mean(axis=1)
    assert cells(user.session.data) == pytest.approx(expected)
    assert len(listed(user)) == 1 and "Strongly agree = 5" in listed(user)[0]
    user.press("Undo")
    assert list(user.session.data.names) == ITEMS


def test_unknown_words_are_put_in_order_together(clinic):
    user = clinic
    select_columns(user, "before", "after")
    user.column_menu("after", "Treat as Ordered")
    user.press("Reverse", user.dialog)
    user.press("OK", user.dialog)
    assert len(listed(user)) == 1
    assert [user.session.data[name].scored.values.tolist() for name in ("before", "after")] == [
        [1, 2, 3, 3],
        [1, 3, 2, 2],
    ]
    user.column_menu("after", "New Columns from These", "Reverse Several")
    user.press("OK", user.dialog)
    assert cells(user.session.data, "after reversed") == [3, 1, 2, 2] and len(listed(user)) == 2


def test_the_variables_are_changed_in_bulk_and_their_labels_shown_and_saved(clinic, start, tmp_path):
    user = clinic
    user.menu("data", "Variables")
    dialog = user.window.variables.dialog
    grid = dialog.grid

    def shown(place):
        return [dialog.lines.index(line, place).data() for line in range(dialog.lines.rowCount())]

    QApplication.clipboard().setText("Ward\nColours liked\n")
    QTest.keyClick(grid, Qt.Key.Key_V, Qt.KeyboardModifier.ControlModifier)
    user.click_item(grid, 5, LABEL)
    user.keys(grid, "P")
    user.keys(grid.findChild(QLineEdit), "ain", Qt.Key.Key_Return)
    assert shown(LABEL) == ["Ward", "Colours liked", "", "", "", "Pain"] and len(listed(user)) == 1
    user.click_item(grid, 4, KIND, SHIFT)
    user.press("Missing Codes…", dialog)
    user.type_into(user.dialog.findChild(QLineEdit), "-99")
    user.choose(user.button("Kind", dialog).menu(), "Treat as Ordered")
    user.choose(user.button("Role", dialog).menu(), "Codes for groups")
    assert shown(MISSING)[3:] == ["", "-99", "-99"] and shown(KIND)[3:] == ["Categories", "Ordered", "Ordered"]
    assert shown(LEVELS)[5] == "4 · 5" and shown(ROLE)[3:] == ["", "codes", "codes"]
    user.type_into(dialog.search, "colours")
    assert shown(0) == ["likes"]
    user.press("Close", dialog)

    user.menu("view", "Show Labels")
    user.press("Save")
    user.choose_file(tmp_path / "labelled.plainfit")
    later = start()
    later.open(tmp_path / "labelled.plainfit")
    table, model = later.space.table.source, later.space.builder.columns.view.model()
    assert [model.index(line).data() for line in range(3)] == ["Ward", "Colours liked", "before"]
    assert table.title_of(table.dataset["x"]) == "Pain" and table.dataset["x"].ordered


def test_weights_are_set_shown_in_the_heading_and_turned_off(clinic):
    user, headings = clinic, clinic.space.table.headings
    plain = headings.grab().toImage()
    user.menu("data", "Weight the Rows")
    pick_columns(user, "x")
    assert "cannot be negative" in user.text_in(user.dialog)
    user.press("Cancel", user.dialog)
    user.column_menu("n", "Role in the Study", "Use as Weights")
    user.press("OK", user.dialog)
    assert user.space.table.source.roles == {"n": "weight"} and headings.grab().toImage() != plain
    user.column_menu("n", "Role in the Study", "Turn the Weights Off")
    assert user.session.data.study.weight is None and not user.space.table.source.roles


def test_filling_down_duplicates_and_counting_ticked_answers(clinic):
    user = clinic
    user.column_menu("ward", "Fill Down")
    user.press("OK", user.dialog)
    assert cells(user.session.data, "ward") == ["A", "A", "B", "B"]
    user.menu("data", "Tidy", "Select Duplicate")
    assert user.space.selection.ids.tolist() == [4]
    user.menu("data", "Tidy", "Drop Duplicate")
    user.press("OK", user.dialog)
    user.column_menu("likes", "New Column", "Split")
    user.press("OK", user.dialog)
    assert cells(user.session.data, "likes: red") == ["yes", "no", None]
    user.press("Count Them by Option")
    assert user.session.entry.columns_used() == ("likes: blue", "likes: red") and "blue" in user.results_text
    assert user.window.preparation.offer.isHidden()
