import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLineEdit

from tests.gui.driver import LEFT, NO_KEY

KEY = Qt.Key


@pytest.fixture
def asking(modelled):
    modelled.press("What if…")
    return modelled


def profiler(user):
    return user.space.plots.large.panel.canvas


def point(user, panel, x):
    frame = profiler(user).figure.panels[panel].frame
    return QPoint(round(float(frame.x.near(x))), round(frame.area.center().y()))


def headline(user):
    return profiler(user).figure.title.label.toPlainText()


def test_the_prediction_follows_a_drag_which_is_one_step_of_undo(asking):
    user, surface = asking, profiler(asking).viewport()
    QTest.mousePress(surface, LEFT, NO_KEY, point(user, 0, 38))
    for age in (39, 40, 42, 50):
        QTest.mouseMove(surface, point(user, 0, age))
    # Dobson's line for girls, at the oldest age: −1773.3 + 120.894 × 42.
    assert headline(user).startswith("Predicted weight: 3,304")
    assert user.session.entry.options.values == {}
    QTest.mouseRelease(surface, LEFT, NO_KEY, point(user, 0, 50))
    user.settle()
    assert user.session.entry.options.values == {"age": 42}
    assert "Where age is 42 and sex is Female, the predicted average weight is 3,304" in user.results_text
    user.menu("edit", "Undo")
    assert user.session.entry.options.values == {} and headline(user).startswith("Predicted weight: 2,886")


def test_clicking_a_level_and_typing_a_value_beyond_the_data(asking):
    user, canvas = asking, profiler(asking)
    user.click(canvas, point(user, 1, 1))
    user.click(canvas, canvas.dials.items[0].box.center().toPoint())
    user.type_into(canvas.findChild(QLineEdit), "45")
    assert user.session.entry.options.values == {"sex": "Male", "age": 45}
    assert "3,830" in headline(user) and "Outside the data" in headline(user)
    user.press("Reset")
    assert "Outside the data" not in headline(user)


def test_the_keyboard_and_the_form(asking):
    user, canvas = asking, profiler(asking)
    canvas.setFocus()
    user.keys(canvas, KEY.Key_Home, KEY.Key_Right, KEY.Key_Down, KEY.Key_Right)
    assert user.session.entry.options.values == {"age": 35.1, "sex": "Male"}
    user.type_into(user.editor("values").inputs["age"], "40")
    assert canvas.dials.items[0].profile.dial.position == 40
    user.space.selection.select_ids(user.session.data.row_ids[1:2])
    user.press("Use selected row")
    assert user.session.entry.options.values == {"age": 38, "sex": "Male"}


def test_it_follows_its_model_and_is_asked_only_once(asking):
    user = asking
    user.menu("analysis", "Previous Analysis")
    user.menu("edit", "Undo")
    user.menu("edit", "Undo")
    user.menu("analysis", "What If")
    assert len(profiler(user).dials.items) == 1
    user.menu("analysis", "Previous Analysis")
    user.double_click_columns("sex")
    user.press("What if…")
    assert len(user.session.project.entries) == len(profiler(user).dials.items) == 2


def test_the_rows_that_overturn_an_effect_can_be_selected(modelled):
    user = modelled
    user.press("Would my conclusion change?")
    assert "weight is about 121 higher for each extra unit of age" in user.results_text
    user.pick(user.editor("effect").combo, "sex (Male against Female)")
    assert "no longer clear without age" in user.results_text
    assert "⚠ Without age" in user.canvas().spec.y.categories
    user.press("Show")
    assert user.space.selection.count == 1
    user.menu("edit", "Undo")
    assert user.editor("effect").combo.currentText() == "age"
