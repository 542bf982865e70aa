"""A questionnaire, from the file to its scales. The numbers are those of R's psych and lavaan."""

import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from core.project.opening import EXAMPLES
from tests.gui.test_guide import clicks as clicks


def test_five_scored_scales_and_their_loadings_take_thirty_clicks_or_fewer(user, clicks):
    user.press("Open a file…")
    user.choose_file(EXAMPLES / "personality.csv")
    user.press("Do these items form a scale?")
    user.press("Show the Answer")
    assert "5 factors account for" in user.results_text
    loadings = user.table_lines("sorted_loadings")
    assert (len(loadings), len(loadings[0])) == (25, 6)
    results, scales = user.space.results, {}
    for remedy in next(each for each in results.state.findings.notices if each.code == "scales").remedies:
        if scales:
            user.click(results.tabs, results.tabs.tabRect(0).center())
        user.press(remedy.label, results.notices)
        assert "reliability: Cronbach's α is" in user.results_text
        # The button's own menu would run an event loop, so the same items are reached by the longer way.
        user.menu("analysis", "Add to Table", user.session.entry.title)
        scales[user.session.data.names[-1]] = user.session.entry.options
    # Two more for the file in its dialog, and one for opening the menu each time.
    assert len(scales) == 5 and len(clicks) + 2 + 5 <= 30
    items = pd.read_csv(EXAMPLES / "personality.csv")
    for name, scale in scales.items():
        scored = pd.concat(
            [7 - items[each] if each in scale.reverse else items[each] for each in scale.columns], axis=1
        )
        assert user.session.data[name].values == pytest.approx(scored.mean(axis=1, skipna=False).values, nan_ok=True)
    assert [step.key for step in user.session.project.first.steps][-5:] == ["scale"] * 5
    user.menu("edit", "Undo")
    assert name not in user.session.data


def test_items_go_onto_factors_by_dragging_and_by_keyboard(user):
    user.open(EXAMPLES / "abilities.csv")
    user.menu("analysis", "New Analysis", "Test a planned set")
    editor = user.editor("factors")

    def drag(slot, *names):
        user.drop(slot.box.viewport(), user.space.builder.columns.view.model().mimeData([*map(user._listed, names)]))

    def by_keyboard(slot, *path):
        user.keys(slot.box, Qt.Key.Key_Return)
        user.choose(QApplication.activePopupWidget(), *path)

    drag(editor.fresh, "perception", "cubes")
    drag(editor.fresh, "paragraphs", "sentences", "words")
    drag(editor.cards[0].slot, "lozenges")
    by_keyboard(editor.fresh, "addition")
    assert "at least 2 items in “Factor 3”" in user.results_text
    by_keyboard(editor.cards[2].slot, "dots")
    user.double_click_columns("capitals")
    user.type_into(editor.cards[0].name, "Visual")
    assert "χ²(24) = 85.3" in user.results_text
    assert user.table_lines("loadings")[0][:2] == ["Visual: perception", "0.772"]
    by_keyboard(user.editor("correlated"), "addition with", "dots")
    assert "χ²(23) = 53.3" in user.results_text
    user.press("Remove factor 3")
    assert user.session.entry.options.correlated == ()
    user.menu("edit", "Undo")
    assert "χ²(23) = 53.3" in user.results_text
