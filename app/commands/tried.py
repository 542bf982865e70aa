"""The models tried for each outcome."""

from app.workspace import Workspace


class TriedCommands:
    def __init__(self, space: Workspace) -> None:
        self._space = space
