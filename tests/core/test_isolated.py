import os
import threading

import openpyxl
import pytest

from core import isolated
from core.data.readers import ReadChoices, read_file
from core.task import Cancelled, Task


@pytest.fixture
def book(tmp_path):
    book = openpyxl.Workbook()
    for row in [["a", "b"], [1, 2], [3, 4]]:
        book.active.append(row)
    book.save(tmp_path / "book.xlsx")
    return tmp_path / "book.xlsx"


@pytest.fixture
def children(monkeypatch):
    started, start = [], isolated._child
    monkeypatch.setattr(isolated, "_idle", {})
    monkeypatch.setattr(isolated, "_child", lambda name: started.append(start(name)) or started[-1])
    yield started
    for child in started:
        with child:
            child.kill()


def test_a_module_beside_the_data_is_not_run(book, children, monkeypatch):
    for name in ("pickle", "python_calamine", "core"):
        (book.parent / f"{name}.py").write_text("open('ran', 'w')")
    monkeypatch.chdir(book.parent)
    assert read_file(book, ReadChoices(), Task())["b"].values.tolist() == [2, 4]
    assert not (book.parent / "ran").exists()


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs a file that never answers")
def test_cancel_ends_a_child_that_is_stuck(tmp_path, children):
    os.mkfifo(tmp_path / "stuck.xlsx")
    task, threads = Task(), threading.active_count()
    (timer := threading.Timer(0.2, task.cancel)).start()
    with pytest.raises(Cancelled):
        list(isolated.isolated("sheets:rows_of", (tmp_path / "stuck.xlsx", None, False, 100, None), task))
    timer.join()
    assert children[0].poll() is not None and threading.active_count() == threads


def test_a_child_that_died_while_idle_is_replaced(book, children, monkeypatch):
    monkeypatch.setattr(isolated, "_QUICK_SECONDS", 100)
    read_file(book, ReadChoices(), Task())
    children[0].kill()
    children[0].wait()
    assert len(read_file(book, ReadChoices(), Task())) == 2
