"""Showing the code."""

from functools import partial

from PySide6.QtGui import QGuiApplication

from app.workspace import Workspace
from core.report.script import Language, script_text


class ScriptCommands:
    def __init__(self, space: Workspace) -> None:
        self._space, self._session, menus = space, space.session, space.menus
        menus.about_result += [
            menus.add(menus.analysis, text, copy, when=lambda: self._session.state.current_result)
            for text, copy in (
                ("Copy as R Code", partial(self.copy, "r")),
                ("Copy as Python Code", partial(self.copy, "python")),
            )
        ]

    def copy(self, language: Language) -> None:
        def copy(text: str) -> None:
            QGuiApplication.clipboard().setText(text)
            self._space.say("Code copied.")

        if (entry := self._session.entry) and self._space.is_free:
            write = partial(script_text, entry, self._session.data, language)
            self._space.run_chore("Writing the code…", lambda _: write(), copy, "The code was not copied.")
