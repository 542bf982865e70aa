"""The offline manual."""

from collections.abc import Iterator
from itertools import groupby
from pathlib import PurePosixPath
from typing import Any

from PySide6.QtCore import QSize, Qt, QTimer, QUrl
from PySide6.QtGui import (
    QColor,
    QKeySequence,
    QShortcut,
    QTextBlock,
    QTextBlockFormat,
    QTextCursor,
    QTextFormat,
    QTextLength,
    QTextTable,
    QTextTableFormat,
)
from PySide6.QtWidgets import QDialog, QListWidget, QListWidgetItem, QTextBrowser, QTextEdit, QWidget

import resources
from core.manual import Page, Topic
from widgets.basics import bring_to_front, column, named, row, search_box
from widgets.theme import colours, font


class HelpWindow(QDialog):
    def __init__(self, pages: list[Page], parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Plainfit Help")
        self.resize(980, 640)
        # For each line of the contents; a chapter's heading has none.
        self._pages: list[Page | None] = []
        self._page = pages[0]
        self.search = search_box("Search the manual")
        self.search.textChanged.connect(self._narrow)
        QShortcut(QKeySequence.StandardKey.Find, self, self.search.setFocus)
        self.topics = named(QListWidget(), "Topics")
        self.topics.setWordWrap(True)
        self.topics.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        for chapter, own in groupby(pages, lambda page: page.chapter):
            heading = QListWidgetItem(chapter, self.topics)
            heading.setFlags(Qt.ItemFlag.NoItemFlags)
            heading.setFont(font(bold=True))
            heading.setForeground(self.palette().link())
            heading.setSizeHint(QSize(1, 2 * self.fontMetrics().height()))
            heading.setTextAlignment(Qt.AlignmentFlag.AlignBottom)
            self._pages.append(None)
            for page in own:
                self._pages.append(page)
                self.topics.addItem(page.title)
        self.topics.currentRowChanged.connect(self._show_page)
        for widget in (self.search, self.topics):
            widget.setFixedWidth(14 * self.fontMetrics().height())
        self.browser = named(QTextBrowser(openLinks=False), "Page")
        self.browser.setFont(font(1.05))
        self.browser.setSearchPaths([str(resources.FOLDER / "help")])
        self.browser.document().setDocumentMargin(18)
        self.browser.document().setIndentWidth(20)
        self.browser.anchorClicked.connect(self._follow)
        self.setLayout(row(column(self.search, self.topics), self.browser, margins=10, spacing=10))

    def show_topic(self, topic: Topic) -> None:
        keys = [page and page.key for page in self._pages]
        self.search.clear()
        self.topics.setCurrentRow(keys.index(topic.page) if topic.page in keys else 1)
        bring_to_front(self)
        self.browser.setFocus()
        found = None
        for mark in topic.marks:
            starting = (block for block in self._blocks(found) if block.text().lower().startswith(mark.lower()))
            found = next(starting, found)
        self._point_out(found)

    def _blocks(self, after: QTextBlock | None = None) -> Iterator[QTextBlock]:
        block = self.browser.document().begin() if after is None else after.next()
        while block.isValid():
            yield block
            block = block.next()

    def _point_out(self, block: QTextBlock | None) -> None:
        """Tints the paragraph and scrolls to it, or else goes to the top."""
        cursor = QTextCursor(block or self.browser.document().begin())
        self.browser.setTextCursor(cursor)
        cursor.movePosition(QTextCursor.MoveOperation.EndOfBlock, QTextCursor.MoveMode.KeepAnchor)
        tint: Any = QTextEdit.ExtraSelection()
        tint.cursor = cursor
        tint.format.setBackground(self.palette().highlight())
        tint.format.setProperty(QTextFormat.Property.FullWidthSelection, True)
        self.browser.setExtraSelections([tint] if block else [])
        # Once the page has been laid out at its real width.
        QTimer.singleShot(0, self, self._scroll_to_cursor)

    def _scroll_to_cursor(self) -> None:
        bar = self.browser.verticalScrollBar()
        bar.setValue(bar.value() + self.browser.cursorRect().top() - 3 * self.fontMetrics().height())

    def _follow(self, link: QUrl) -> None:
        page = PurePosixPath(link.path()).stem or self._page.key
        self.show_topic(Topic(page, (link.fragment().replace("-", " "),) if link.fragment() else ()))

    def _narrow(self, wanted: str) -> None:
        wanted = " ".join(wanted.casefold().split())
        counts = [" ".join(page.markdown.casefold().split()).count(wanted) if page else 0 for page in self._pages]
        for place, count in enumerate(counts):
            self.topics.setRowHidden(place, bool(wanted) and not count)
        if wanted and any(counts):
            self.topics.setCurrentRow(counts.index(max(counts)))
            self._point_out_search()

    def _point_out_search(self) -> None:
        wanted = self.search.text().strip().casefold()
        self._point_out(next((block for block in self._blocks() if wanted and wanted in block.text().casefold()), None))

    def _show_page(self, place: int) -> None:
        if (page := self._pages[place]) is None:
            return
        self._page = page
        self.browser.setMarkdown(page.markdown)
        # Qt sets Markdown solid, with headings tight against the text above.
        whole = QTextCursor(self.browser.document())
        whole.beginEditBlock()  # Or the page would be laid out again for each.
        for block in self._blocks():
            spacing = block.blockFormat()
            spacing.setTopMargin(18 if spacing.headingLevel() > 1 else 3)
            spacing.setBottomMargin(5)
            spacing.setLineHeight(2, QTextBlockFormat.LineHeightTypes.LineDistanceHeight.value)
            QTextCursor(block).setBlockFormat(spacing)
        for table in self.browser.document().rootFrame().childFrames():
            if isinstance(table, QTextTable):
                ruling = table.format()
                ruling.setBorderBrush(QColor(colours().border))
                ruling.setBorderStyle(QTextTableFormat.BorderStyle.BorderStyle_Solid)
                ruling.setBorderCollapse(True)
                ruling.setCellPadding(4)
                ruling.setWidth(QTextLength(QTextLength.Type.PercentageLength, 100))
                table.setFormat(ruling)
        whole.endEditBlock()
        self._point_out_search()
