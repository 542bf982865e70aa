"""Saves that really fail: killed, out of room, or refused by the system."""

import os
import random
import signal
import sys
import tempfile
import time
from itertools import cycle
from pathlib import Path

import numpy as np
import pytest

from core import files
from core.errors import UserError
from core.files import abandon_drafts, replacing, stamp_of
from core.project import file
from core.project.file import SavedProject, load_project, save_project
from core.project.saving import save_guarded
from core.project.spare import Spare
from core.results.look import PlotLook, Remark
from core.task import Cancelled, Task
from tests.support import project_of, table

resource = pytest.importorskip("resource", reason="forks, and limits on a process")
pytestmark = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
NOBODY = 65534


def version(number):
    """Its data and its recipe both say which it is."""
    return SavedProject(project_of(table({"y": np.random.default_rng(number).random(5000)}), exclude=[number]))


VERSIONS = {number: version(number) for number in (1, 2)}


def whole_version(saved):
    (number,) = saved.project.first.excluded
    assert np.array_equal(
        saved.project.first.source.data["y"].values, VERSIONS[number].project.first.source.data["y"].values
    )
    return number


def forked(work):
    """The child's id, and a pipe of what it says."""
    heard, said = os.pipe()
    if not (child := os.fork()):
        try:
            work(lambda text: os.write(said, text.encode()))
        finally:
            os._exit(0)
    os.close(said)
    return child, os.fdopen(heard, "rb", buffering=0)


def outcome_in_child(hinder, path):
    def work(say):
        hinder()
        try:
            save_project(VERSIONS[2], path, Task())
            say("saved")
        except UserError as error:
            say(str(error))

    child, pipe = forked(work)
    with pipe:
        said = pipe.read().decode()
    os.waitpid(child, 0)
    return said


@pytest.fixture
def path(tmp_path):
    save_project(VERSIONS[1], tmp_path / "work.plainfit", Task())
    return tmp_path / "work.plainfit"


def survivors_of_kills(kills, write, read, folder):
    def save_for_ever(say):
        for turn, number in enumerate(cycle((1, 2, 2))):
            if turn == 1:
                say("!")
            write(VERSIONS[number])

    started = time.monotonic()
    write(VERSIONS[1])
    one_save, chance, found, cut_short = time.monotonic() - started, random.Random(13), set(), 0
    for _ in range(kills):
        child, pipe = forked(save_for_ever)
        with pipe:
            assert pipe.read(1)
        time.sleep(chance.uniform(0, 4 * min(one_save, 0.02)))
        os.kill(child, signal.SIGKILL)
        assert os.WTERMSIG(os.waitpid(child, 0)[1]) == signal.SIGKILL
        found.add(whole_version(read()))
        drafts = len(list(folder.glob("*.tmp")))
        assert drafts <= 1
        cut_short += drafts
    assert cut_short > kills / 10
    write(VERSIONS[1])
    return found


def test_200_kills_during_a_save_each_leave_a_whole_project(path):
    write, read = lambda saved: save_project(saved, path, Task()), lambda: load_project(path, Task())
    assert survivors_of_kills(200, write, read, path.parent) == {1, 2}
    assert list(path.parent.iterdir()) == [path]


def test_kills_during_autosave_each_leave_a_whole_copy(tmp_path):
    spare = Spare(tmp_path)
    write, read = lambda saved: spare.write(saved, "work", None, Task()), lambda: Spare(tmp_path).read(Task())[0]
    assert survivors_of_kills(60, write, read, tmp_path) == {1, 2}
    assert sorted(each.suffix for each in tmp_path.iterdir()) == [".parquet", ".zip"]


@pytest.mark.parametrize("share", [0, 0.001, 0.02, 0.5, 0.98, 0.999])
def test_running_out_of_room_at_any_point_leaves_the_earlier_file(path, share):
    room = int(share * path.stat().st_size)
    said = outcome_in_child(lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)), path)
    assert "“work.plainfit” could not be saved" in said and "unchanged" in said
    assert whole_version(load_project(path, Task())) == 1
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize(
    ("folder_mode", "file_mode", "expected", "left"),
    [(0o555, 0o666, "read-only", 1), (0o777, 0o444, "read-only", 1), (0o777, 0o666, "saved", 2)],
)
def test_what_is_read_only_is_left_alone(folder_mode, file_mode, expected, left):
    # Not under tmp_path, which no other user may enter.
    with tempfile.TemporaryDirectory() as name:
        path = Path(name) / "work.plainfit"
        save_project(VERSIONS[1], path, Task())
        path.chmod(file_mode)
        path.parent.chmod(folder_mode)
        assert expected in outcome_in_child(lambda: os.getuid() or os.setuid(NOBODY), path)
        assert whole_version(load_project(path, Task())) == left
        assert list(path.parent.iterdir()) == [path]


def test_another_files_draft_is_removed_only_once_it_is_old(path):
    with replacing(path.with_name("other.csv")) as live:
        old = path.with_name(".plainfit-0123.tmp")
        old.touch()
        os.utime(old, (0, 0))
        save_project(VERSIONS[2], path, Task())
        assert live.exists() and not old.exists()


def test_quitting_during_a_write_leaves_no_draft(path):
    with pytest.raises(UserError), replacing(path):
        abandon_drafts()
        assert list(path.parent.iterdir()) == [path]
    assert whole_version(load_project(path, Task())) == 1


def during_the_writing(monkeypatch, happen):
    write = file.write_table
    monkeypatch.setattr(file, "write_table", lambda *arguments: (write(*arguments), happen()))


def test_a_change_made_during_the_save_is_not_overwritten(path, monkeypatch):
    mine = SavedProject(VERSIONS[2].project, stamp=stamp_of(path))
    during_the_writing(monkeypatch, lambda: path.write_bytes(b"theirs"))
    assert "has changed" in save_guarded(mine, path, False, Task()).heading
    assert path.read_bytes() == b"theirs"


def test_a_save_cancelled_at_its_very_end_replaces_nothing(path, monkeypatch):
    task = Task()
    during_the_writing(monkeypatch, task.cancel)
    with pytest.raises(Cancelled):
        save_guarded(VERSIONS[2], path, True, task)
    assert whole_version(load_project(path, Task())) == 1


@pytest.mark.skipif(sys.platform != "linux" or os.getuid() != 0, reason="gives a file to another group")
def test_a_save_keeps_the_group_and_the_attributes(tmp_path):
    (path := tmp_path / "shared.txt").write_text("old")
    os.chown(path, 1234, 4321)
    os.setxattr(path, "user.tag", b"thesis")
    with files.replacing(path) as draft:
        draft.write_text("new")
    assert (path.stat().st_uid, path.stat().st_gid, os.getxattr(path, "user.tag")) == (1234, 4321, b"thesis")


def test_a_rename_that_is_blocked_for_a_moment_is_tried_again(tmp_path, monkeypatch):
    rename, refusals = Path.replace, [PermissionError(13, "held")] * 2

    def scanned(draft, target):
        if refusals:
            raise refusals.pop()
        return rename(draft, target)

    monkeypatch.setattr(files, "PAUSES", (0, 0))
    monkeypatch.setattr(Path, "replace", scanned)
    with files.replacing(tmp_path / "out.txt") as draft:
        draft.write_text("new")
    assert (tmp_path / "out.txt").read_text() == "new"


def test_a_look_with_numpy_numbers_can_be_saved():
    look = PlotLook(remarks=(Remark(at=(np.float64(1.5), np.int64(2))),))
    assert PlotLook.from_recipe(look.to_recipe()).remarks[0].at == (1.5, 2)
