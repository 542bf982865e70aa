"""Shows a script in R or Python, to read, copy or export."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QColor, QFontDatabase, QSyntaxHighlighter
from PySide6.QtWidgets import QDialog, QPlainTextEdit, QWidget

from core import words
from core.scripting.code import NOT_CODE
from widgets.basics import Combo, Text, column, dialog_buttons, form_label, named, push_button, row
from widgets.progress import ProgressStrip
from widgets.theme import colours

# Laying out more than this would hold up the window. Copy and Export still give it all.
_MOST_LINES = 600


class _Highlighter(QSyntaxHighlighter):
    def highlightBlock(self, text: str) -> None:
        for token in NOT_CODE.finditer(text):
            colour = colours().muted if token[0][0] == "#" else colours().accent_text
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
        self.language, self.extent = Combo("Language"), Combo("Code for")
        self.language.addItems(["R", "Python"])
        self.extent.addItems(["The whole project, with its preparation", "This analysis"])
        choices = row(spacing=10)
        for combo in (self.language, self.extent):
            combo.setSizeAdjustPolicy(Combo.SizeAdjustPolicy.AdjustToContents)
            combo.activated.connect(lambda _: self.chosen.emit())
            choices.addWidget(form_label(combo.accessibleName()))
            choices.addWidget(combo)
            choices.addSpacing(14)
        choices.addStretch()
        self.code = named(QPlainTextEdit(readOnly=True, tabChangesFocus=True), "Code")
        self.code.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.code.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.code.document().setDocumentMargin(10)
        _Highlighter(self.code.document())
        self.remark, self.progress = Text(role="muted"), ProgressStrip()
        self.progress.cancelled.connect(self.reject)
        self.copy = push_button("Copy", self.copy_wanted.emit)
        self.export = push_button("Export with Its Data…", self.export_wanted.emit)
        buttons = dialog_buttons(self.export, push_button("Close", self.reject), self.copy)
        self.setLayout(column(choices, self.code, self.remark, self.progress, buttons, margins=14, spacing=10))
        self.export.setDefault(True)

    @property
    def in_python(self) -> bool:
        return self.language.currentIndex() == 1

    @property
    def whole(self) -> bool:
        return self.extent.currentIndex() == 0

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
