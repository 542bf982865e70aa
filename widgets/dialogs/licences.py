"""The licences of Plainfit and of all that its installer brings."""

from pathlib import Path

from PySide6.QtWidgets import QListWidget, QPlainTextEdit, QWidget

from widgets.basics import Dialog, named, row


class LicencesWindow(Dialog):
    def __init__(self, folder: Path, parent: QWidget) -> None:
        super().__init__(parent, "Licences of Plainfit and What It Includes")
        self.resize(920, 620)
        files = sorted(folder.glob("*.txt"), key=lambda path: (path.stem != "Plainfit", path.stem.lower()))
        self.text = named(QPlainTextEdit(readOnly=True), "Licence")
        self.text.document().setDocumentMargin(12)
        self.names = named(QListWidget(), "Parts of Plainfit")
        self.names.setFixedWidth(260)
        self.names.setWordWrap(True)
        self.names.addItems([path.stem for path in files])
        self.names.currentRowChanged.connect(lambda place: self.text.setPlainText(files[place].read_text("utf-8")))
        self.names.setCurrentRow(0)
        self.setLayout(row(self.names, self.text, margins=10, spacing=10))
