from PySide6.QtWidgets import QLineEdit


def linger(user):
    user.window.tried.timer.start(1)
    user.qtbot.waitUntil(lambda: not user.window.tried.timer.isActive())


def test_a_model_that_was_undone_is_kept_compared_returned_to_and_forgotten(modelled):
    user = modelled
    linger(user)
    user.menu("edit", "Undo")
    assert "same sex" not in user.results_text
    user.menu("analysis", "Models Tried", "Compare Side by Side")
    assert "By AIC, model 1 (age + sex)" in user.results_text
    assert [line[0] for line in user.table_lines("models")] == ["1. age + sex", "2. age"]

    user.press("Return to model 1")
    assert user.session.entry is user.session.project.entries[0]
    assert "121" in user.results_text
    user.menu("analysis", "Models Tried", "Compare Side by Side")
    assert len(user.session.project.entries) == 2
    assert not user.button("Forget model 1").isEnabled()
    user.press("Forget model 2")
    assert "There is only model 1" in user.results_text
    user.menu("edit", "Undo")
    assert "By AIC" in user.results_text


def test_keeping_a_model_is_no_unsaved_change(modelled):
    modelled.session.document.mark_saved(modelled.session.project)
    linger(modelled)
    assert len(modelled.session.project.tried) == 1
    assert not modelled.session.document.dirty


def test_an_exclusion_gets_a_reason_that_undo_takes_back(modelled):
    modelled.click_point(4)
    modelled.press("Exclude")
    modelled.press("Reason…")
    modelled.type_into(modelled.dialog.findChild(QLineEdit), "scales were faulty")
    assert "row 4 (scales were faulty)" in modelled.results_text
    modelled.menu("edit", "Undo")
    assert "You excluded row 4. " in modelled.results_text
    modelled.press("Say why…")
    modelled.type_into(modelled.dialog.findChild(QLineEdit), "a twin")
    assert "row 4 (a twin)" in modelled.results_text
