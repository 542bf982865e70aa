"""Starting from the question, and finding a command by name."""

from app.workspace import Workspace


class GuideCommands:
    def __init__(self, space: Workspace) -> None:
        self._space = space
