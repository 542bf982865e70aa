"""What is remembered between runs."""

from pathlib import Path

from platformdirs import user_state_path
from PySide6.QtCore import QSettings, QTimer

_MOST_RECENT = 8
_WRITE_AFTER_MS = 700


class Settings:
    def __init__(self, store: QSettings | None = None) -> None:
        self._store = store or QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "Plainfit", "Plainfit")
        # Settings that are kept apart, as a test's are, keep their unsaved work apart too.
        own = Path(store.fileName()).parent if store else user_state_path("Plainfit", appauthor=False)
        self.recovery_folder = own / "recovery"
        # Writing waits for the disk, so it is kept apart from the busy moment that changed a setting.
        self._unwritten: dict[str, str] = {}
        self._soon = QTimer(singleShot=True, interval=_WRITE_AFTER_MS)
        self._soon.timeout.connect(self.write)

    def text(self, key: str, default: str = "") -> str:
        return self._unwritten.get(key, str(self._store.value(key, default)))

    def set_text(self, key: str, text: str) -> None:
        self._unwritten[key] = text
        self._soon.start()

    def write(self) -> None:
        while self._unwritten:
            self._store.setValue(*self._unwritten.popitem())
        self._store.sync()

    def recent_files(self) -> list[Path]:
        return [Path(line) for line in self.text("recent").split("\n") if line]

    def set_recent_files(self, paths: list[Path]) -> None:
        self.set_text("recent", "\n".join(list(dict.fromkeys(map(str, paths)))[:_MOST_RECENT]))
