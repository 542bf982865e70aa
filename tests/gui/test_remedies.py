"""From a warning to its evidence, its remedy, what changed, and back."""

from pathlib import Path

import pytest

from core.project.opening import EXAMPLES


@pytest.fixture
def warned(user):
    user.open(EXAMPLES / "sleepstudy.csv")
    user.menu("analysis", "New Analysis", "Explain a number")
    user.double_click_columns("Reaction", "Days")
    return user


def test_a_missed_grouping_is_shown_added_and_undone(warned):
    user, card, linear = warned, warned.space.results.change, warned.session.entry_id
    user.press("Show", next(own for notice, own in user.space.results.notices.cards if notice.code == "grouped"))
    assert "Residuals by Subject" in [each.offer.title for each in user.space.plots.docks if each.offer]
    user.press("Add the grouping")
    # lm gives 8.02 to 12.91, and lmerTest 7.21 to 13.73.
    assert "was 10.5 (95% CI 8.0 to 12.9) and is now 10.5 (95% CI 7.2 to 13.7)" in user.text_in(card)
    user.press("Undo", card)
    assert user.session.entry_id == linear and not card.isVisible() and "Rows come in groups" in user.results_text
    user.menu("edit", "Redo")
    assert card.isVisible()


def test_the_card_goes_when_closed_or_at_the_next_edit(warned):
    user, card = warned, warned.space.results.change
    user.press("Use robust errors")
    assert "“Uneven spread” has gone." in user.text_in(card) and "“Rows come in groups” remain" in user.text_in(card)
    user.press("Hide what changed")
    assert not card.isVisible() and user.session.entry.options.robust
    user.press("Add the grouping")
    user.press("Exclude")
    assert "What changed after “Exclude”" in user.text_in(card)
    user.menu("analysis", "New Analysis", "Explain a number")
    assert not card.isVisible()


def test_the_card_outlasts_the_keeping_of_the_model_as_tried(warned):
    user, card, linear = warned, warned.space.results.change, warned.session.entry_id
    user.press("Add the grouping")
    mixed = user.session.entry_id
    user.window.tried.timer.start(1)
    user.qtbot.waitUntil(lambda: bool(user.session.project.tried) and user.session.project.tried[-1].entry.id == mixed)
    for entry_id in (linear, mixed):
        user.session.show_entry(entry_id)
        user.settle()
    assert card.isVisible()


def test_borderline_passed_and_unmade_checks_unfold_from_one_line(user):
    user.open(Path(__file__).parents[1] / "reference/studies/anorexia.csv")
    user.menu("analysis", "New Analysis", "Explain a number")
    user.double_click_columns("Postwt", "Prewt", "Treat")
    checks = user.space.results.notices
    for button, unfolded in (("Unequal slopes", "p = 0.007"), ("1 not checked", "No column outside")):
        assert unfolded not in user.text_in(checks)
        user.press(button, checks)
        assert unfolded in user.text_in(checks)
    user.press("5 checks passed", checks)
    user.press("No row dominates", checks)
    assert "Leverage" in [each.offer.title for each in user.space.plots.docks if each.offer]
