"""What the user sees of an error that nobody foresaw."""

from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices, QFontDatabase, QGuiApplication
from PySide6.QtWidgets import QLayout, QPlainTextEdit, QWidget

from core.errors import FAULT
from widgets.basics import Dialog, Text, column, dialog_buttons, dialog_heading, named, push_button


class FaultDialog(Dialog):
    def __init__(self, parent: QWidget, details: str, log: Path) -> None:
        super().__init__(parent, "Plainfit")
        self.details = named(QPlainTextEdit(details, readOnly=True, tabChangesFocus=True), "Details")
        self.details.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.details.setMinimumSize(640, 260)
        self.details.hide()
        self._show = push_button("Show Details", self._toggle_details)
        self._copy = push_button("Copy Details", self._copy_details)
        folder = QUrl.fromLocalFile(str(log.parent))
        find = push_button("Find the Log", lambda: QDesktopServices.openUrl(folder))
        carry_on = push_button("Carry On", self.accept)
        explanation = Text(f"{FAULT} You can go on working, and save as usual.")
        explanation.setMinimumWidth(520)
        layout = column(
            dialog_heading("That did not work."),
            explanation,
            Text("If you report it, include the details. They may quote your data, and are sent nowhere.", "muted"),
            self.details,
            dialog_buttons(carry_on, None, self._show, self._copy, find),
            margins=16,
            spacing=10,
        )
        layout.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)
        self.setLayout(layout)
        carry_on.setDefault(True)
        carry_on.setFocus()

    def _toggle_details(self) -> None:
        self.details.setVisible(self.details.isHidden())
        self._show.setText("Show Details" if self.details.isHidden() else "Hide Details")

    def _copy_details(self) -> None:
        QGuiApplication.clipboard().setText(self.details.toPlainText())
        self._copy.setText("Copied")
