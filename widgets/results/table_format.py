"""Asks for a table's title, decimals, columns and the names of its rows."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QLineEdit, QListWidget, QListWidgetItem, QWidget

from core.results.table import Table
from core.results.table_look import MOST_DECIMALS, TableLook
from widgets.basics import Combo, Text, column, dialog_buttons, form, push_button, row

_MOST_LISTED = 500
_KEY = Qt.ItemDataRole.UserRole
_DECIMALS = (None, *range(MOST_DECIMALS + 1))


class TableFormatDialog(QDialog):
    def __init__(self, parent: QWidget, table: Table, look: TableLook, done: Callable[[TableLook], object]) -> None:
        """`table` is as the analysis gives it."""
        super().__init__(parent)
        self.setWindowTitle("Format the Table")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._table, self._done = table, done
        self.title, self.decimals = QLineEdit(look.title, placeholderText=table.title), Combo("Decimals")
        self.title.setAccessibleName("Title")
        self.decimals.offer(["Automatic", *map(str, _DECIMALS[1:])], _DECIMALS.index(look.decimals))
        self.columns, self.rows = self._list("Columns to show"), self._list("Names of the rows")
        for before, each in list(zip((None, *table.headings), table.headings, strict=False))[:_MOST_LISTED]:
            if not (before and before.interval):
                item = QListWidgetItem(each.interval.name if each.interval else each.label, self.columns)
                item.setData(_KEY, each.key)
                item.setCheckState(Qt.CheckState.Unchecked if each.key in look.hidden else Qt.CheckState.Checked)
        for key, label in list(zip(table.row_keys, table.row_labels, strict=True))[:_MOST_LISTED]:
            item = QListWidgetItem(look.labels.get(key, label), self.rows)
            item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable)
        self.rows.setEditTriggers(QListWidget.EditTrigger.AllEditTriggers & ~QListWidget.EditTrigger.CurrentChanged)
        lines = form()
        lines.addRow("Title", self.title)
        lines.addRow("Decimals", self.decimals)
        lists = row(
            column(Text("Columns to show"), self.columns),
            column(Text("Rows (double-click to rename)"), self.rows),
            spacing=12,
        )
        ok, reset = (
            push_button("OK", lambda: self._finish(self._look())),
            push_button("Reset", lambda: self._finish(TableLook())),
        )
        self.setLayout(
            column(lines, lists, dialog_buttons(ok, push_button("Cancel", self.reject), reset), margins=14, spacing=10)
        )
        ok.setDefault(True)

    @staticmethod
    def _list(name: str) -> QListWidget:
        made = QListWidget()
        made.setAccessibleName(name)
        made.setProperty("role", "boxed")
        return made

    def _look(self) -> TableLook:
        columns = (self.columns.item(place) for place in range(self.columns.count()))
        typed = (self.rows.item(place).text() for place in range(self.rows.count()))
        rows = zip(self._table.row_keys, self._table.row_labels, typed, strict=False)
        return TableLook(
            title=self.title.text().strip(),
            decimals=_DECIMALS[self.decimals.currentIndex()],
            hidden=tuple(each.data(_KEY) for each in columns if each.checkState() == Qt.CheckState.Unchecked),
            labels={key: text for key, label, text in rows if text.strip() and text != label},
        )

    def _finish(self, look: TableLook) -> None:
        self.accept()
        self._done(look)
