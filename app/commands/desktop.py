"""What each system's desktop expects of a program."""

from app.workspace import Workspace


class DesktopCommands:
    def __init__(self, space: Workspace) -> None:
        self._space = space
