"""Reports, and copying results."""

from app.workspace import Workspace
from core.report.html import findings_html
from core.report.text import findings_text
from widgets.results.table_view import copy_to_clipboard


class ReportCommands:
    def __init__(self, space: Workspace) -> None:
        self._space, session, menus = space, space.session, space.menus
        copy = menus.add(
            menus.analysis, "&Copy the Results", self.copy, "Ctrl+Shift+C", "copy", lambda: session.state.current_result
        )
        menus.about_result.append(copy)

    def copy(self) -> None:
        if findings := self._space.session.state.findings:
            copy_to_clipboard(findings_text(findings), findings_html(findings))
            self._space.say("Results copied.")
