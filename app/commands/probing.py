"""Questions about the model in view: what if, and would the conclusion change."""

from app.workspace import Workspace


class ProbingCommands:
    def __init__(self, space: Workspace) -> None:
        self._space = space
