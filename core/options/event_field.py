"""The field that says which value of a column is the event."""

from dataclasses import dataclass

from core.options.level_fields import LevelField


@dataclass(frozen=True, eq=False)
class SecondLevelField(LevelField):
    unset: str = "Choose one"

    def unset_text(self, levels: tuple[str, ...]) -> str:
        return f"{levels[1]} (the second level)" if len(levels) == 2 else self.unset
