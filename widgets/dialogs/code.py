"""Shows a script in R or Python, to read, copy or export."""

import re

from PySide6.QtCore import Signal
from PySide6.QtGui import QColor, QFontDatabase, QSyntaxHighlighter, QTextDocument
from PySide6.QtWidgets import QButtonGroup, QDialog, QHBoxLayout, QPlainTextEdit, QRadioButton, QWidget

from core import words
from widgets.basics import Text, column, push_button, row
from widgets.progress import ProgressStrip
from widgets.theme import colours

_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|`(?:[^`\\]|\\.)*`|#.*')
# Laying out more than this would hold up the window. Copy and Export still give it all.
_MOST_LINES = 600


class _Highlighter(QSyntaxHighlighter):
    def highlightBlock(self, text: str) -> None:
        for token in _TOKEN.finditer(text):
            colour = colours().muted if token[0][0] == "#" else colours().accent
            self.setFormat(_in_utf16(text[: token.start()]), _in_utf16(token[0]), QColor(colour))


def _in_utf16(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2


class CodeDialog(QDialog):
    chosen = Signal()
    copy_wanted = Signal()
    export_wanted = Signal()

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Code")
        self.resize(940, 600)
        self.in_r, self.in_python = QRadioButton("&R"), QRadioButton("&Python")
        self.one, self.whole = QRadioButton("This &analysis"), QRadioButton("The &whole project, with its preparation")
        choices = row(spacing=36)
        choices.addLayout(self._either("Language", self.in_r, self.in_python))
        choices.addLayout(self._either("Code for", self.one, self.whole))
        choices.addStretch()
        self.code = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.code.setAccessibleName("Code")
        self.code.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.code.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        document: QTextDocument = self.code.document()
        document.setDocumentMargin(10)
        _Highlighter(document)
        self.remark, self.progress = Text(role="muted"), ProgressStrip()
        self.progress.cancelled.connect(self.reject)
        self.copy = push_button("Copy", self.copy_wanted.emit)
        self.export = push_button("Export with Its Data…", self.export_wanted.emit)
        self.export.setDefault(True)
        buttons = row(self.progress, None, self.copy, self.export, push_button("Close", self.reject))
        self.setLayout(column(choices, self.code, self.remark, buttons, margins=14, spacing=10))

    def _either(self, name: str, *buttons: QRadioButton) -> QHBoxLayout:
        group = QButtonGroup(self)
        for button in buttons:
            group.addButton(button)
        buttons[0].setChecked(True)
        group.buttonToggled.connect(lambda _, on: self.chosen.emit() if on else None)
        label = Text(name, bold=True)
        label.setWordWrap(False)
        return row(label, *buttons, spacing=12)

    def show_code(self, text: str, remark: str) -> None:
        *lines, rest = text.split("\n", _MOST_LINES)
        if more := rest.count("\n"):
            rest = f"# … and {words.count(more, 'more line')}, which Copy and Export include."
        self.code.setPlainText("\n".join([*lines, rest]))
        self._say(remark, True)

    def show_nothing(self, why: str) -> None:
        self.code.clear()
        self.code.setPlaceholderText(why)
        self._say("", False)

    def _say(self, remark: str, usable: bool) -> None:
        self.progress.stop()
        self.remark.setText(remark)
        self.copy.setEnabled(usable)
        self.export.setEnabled(usable)
