import pytest
from PySide6.QtGui import QColor

from widgets.theme import DARK, LIGHT, apply_theme


@pytest.fixture
def switched(modelled, application):
    modelled.menu("view", "Theme", "Dark")
    yield modelled
    apply_theme(application, "light")


def test_another_theme_recolours_the_panels_and_plots_and_keeps_the_zoom(switched):
    user, canvas = switched, switched.canvas()
    canvas.view.scaleBy((0.5, 0.5))
    shown = canvas.view.viewRange()
    for name, theme in (("Light", LIGHT), ("Dark", DARK)):
        user.menu("view", "Theme", name)
        for widget in (user.space.builder, user.space.results, canvas):
            user.qtbot.waitUntil(lambda w=widget, t=theme: w.grab().toImage().pixelColor(4, 60) == QColor(t.base))
        assert canvas.view.viewRange() == shown


def test_a_part_that_was_hidden_shows_in_the_new_theme(switched):
    steps = switched.space.steps
    switched.space.layout.steps.show()
    switched.qtbot.waitUntil(lambda: steps.grab().toImage().pixelColor(4, 60) == QColor(DARK.base))
