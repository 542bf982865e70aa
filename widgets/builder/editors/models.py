"""The editor for which of the project's models an analysis uses."""

from collections.abc import Mapping

from core.options.analyses_field import ModelsField
from widgets.basics import Text
from widgets.builder.editors.choosing import TickListEditor


class ModelsEditor(TickListEditor[ModelsField]):
    field_type = ModelsField

    def build(self) -> None:
        super().build()
        self._titles: Mapping[str, str] = {}
        self._hint = Text(role="muted")
        self.lines.addWidget(self._hint)

    def offer(self, titles: Mapping[str, str]) -> None:
        """By the analyses' ids."""
        self._titles = titles
        self.refresh()

    def refresh(self) -> None:
        self.show_ticks(self._titles, self.value)
        start = "Tick some, or choose" if self.boxes else "Your regressions will be listed here. Or choose"
        self._hint.setText(f"{start} {self.field.otherwise}.")
        self._hint.setVisible(not self.value)
