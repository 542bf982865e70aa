import time

from PySide6.QtCore import QTimer

from app.runner import Runner


def slow_steps(seen):
    for step in range(3):
        seen.append(step)
        time.sleep(0.01)
        yield


def test_an_answer_taken_in_steps_gives_the_window_turns_and_keeps_its_lane_busy(qtbot):
    runner, seen = Runner(), []

    def done(_):
        QTimer.singleShot(0, lambda: seen.append(runner.is_busy("lane")))
        yield from slow_steps(seen)

    runner.submit("lane", lambda _: None, done, seen.append)
    qtbot.waitUntil(lambda: not runner.is_busy())
    assert list(map(str, seen)) == ["0", "True", "1", "2"]


def test_a_newer_request_ends_the_older_ones_steps(qtbot):
    runner, seen = Runner(), []

    def done(_):
        QTimer.singleShot(0, lambda: runner.submit("lane", lambda _: "newer", seen.append, seen.append))
        yield from slow_steps(seen)

    runner.submit("lane", lambda _: None, done, seen.append)
    qtbot.waitUntil(lambda: not runner.is_busy())
    assert seen == [0, "newer"]
