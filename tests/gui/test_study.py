"""The study's roles are asked about, answered in one click, changed later, and undone."""

from core.data.study import Role, Weight
from core.project.opening import EXAMPLES


def test_the_card_asks_and_an_answer_is_undone(user):
    user.open(EXAMPLES / "sleepstudy.csv")
    card = user.window.study.card
    assert "Are the 10 rows with the same “Subject” from one subject?" in user.text_in(card)
    user.press("Yes", card)
    assert user.session.data.study.roles == (Role("unit", "Subject"),) and "“Days”" in user.text_in(card)
    user.press("No", card)
    assert not card.isVisible()
    user.menu("edit", "Undo")
    assert card.isVisible() and "“Days”" in user.text_in(card)


def test_the_builder_withholds_its_answer_until_the_role_is_honoured_or_refused(user):
    user.open(EXAMPLES / "sleepstudy.csv")
    user.menu("analysis", "New Analysis", "Explain a number")
    user.double_click_columns("Reaction", "Days")
    assert "No answer yet" in user.results_text
    user.press("Allow for Subject")
    # lmerTest gives 8.88 to 12.05.
    assert user.session.entry.analysis.key == "mixed" and "8.9 to 12.1" in user.results_text
    user.menu("edit", "Undo")
    user.press("It does not apply")
    assert "No answer yet" not in user.results_text
    user.menu("data", "About This Study")
    user.click(user.dialog.choices[0][0])
    assert user.session.data.study.roles == (Role("unit", "Subject"),)
    user.press("Done", user.dialog)
    assert "No answer yet" in user.results_text


def test_the_status_bar_says_that_weights_are_on(user):
    user.open(EXAMPLES / "housing.csv")
    user.press("Yes", user.window.study.card)
    assert user.session.data.study.weight == Weight("count")
    assert "Weights on: frequency weights from “count”" in user.text_in(user.window.statusBar())
