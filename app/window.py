"""The main window: the workspace, its commands, and what the system asks of a window."""

from pathlib import Path

from PySide6.QtCore import QByteArray, QMimeData, QSize, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow

from app.commands.analyses import AnalysisCommands
from app.commands.columns import ColumnCommands
from app.commands.desktop import DesktopCommands
from app.commands.figures import FigureCommands
from app.commands.files import FileCommands
from app.commands.guide import GuideCommands
from app.commands.help import HelpCommands
from app.commands.history import HistoryCommands
from app.commands.moving import MovingCommands
from app.commands.outline import OutlineCommands
from app.commands.plots import PlotCommands
from app.commands.predicting import PredictionCommands
from app.commands.preparation import PreparationCommands
from app.commands.probing import ProbingCommands
from app.commands.remedies import RemedyCommands
from app.commands.reports import ReportCommands
from app.commands.rows import RowCommands
from app.commands.scripts import ScriptCommands
from app.commands.study import StudyCommands
from app.commands.table import TableCommands
from app.commands.tables import TablesCommands
from app.commands.tried import TriedCommands
from app.commands.variables import VariablesCommands
from app.commands.view import ViewCommands
from app.commands.writing_up import WritingCommands
from app.settings import Settings
from app.workspace import Workspace
from widgets.dialogs.messages import ask_which

_FIRST_SIZE = QSize(1500, 920)


class MainWindow(QMainWindow):
    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self.setAcceptDrops(True)
        self.setContentsMargins(5, 0, 5, 0)
        self._may_close = False
        self.space = Workspace(self, settings)
        self.files = FileCommands(self.space)
        self.history = HistoryCommands(self.space)
        self.analyses = AnalysisCommands(self.space)
        self.remedies = RemedyCommands(self.space)
        self.probing = ProbingCommands(self.space)
        self.tried = TriedCommands(self.space)
        self.reports = ReportCommands(self.space)
        self.scripts = ScriptCommands(self.space)
        self.predicting = PredictionCommands(self.space)
        self.rows = RowCommands(self.space)
        column_menu = self.space.menus.data.addMenu("Current &Column")
        # First, so that it sees what was selected before the view of the table is cleared.
        self.tables = TablesCommands(self.space, self.files.importing)
        self.table = TableCommands(self.space, self.files, self.rows.actions)
        self.preparation = PreparationCommands(self.space, self.reports.toolbar_action)
        self.columns = ColumnCommands(self.space, column_menu, self.table.looking, self.preparation)
        self.variables = VariablesCommands(self.space, self.columns, [self.history.undo, self.history.redo])
        self.study = StudyCommands(self.space)
        self.plots = PlotCommands(self.space)
        self.figures = FigureCommands(self.space, self.plots)
        self.writing = WritingCommands(self.space)
        self.view = ViewCommands(self.space)
        self.outline = OutlineCommands(self.space, self.figures)
        self.moving = MovingCommands(self.space)
        self.help = HelpCommands(self.space)
        self.guide = GuideCommands(self.space, self.analyses, self.help)
        self.analyses.finish_menu()
        self.desktop = DesktopCommands(self.space, self.files)
        self.space.menus.refresh()
        if not self.restoreGeometry(QByteArray.fromBase64(settings.text("geometry").encode())):
            self.resize(_FIRST_SIZE.boundedTo(self.screen().availableSize() - QSize(8, 36)))

    def closeEvent(self, event: QCloseEvent) -> None:
        table = self.space.table
        self.writing.notes.finish()
        if table.is_behind and not self._may_close:
            event.ignore()
            if table.awaits(self._close_soon):
                text = "The table is still being worked out, and what you typed last has not reached it."
                ask_which(self, "Quit without your latest typing?", text, {"&Quit Anyway": self._give_up_typing})
            else:
                table.after_typing(self._close_soon)
            return
        if self.space.session.document.dirty and not self._may_close:
            event.ignore()
            self.files.once_safe(self._close_anyway)
            return
        self.space.runner.cancel()
        self.files.recovery.autosave.forget(quitting=True)
        self.view.remember_layout()
        self.space.settings.set_text("geometry", bytes(self.saveGeometry().toBase64().data()).decode())
        self.space.settings.write()

    def _close_anyway(self) -> None:
        self._may_close = True
        self._close_soon()

    def _give_up_typing(self) -> None:
        self.space.table.drop_typing()
        self._close_soon()

    def _close_soon(self) -> None:
        QTimer.singleShot(0, self, self.close)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if _dropped_file(event.mimeData()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        if path := _dropped_file(event.mimeData()):
            event.acceptProposedAction()
            self.files.open(path)


def _dropped_file(mime: QMimeData) -> Path | None:
    return next((Path(url.toLocalFile()) for url in mime.urls() if url.isLocalFile()), None)
