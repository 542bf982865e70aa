"""The box that a formula is typed in."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QKeyEvent, QSyntaxHighlighter, QTextCursor
from PySide6.QtWidgets import QMenu, QPlainTextEdit

from core.steps.fields import FormulaField
from core.steps.formula.functions import TOPICS
from core.steps.formula.syntax import tokens_of, written_name
from widgets.basics import Text, add_item, column, framed, menu_button, named, row
from widgets.builder.editor import Editor
from widgets.theme import colours


class _Box(QPlainTextEdit):
    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Enter is the dialog's OK. Shift+Enter starts a line."""
        shifted = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and not shifted:
            event.ignore()
        else:
            super().keyPressEvent(event)


class _KnownColumns(QSyntaxHighlighter):
    """Colours each name that is a column's, so that a misspelt one stands out."""

    names: frozenset[str] = frozenset()

    def highlightBlock(self, text: str) -> None:
        for token in tokens_of(text):
            if token.kind == "column" and token.text in self.names:
                # Qt counts in UTF-16.
                start, end = (len(text[:place].encode("utf-16-le")) // 2 for place in (token.start, token.end))
                self.setFormat(start, end - start, QColor(colours().accent_text))


class FormulaEditor(Editor[FormulaField]):
    field_type = FormulaField

    def build(self) -> None:
        self.box = named(_Box(tabChangesFocus=True), self.field.label)
        self.box.setFrameShape(_Box.Shape.NoFrame)
        self.box.setFixedHeight(self.fontMetrics().height() * 8)
        self.box.textChanged.connect(lambda: self.propose(self.box.toPlainText()))
        self._colouring = _KnownColumns(self.box.document())
        functions = menu_button("Functions", "math-operations", self._fill_functions, "Put in a function", "link")
        caption, card = self.caption(), framed("card", column(self.box, margins=2))
        self.setLayout(column(row(caption, functions, grows=caption), card, Text(self.field.help, "muted"), spacing=3))

    def refresh(self) -> None:
        self._colouring.names = frozenset(self.data.names)
        if self.box.toPlainText() != self.value:
            self.box.setPlainText(self.value)
            self.box.moveCursor(QTextCursor.MoveOperation.End)

    def add(self, names: list[str]) -> None:
        self.box.insertPlainText(", ".join(map(written_name, names)))
        self.box.setFocus()

    def _fill_functions(self, menu: QMenu) -> None:
        for topic, guide in TOPICS.items():
            inner = menu.addMenu(topic)
            for usage, meaning in guide.items():
                add_item(inner, usage, partial(self._add_function, usage)).setText(f"{usage}\t{meaning}")

    def _add_function(self, usage: str) -> None:
        self.box.insertPlainText(f"{usage.partition('(')[0]}({self.box.textCursor().selectedText()})")
        if not usage.endswith("()"):
            self.box.moveCursor(QTextCursor.MoveOperation.Left)
        self.box.setFocus()
