"""Small parts that every panel uses. Users' text goes through these, so that Qt never reads it as markup."""

from collections.abc import Callable
from html import escape
from typing import Any, TypeVar

from PySide6.QtCore import QEvent, QPoint, QSize, Qt
from PySide6.QtGui import QAction, QIcon, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import (
    QAbstractItemView,
    QBoxLayout,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QMenu,
    QPushButton,
    QScrollArea,
    QStyle,
    QStyleOptionComboBox,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from widgets.icons import icon
from widgets.theme import font

BoxT = TypeVar("BoxT", bound=QBoxLayout)
WidgetT = TypeVar("WidgetT", bound=QWidget)
Part = QWidget | QLayout | None
Margins = int | tuple[int, int, int, int]


def tooltip(text: str) -> str:
    """Tooltips always guess at markup, so plain text has to be escaped. This also makes them wrap."""
    return f"<qt>{escape(text).replace(chr(10), '<br>')}</qt>" if text else ""


def one_line(text: str, most: int = 60) -> str:
    text = " ".join(text.split())
    return text if len(text) <= most else text[: most - 1] + "…"


def button_text(text: str, most: int = 60) -> str:
    """For buttons, tabs and menus, which would take `&` for a shortcut."""
    return one_line(text, most).replace("&", "&&")


def named(widget: WidgetT, name: str, role: str = "", tip: str = "") -> WidgetT:
    """With what a screen reader calls it, its role in the style sheet, and its tooltip."""
    widget.setAccessibleName(name)
    widget.setProperty("role", role)
    widget.setToolTip(tooltip(tip))
    return widget


class Dialog(QDialog):
    """One that is deleted once it has closed."""

    def __init__(self, parent: QWidget | None, title: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)


class Text(QLabel):
    def __init__(
        self, text: str = "", role: str = "", scale: float = 1, bold: bool = False, selectable: bool = False
    ) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setText(text)
        self.setWordWrap(True)
        # A long unbroken name must not force the panel wider.
        self.setMinimumWidth(1)
        self.setProperty("role", role)
        if scale != 1 or bold:
            self.setFont(font(scale, bold))
        if selectable:
            self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)


def unwrapped(text: str = "", role: str = "") -> Text:
    label = Text(text, role)
    label.setWordWrap(False)
    label.setMinimumWidth(0)
    return label


def dialog_heading(text: str) -> Text:
    return Text(text, scale=1.15, bold=True)


class Combo(QComboBox):
    """Never wider than its panel, and not changed by a wheel that is only scrolling past."""

    def __init__(self, name: str, tip: str = "") -> None:
        super().__init__()
        named(self, name, tip=tip)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(6)
        self.setMaxVisibleItems(20)

    def offer(self, texts: list[str], current: int) -> None:
        if texts != [self.itemText(i) for i in range(self.count())]:
            self.clear()
            self.addItems(texts)
        self.setCurrentIndex(current)

    def paintEvent(self, event: QPaintEvent) -> None:
        """As Qt's own, which would cut a long text off in the middle of a letter."""
        option: Any = QStyleOptionComboBox()
        self.initStyleOption(option)
        whole, field = QStyle.ComplexControl.CC_ComboBox, QStyle.SubControl.SC_ComboBoxEditField
        room = self.style().subControlRect(whole, option, field, self).width()
        text = option.currentText or self.placeholderText()
        option.currentText = self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, room)
        with QPainter(self) as painter:
            self.style().drawComplexControl(whole, option, painter, self)
            self.style().drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option, painter, self)

    def showPopup(self) -> None:
        longest = max(map(self.itemText, range(self.count())), key=len, default="")
        self.view().setMinimumWidth(self.fontMetrics().horizontalAdvance(one_line(longest, 70)) + 32)
        super().showPopup()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


def _filled(box: BoxT, items: tuple[Part, ...], margins: Margins, spacing: int, grows: Part) -> BoxT:
    box.setContentsMargins(*((margins,) * 4 if isinstance(margins, int) else margins))
    box.setSpacing(spacing)
    for item in items:
        if item is None:
            box.addStretch(1)
        elif isinstance(item, QLayout):
            box.addLayout(item, int(item is grows))
        else:
            box.addWidget(item, int(item is grows))
    return box


def column(*items: Part, margins: Margins = 0, spacing: int = 6, grows: Part = None) -> QVBoxLayout:
    """None stands for stretchable space. The item that `grows` takes the spare room."""
    return _filled(QVBoxLayout(), items, margins, spacing, grows)


def row(*items: Part, margins: Margins = 0, spacing: int = 6, grows: Part = None) -> QHBoxLayout:
    return _filled(QHBoxLayout(), items, margins, spacing, grows)


def form() -> QFormLayout:
    lines = QFormLayout()
    lines.setContentsMargins(0, 0, 0, 0)
    lines.setVerticalSpacing(4)
    lines.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    return lines


def form_label(name: str) -> Text:
    label = unwrapped(one_line(name, 16))
    label.setToolTip(tooltip(name))
    return label


def framed(role: str, layout: QLayout) -> QFrame:
    frame = QFrame()
    frame.setProperty("role", role)
    frame.setLayout(layout)
    return frame


class _UnclippedArea(QScrollArea):
    """As wide as what it holds needs, in whatever font, with room for the scroll bar."""

    def minimumSizeHint(self) -> QSize:
        own, held = super().minimumSizeHint(), self.widget()
        needed = held.minimumSizeHint().width() if held else 0
        return QSize(needed + self.verticalScrollBar().sizeHint().width() + 2 * self.frameWidth(), own.height())

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest:
            self.updateGeometry()
        return super().viewportEvent(event)


def scrolling(layout: QLayout, unclipped: bool = False) -> QScrollArea:
    area = _UnclippedArea() if unclipped else QScrollArea()
    area.setWidgetResizable(True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setWidget(framed("page", layout))
    return area


def clear(layout: QLayout) -> None:
    while layout.count() and (item := layout.takeAt(0)):
        if widget := item.widget():
            discard(widget)
        elif inner := item.layout():
            clear(inner)


def discard(widget: QWidget) -> None:
    widget.hide()
    widget.deleteLater()


def selected_spans(view: QAbstractItemView) -> list[slice]:
    """The selected rows, top down, without visiting each."""
    selection = view.selectionModel().selection()
    ranges = (selection.at(i) for i in range(selection.count()))
    return [slice(*ends) for ends in sorted((each.top(), each.bottom() + 1) for each in ranges)]


def tool_button(
    text: str, picture: str | QIcon | None, clicked: Callable[[], object] | None, tip: str = "", role: str = ""
) -> QToolButton:
    """With no text, the tip is its name."""
    button = named(QToolButton(), text or tip, role, tip)
    button.setText(button_text(text))
    button.setAccessibleDescription(tip)
    if picture is not None:
        button.setIcon(icon(picture) if isinstance(picture, str) else picture)
        if text:
            button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    if clicked:
        button.clicked.connect(lambda: clicked())
    return button


def menu_button(
    text: str, picture: str, fill: QMenu | Callable[[QMenu], object], tip: str = "", role: str = ""
) -> QToolButton:
    button = tool_button(text, picture, None, tip, role)
    button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
    button.setMenu(fill if isinstance(fill, QMenu) else filled_on_show(QMenu(button), fill))
    return button


def push_button(text: str, clicked: Callable[[], object]) -> QPushButton:
    button = QPushButton(button_text(text, 32))
    button.clicked.connect(lambda: clicked())
    return button


def dialog_buttons(main: QPushButton, leave: QPushButton | None, *others: QPushButton) -> QDialogButtonBox:
    """In the system's own order, with the others set apart."""
    box, role = QDialogButtonBox(), QDialogButtonBox.ButtonRole
    box.addButton(main, role.AcceptRole)
    if leave:
        box.addButton(leave, role.RejectRole)
    for button in others:
        box.addButton(button, role.ResetRole)
    return box


def filled_on_show(menu: QMenu, fill: Callable[[QMenu], object]) -> QMenu:
    """`fill` must not add another menu's submenus: PySide takes their actions for deleted when this is cleared."""

    def refill() -> None:
        menu.clear()
        for submenu in menu.findChildren(QMenu, options=Qt.FindChildOption.FindDirectChildrenOnly):
            submenu.deleteLater()
        fill(menu)

    menu.aboutToShow.connect(refill)
    return menu


def add_item(
    menu: QMenu,
    text: str,
    chosen: Callable[[], object] | None,
    picture: QIcon | None = None,
    checked: bool | None = None,
) -> QAction:
    """With nothing to do, the item is greyed out."""
    action = menu.addAction(picture or QIcon(), button_text(text, 80))
    action.setEnabled(chosen is not None)
    if checked is not None:
        action.setCheckable(True)
        action.setChecked(checked)
    if chosen:
        action.triggered.connect(lambda: chosen())
    return action


def pop_up(parent: QWidget, at: QPoint, fill: Callable[[QMenu], object]) -> None:
    """Shows a menu at a point on the screen, without waiting for it."""
    menu = QMenu(parent)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    fill(menu)
    if menu.isEmpty():
        menu.deleteLater()
    else:
        menu.popup(at)


def on_right_click(view: QAbstractItemView, fill: Callable[[QMenu], object]) -> None:
    view.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
    view.customContextMenuRequested.connect(lambda at: pop_up(view, view.viewport().mapToGlobal(at), fill))


def line_edit(name: str, hint: str = "", typed: Callable[[QLineEdit], object] | None = None) -> QLineEdit:
    """`typed` is given the line when the user has changed its text and finished."""
    line = named(QLineEdit(placeholderText=hint), name)
    if typed:
        line.editingFinished.connect(lambda: line.isModified() and typed(line))
    return line


def search_box(name: str, hint: str = "") -> QLineEdit:
    line = named(QLineEdit(placeholderText=hint or name, clearButtonEnabled=True), name)
    line.addAction(icon("magnifying-glass"), QLineEdit.ActionPosition.LeadingPosition)
    return line


def bring_to_front(window: QWidget) -> None:
    window.show()
    window.raise_()
    window.activateWindow()
