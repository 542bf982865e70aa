"""Open, model, exclude, undo, save and reopen. The slopes, 120.9 and 138.5, are R's."""

from PySide6.QtCore import Qt

from core.project.opening import examples
from tests.support import BIRTHWEIGHT
from widgets.results.state import Status


def test_the_main_job(start, tmp_path):
    user = start()
    user.press("Open a file…")
    user.choose_file(BIRTHWEIGHT)
    assert "What do you want to find out?" in user.results_text
    user.drag_column("weight", "outcome")
    user.double_click_columns("age", "sex")
    assert "about 121 higher for each extra unit of age (95% CI 78 to 163)" in user.results_text

    user.click_point(4)
    assert user.space.selection.ids.tolist() == [4]
    user.press("Exclude")
    assert "about 138 higher" in user.results_text
    assert "You excluded row 4" in user.results_text
    user.press("Undo")
    assert "about 121 higher" in user.results_text
    user.press("Redo")

    user.pick(user.space.plots.docks[1].panel.chooser, "Normal Q-Q")
    user.table_lines("fit")
    user.space.layout.table.close()
    user.press("Save")
    user.choose_file(tmp_path / "babies")
    assert not user.window.isWindowModified()
    seen = user.results_text
    assert user.window.close()

    user = start()
    user.click_item(user.space.welcome.recent, 0)
    assert user.session.path == tmp_path / "babies.plainfit"
    assert user.results_text == seen
    assert user.space.plots.docks[1].panel.chooser.currentText() == "Normal Q-Q"
    assert user.space.layout.table.isHidden()
    assert not user.window.isWindowModified()


def test_by_keyboard_alone(user):
    user.open(BIRTHWEIGHT)
    search = user.space.builder.columns.search
    user.menu("view", "Go to the Columns")
    for name in ("wei", "age", "sex"):
        user.type_into(search, name)
    assert "about 121 higher" in user.results_text
    user.menu("view", "Go to the Data")
    user.space.table.setCurrentIndex(user.space.table.model().index(0, 0))
    user.keys(user.space.table, *[Qt.Key.Key_Down] * 3)
    user.qtbot.keyClick(user.space.table, Qt.Key.Key_E, Qt.KeyboardModifier.ControlModifier)
    user.settle()
    assert "about 138 higher" in user.results_text


def test_every_example_opens_with_a_result_and_draws_all_its_plots(user):
    for example in examples():
        user.menu("file", "Open an Example", example.title)
        assert user.session.state.status is Status.CURRENT
        panel = user.space.plots.docks[0].panel
        for place in range(panel.chooser.count()):
            user.pick(panel.chooser, panel.chooser.itemText(place))
            assert panel.canvas.isVisible()
            assert not panel.grab().isNull()
