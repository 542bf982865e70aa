import random
from dataclasses import replace

from core.project.file import load_project, save_project
from core.task import Task
from tests.core.test_damaged_projects import with_spoilt_value


def test_a_project_whose_view_is_spoilt_still_opens_whole(modelled, tmp_path):
    modelled.session.path = path = tmp_path / "work.plainfit"
    modelled.space.plots.bring_up("qq")
    modelled.menu("file", "Save")
    saved, chance = load_project(path, Task()), random.Random(5)
    for _ in range(25):
        view = {key: with_spoilt_value(value, chance) for key, value in saved.view.items()}
        save_project(replace(saved, view=view), path, Task())
        modelled.open(path)
        assert modelled.dialog is None and "about 121" in modelled.results_text
