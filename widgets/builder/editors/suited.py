"""The editor that shows only the choices that suit the chosen columns."""

from functools import partial

from core.options.fields import SuitedField
from widgets.basics import column, tool_button
from widgets.builder.editor import Editor
from widgets.flow import Flow


class SuitedEditor(Editor[SuitedField]):
    field_type = SuitedField

    def build(self) -> None:
        flow = Flow(3, 3)
        self.setLayout(column(self.caption(), flow, spacing=3))
        self.buttons = {
            key: tool_button(text, None, partial(self._choose, key), role="option")
            for key, text in self.field.choices.items()
            if key
        }
        for button in self.buttons.values():
            button.setCheckable(True)
            flow.addWidget(button)

    def is_empty(self) -> bool:
        return not self.field.suited(self.options, self.data)

    def refresh(self) -> None:
        suited = self.field.suited(self.options, self.data)
        current = self.value if self.value in suited else next(iter(suited), None)
        for key, button in self.buttons.items():
            button.setVisible(key in suited)
            button.setChecked(key == current)

    def _choose(self, key: str) -> None:
        self.propose(key)
        self.refresh()
