"""Times the real window: from an action to its painted result, and the longest stall of the event loop meanwhile."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

from PySide6.QtCore import QEventLoop, QSettings, Qt, QTimer
from PySide6.QtWidgets import QApplication

from app.settings import Settings
from app.start import prepare_application, warm_up
from app.window import MainWindow

FRAMES = 40


@dataclass(frozen=True)
class Scene:
    """A module in this folder lists some as `SCENES`."""

    key: str
    # Given a Stage and a scratch folder.
    play: Callable


class Stage:
    def __init__(self, folder):
        settings = Settings(QSettings(str(folder / "settings.ini"), QSettings.Format.IniFormat))
        if QApplication.instance() is None:
            prepare_application(QApplication([]), settings)
        self.window = MainWindow(settings)
        self.window.resize(1366, 768)
        self.window.show()
        self.space, self.session = self.window.space, self.window.space.session
        self.lines = []
        self.do(lambda: warm_up(self.window))
        self.do(*[lambda: None] * 500)  # The half second that a person takes, at the least, to choose a file.

    def do(self, *actions):
        """One action for each turn of the event loop. Returns the seconds until all is painted, and the longest gap."""
        loop, waiting, ticks, calm = QEventLoop(), list(actions), [time.perf_counter()], 0

        def tick():
            nonlocal calm
            ticks.append(time.perf_counter())
            calm = 0 if waiting or not self.space.at_rest else calm + 1
            if waiting:
                waiting.pop(0)()
            if calm == 3:
                loop.quit()

        timer = QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer)
        timer.timeout.connect(tick)
        timer.start()
        loop.exec()
        timer.stop()
        return ticks[-1] - ticks[0], max(later - earlier for earlier, later in pairwise(ticks))

    def time(self, title, action):
        self.record(title, *self.do(action))

    def record(self, title, taken, stall):
        self.lines.append((title, f"{taken * 1000:,.0f} ms", f"{stall * 1000:.0f} ms"))

    def time_worst(self, title, actions):
        """One line for many actions, each given with its name."""
        times = [(name, self.do(action)) for name, action in actions]
        worst = (max(times, key=lambda each: each[1][i]) for i in (0, 1))
        figures = (f"{own[i] * 1000:,.0f} ms ({name})" for i, (name, own) in enumerate(worst))
        self.lines.append((f"{title}: the worst of {len(times)}", *figures))

    def animate(self, title, frame):
        """`frame(i)` makes the change for one frame, which is then painted."""

        def painted(i):
            frame(i)
            QApplication.sendPostedEvents()

        taken, stall = self.do(*(lambda i=i: painted(i) for i in range(FRAMES)))
        self.lines.append((title, f"{FRAMES / taken:.0f} frames a second", f"{stall * 1000:.0f} ms"))

    def close(self):
        self.session.open(None, None)
        self.window.close()
        self.window.deleteLater()
