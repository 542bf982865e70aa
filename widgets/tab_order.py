"""The order that Tab goes in. It is read off the screen each time, so parts that are remade never fall out of it."""

from collections.abc import Callable

from PySide6.QtCore import QRect, Qt
from PySide6.QtWidgets import QAbstractItemView, QDockWidget, QWidget

Placed = tuple[QRect, list[QWidget]]
_SPANS: tuple[Callable[[QRect], tuple[int, int]], ...] = (
    lambda area: (area.top(), area.bottom()),
    lambda area: (area.left(), area.right()),
)


def is_stop(widget: QWidget) -> bool:
    by_tab = widget.focusPolicy().value & Qt.FocusPolicy.TabFocus.value
    return bool(by_tab) and widget.focusProxy() is None and widget.isVisible() and widget.isEnabled()


def is_behind_a_tab(dock: QWidget) -> bool:
    """Qt keeps such a panel “visible”, off the edge of the window."""
    return isinstance(dock, QDockWidget) and not dock.isFloating() and dock.geometry().right() < 0


def stops_in(widget: QWidget) -> list[QWidget]:
    """The widget and all within it that Tab stops at, in the order of reading."""
    own = [widget] if is_stop(widget) else []
    if isinstance(widget, QAbstractItemView):
        return own
    children = widget.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly)
    shown = (each for each in children if each.isVisible() and not each.isWindow() and not is_behind_a_tab(each))
    return own + _as_read([(each.geometry(), stops) for each in shown if (stops := stops_in(each))])


def _as_read(parts: list[Placed]) -> list[QWidget]:
    """Cuts into bands from the top down where it can, or else into columns, and each piece likewise."""
    for span in _SPANS if len(parts) > 1 else ():
        pieces: list[list[Placed]] = []
        reached = 0
        for part in sorted(parts, key=lambda part: span(part[0])):
            start, end = span(part[0])
            if not pieces or start > reached:
                pieces.append([])
                reached = end
            pieces[-1].append(part)
            reached = max(reached, end)
        if len(pieces) > 1:
            return [stop for piece in pieces for stop in _as_read(piece)]
    return [stop for _, stops in sorted(parts, key=lambda part: (part[0].left(), part[0].top())) for stop in stops]
