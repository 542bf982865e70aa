"""A sentence of a result, which explains its technical words on hover."""

from core.results.jargon import explained
from widgets.basics import Text, tooltip


class Sentence(Text):
    def __init__(self, text: str, role: str = "", scale: float = 1) -> None:
        super().__init__(text, role, scale, selectable=True)
        self.say(text)

    def say(self, text: str) -> None:
        self.setText(text)
        self.setToolTip(tooltip("\n\n".join(explained(text))))
