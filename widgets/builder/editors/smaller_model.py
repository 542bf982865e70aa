"""The editor for which of a model's terms a smaller model keeps."""

from PySide6.QtWidgets import QCheckBox

from core.options.model_fields import SmallerModelField
from core.options.terms import Terms, has_term, term_label, without_term
from widgets.basics import Text, button_text, clear, column
from widgets.builder.editor import Editor


class SmallerModelEditor(Editor[SmallerModelField]):
    field_type = SmallerModelField

    def build(self) -> None:
        self.boxes: list[QCheckBox] = []
        self._terms: Terms = ()
        self._list = column(spacing=4)
        self.setLayout(column(Text("Untick the terms to test. The smaller model keeps the rest.", "muted"), self._list))

    def is_empty(self) -> bool:
        return not self.options.terms

    def refresh(self) -> None:
        if self._terms != self.options.terms:
            self._terms = self.options.terms
            clear(self._list)
            self.boxes = [QCheckBox(button_text(term_label(term), 30)) for term in self._terms]
            for place, box in enumerate(self.boxes):
                box.clicked.connect(lambda kept, place=place: self._tick(place, kept))
                self._list.addWidget(box)
        for box, term in zip(self.boxes, self._terms, strict=True):
            box.setChecked(self.value is None or has_term(self.value, term))

    def _tick(self, place: int, kept: bool) -> None:
        smaller = tuple(term for box, term in zip(self.boxes, self._terms, strict=True) if box.isChecked())
        if not kept:
            smaller = without_term(smaller, self._terms[place])
        self.propose(None if smaller == self._terms else smaller, "Change the Smaller Model")
