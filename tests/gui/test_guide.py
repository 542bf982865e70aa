"""The front door, as someone who knows no method's name would use it. The numbers are R's."""

import pytest
from PySide6.QtCore import QEvent, QObject, QPoint, Qt
from PySide6.QtWidgets import QApplication

from core.project import edits
from core.project.opening import EXAMPLES
from core.steps.base import step_from_recipe
from tests.support import BIRTHWEIGHT
from widgets.guide.tour import Tour
from widgets.results.further_down import FurtherDown
from widgets.results.notices import NoticeList
from widgets.results.sentence import Sentence

KEY, CONTROL = Qt.Key, Qt.KeyboardModifier.ControlModifier
HEADING = "What do you want to find out?"


class Clicks(QObject):
    """Counts presses of the mouse. One that is passed on to a parent keeps its time."""

    def __init__(self):
        super().__init__()
        self.times = set()

    def eventFilter(self, watched, event):
        if event.type() == QEvent.Type.MouseButtonPress:
            self.times.add(event.timestamp())
        return False


@pytest.fixture
def clicks(application):
    counter = Clicks()
    application.installEventFilter(counter)
    yield counter.times
    application.removeEventFilter(counter)


def choose_column(user, answer, name):
    box = user.dialog.form.editors[answer].box
    user.click(box.viewport(), QPoint(40, box.viewport().height() - 8))
    user.choose(QApplication.activePopupWidget(), name)


@pytest.mark.parametrize(
    ("file", "question", "sentence"),
    [
        ("plants_three", "Do groups differ?", "p = 0.017"),
        ("default", "What explains an outcome?", "1.77 times as high for each extra 100 of balance (95% CI 1.70"),
        ("sleepstudy", "Do the same people or things change?", "10.5 higher for each extra day (95% CI 7.2 to 13.7)"),
        ("sleepstudy", "Do the same people or things change?", "for about 95% of them it lies between −1.1 and 22.1"),
        ("usarrests", "Which rows are alike?", "2 clusters, of 31 and 19 rows"),
    ],
)
def test_a_new_user_reaches_the_answer_in_a_few_clicks(user, clicks, file, question, sentence):
    user.press("Open a file…")
    user.choose_file(EXAMPLES / f"{file}.csv")
    clicks.clear()
    user.press(question)
    user.press("Show the Answer")
    assert sentence in user.results_text and "Why this method" in user.results_text
    assert HEADING not in user.results_text and len(user.session.project.entries) == 1
    assert 0 < len(clicks) <= 10


def test_alike_rows_are_named(user):
    user.open(EXAMPLES / "usarrests.json")
    assert "more alike than Iowa and New Hampshire" in user.results_text
    clusters = {line[0]: line[1] for line in user.table_lines("members")}
    assert (clusters["Ohio"], clusters["Texas"]) == ("1", "2")


def test_how_many_people_from_numbers_typed_just_before_the_click(user, clicks):
    user.press("Plan a study…")
    editors = user.dialog.form.editors
    user.click(editors["size"].combo)
    user.pick(editors["size"].combo, "I can give numbers")
    user.press("Show the Answer")
    assert "Type a number for “Difference that matters”" in user.text_in(user.dialog)
    user.dialog.activateWindow()
    for name, typed in (("difference", "5"), ("spread", "10")):
        user.click(editors[name].line)
        user.keys(editors[name].line, typed)
    user.press("Show the Answer")
    assert "64 in each of 2 groups" in user.results_text
    assert 0 < len(clicks) <= 10


def test_a_guess_is_changed_a_runner_up_chosen_and_it_all_undone_and_saved(start, tmp_path):
    user = start()
    user.open(EXAMPLES / "sleepstudy.csv")
    user.press("Do the same people or things change?")
    user.press("Compare the times one by one")
    user.press("Show the Answer")
    assert len(user.session.analysis_data["Days"].levels) == 10 and user.session.data["Days"].is_measured
    user.press("Undo")
    assert not user.session.table.steps and HEADING in user.results_text

    user.open(BIRTHWEIGHT)
    user.press("What explains an outcome?")
    choose_column(user, "outcome", "sex")
    assert "Logistic regression" in user.text_in(user.dialog)
    user.press("Show the Answer")
    assert user.session.entry.options.columns_used() == ("sex", "weight", "age")
    user.press("Save")
    user.choose_file(tmp_path / "asked")
    later = start()
    later.open(tmp_path / "asked.plainfit")
    assert "“sex” has just two values" in later.results_text


def test_by_keyboard_from_selected_columns_beside_other_work(modelled):
    user, view = modelled, modelled.space.builder.columns.view
    user.click_item(view, 1)
    user.click_item(view, 2, keys=CONTROL)
    user.qtbot.keyClick(user.window, KEY.Key_G, CONTROL)
    user.settle()
    user.keys(user.dialog.questions, KEY.Key_Down, KEY.Key_Up)
    user.keys(user.dialog.questions, KEY.Key_Return)
    first, second = user.session.project.entries
    assert first.options.outcome == "weight" and second.options.columns_used() == ("age", "sex")


def search(user, typed):
    user.window.activateWindow()
    user.settle()
    user.qtbot.keyClick(user.window, KEY.Key_K, CONTROL)
    box = QApplication.focusWidget()
    user.keys(box, typed)
    model = box.list.model()
    return box, [model.index(row, 0).data() for row in range(model.rowCount())]


def test_search_finds_analyses_questions_commands_and_pages(modelled):
    user = modelled
    box, found = search(user, "anvoa")
    assert "one-way ANOVA" in found[0]
    user.keys(box.list, KEY.Key_Down, KEY.Key_Return)
    assert user.session.entry.analysis.key == "anova" and not box.text()

    box, found = search(user, "before and after")
    user.click_item(box.list, 0)
    assert user.dialog.questions.currentItem().text() == "Do the same people or things change?"
    user.press("Cancel", user.dialog)

    for typed in ("missing values", "999"):
        box, found = search(user, typed)
        assert any("Treat a Code as Blank" in each for each in found[:3])
        box.clear()

    box, found = search(user, "filter")
    user.keys(box.list, KEY.Key_Return)
    assert "Filter" in user.dialog.windowTitle()
    user.press("Cancel", user.dialog)

    box, found = search(user, "odds")
    user.click_item(box.list, next(row for row, text in enumerate(found) if text.endswith("Manual")))
    assert "yes/no" in user.window.help.window.browser.toPlainText()
    user.window.help.window.close()

    box, found = search(user, "qqqqq")
    assert found[0].startswith("Nothing was found")
    user.keys(box.list, KEY.Key_Escape)
    assert not box.list.isVisible()


def test_search_on_the_welcome_screen_reaches_into_menus_and_says_what_needs_data(user):
    box, found = search(user, "t test")
    assert "not available" in found[0]
    user.keys(box.list, KEY.Key_Escape)
    box, _ = search(user, "cherry trees")
    user.keys(box.list, KEY.Key_Return)
    heading = user.button("Can volume be predicted from girth and height?")
    assert heading.width() > 200
    assert "Thirty-one felled" in user.results_text and "Minitab Student Handbook" in user.results_text


def test_a_declined_tour_stays_away(start):
    first = start()
    first.press("No thanks")
    first.window.close()
    later = start()
    assert "New here?" not in later.text_in(later.window)


def test_the_tour_is_offered_once_and_can_be_finished_or_skipped(start):
    user = start()
    user.press("Take the tour")
    for _ in range(4):
        user.press("Next")
    assert "5 of 5" in user.text_in(user.window)
    user.press("Done")
    assert not user.window.findChildren(Tour) and not user.window.isWindowModified()
    user.window.close()

    later = start()
    assert "New here?" not in later.text_in(later.window)
    later.menu("help", "Take the Tour")
    later.press("Skip the tour")
    assert not later.window.findChildren(Tour)
    later.menu("help", "Take the Tour")
    later.keys(later.button("Next"), KEY.Key_Escape)
    assert not later.window.findChildren(Tour)


def test_a_warning_below_long_findings_is_pointed_to(user, qtbot):
    user.press("Open a file…")
    user.choose_file(EXAMPLES / "airquality.csv")
    user.window.resize(1366, 520)
    user.press("What explains an outcome?")
    user.press("Show the Answer")
    pointer = user.window.findChild(FurtherDown)
    qtbot.waitUntil(pointer.isVisible)
    assert pointer.text().startswith("Missed curve, and ")
    qtbot.mouseClick(pointer, Qt.MouseButton.LeftButton)
    assert not pointer.isVisible()
    assert not user.window.findChild(NoticeList).cards[0][1].visibleRegion().isEmpty()


def test_a_finding_explains_its_technical_words_on_hover(user):
    user.press("Open a file…")
    user.choose_file(EXAMPLES / "default.csv")
    user.press("What explains an outcome?")
    user.press("Show the Answer")
    sentences = user.window.findChildren(Sentence)
    with_odds = next(s for s in sentences if "each extra 100" in s.text())
    assert not all("Odds:" in each.toolTip() for each in sentences)
    assert "confidence interval:" in with_odds.toolTip() and "Odds:" in with_odds.toolTip()


def test_several_levels_are_told_against_one_reference(user):
    user.press("Open a file…")
    user.choose_file(EXAMPLES / "oats.json")
    assert "where nitrogen is 0.0cwt, yield is about 19.5 higher for 0.2cwt (95% CI 11.0 to 28.0)" in user.results_text


def test_a_full_box_can_still_be_added_to_by_mouse(user):
    user.open(EXAMPLES / "diabetes.csv")
    user.press("What predicts best?")
    box = user.dialog.form.editors["columns"].box
    first = box.model().index(0).data()
    user.click(box.viewport(), QPoint(box.viewport().width() - 8, box.line_height // 2))
    assert first not in box.model().stringList()
    user.press("Add more…", box)
    user.choose(QApplication.activePopupWidget(), first)
    assert first in box.model().stringList()


def test_a_guess_that_was_left_alone_is_made_anew_when_the_data_change(user):
    user.open(BIRTHWEIGHT)
    user.press("What explains an outcome?")
    user.press("Cancel")
    step = step_from_recipe({"step": "formula", "name": "noise", "formula": "age * age / 7"})
    user.session.apply("Add", edits.put_step(step))
    user.settle()
    user.press("What explains an outcome?")
    assert "noise" in user.dialog.form.editors["columns"].value
