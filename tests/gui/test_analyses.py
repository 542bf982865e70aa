from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QApplication, QLineEdit

from core.project.opening import EXAMPLES


def titles(user):
    tabs = user.space.results.tabs
    return [tabs.tabText(place) for place in range(tabs.count())]


def test_add_rename_duplicate_reorder_delete_and_undo_them_all(modelled):
    first = "weight by age and sex"
    modelled.menu("analysis", "New Analysis", "Explain a number")
    modelled.menu("analysis", "Rename")
    modelled.type_into(modelled.dialog.findChild(QLineEdit), "R&D")
    modelled.menu("analysis", "Duplicate")
    assert titles(modelled) == [first, "R&&D", "R&&D 2"]
    tabs = modelled.space.results.tabs
    modelled.drag(tabs, tabs.tabRect(2).center() - QPoint(15, 0), QPoint(2, 12))
    assert [entry.title for entry in modelled.session.project.entries] == ["R&D 2", first, "R&D"]
    modelled.menu("analysis", "Delete")
    assert titles(modelled) == [first, "R&&D"]
    assert "about 121" in modelled.results_text
    for _ in range(5):
        modelled.press("Undo")
    assert titles(modelled) == [first]
    for _ in range(4):
        modelled.press("Redo")
    assert titles(modelled) == ["R&&D 2", first, "R&&D"]


def test_with_no_analysis_it_says_what_to_do(modelled):
    modelled.menu("analysis", "Delete")
    assert "New Analysis" in modelled.results_text


def test_a_saved_column_shows_when_it_is_outdated_and_refreshes(modelled):
    modelled.choose(modelled.window.analyses.columns_button.menu(), "Residuals")
    assert round(modelled.session.data["Residual weight"].values[3]) == 304
    assert not modelled.space.table.source.outdated
    modelled.click_point(4)
    modelled.press("Exclude")
    assert modelled.space.table.source.outdated == {"Residual weight"}
    modelled.column_menu("Residual weight", "Refresh")
    assert modelled.session.data["Residual weight"].blank[3]
    assert not modelled.space.table.source.outdated


def test_a_remedy_is_one_undoable_click(user):
    user.open(EXAMPLES / "airquality.json")
    user.press("Add the curve")
    assert "Wind" in user.session.entry.options.bases
    user.press("Undo")
    assert user.session.entry.options.bases == {}


def test_tables_can_be_copied(modelled):
    modelled.press("Copy this table")
    assert QApplication.clipboard().text().splitlines()[1].startswith("Intercept\t-1,773.3\t")


def test_help_opens_at_the_analysis(modelled):
    modelled.menu("help", "Help on This")
    assert "Robust errors (HC3)" in modelled.window.help.window.browser.toPlainText()


def test_a_heading_widens_for_its_unit(modelled):
    before = modelled.space.table.columnWidth(1)
    modelled.column_menu("age", "Set the Unit")
    modelled.type_into(modelled.dialog.findChild(QLineEdit), "weeks of pregnancy")
    assert modelled.space.table.columnWidth(1) > before + 50
