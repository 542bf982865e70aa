"""The guide, the check for missed groupings and the builder read a heading alike."""

import numpy as np
import pytest

from core.data.groupings import could_group_rows
from core.data.row_names import is_identifier
from core.guide.profiles import Survey, Use
from core.task import Task
from tests.support import table


@pytest.mark.parametrize(
    ("heading", "groups", "identifies"),
    [
        ("id", True, True),
        ("PatientID", True, True),
        ("PatientNo", True, True),
        ("Case no.", True, True),
        ("zip code", True, True),
        ("subject", True, True),
        ("student", True, False),
        ("cage", True, False),
        ("patient_age", False, False),
        ("patients", False, False),
        ("plot area (m2)", False, False),
        ("phone hours", False, False),
        ("price index", False, False),
        ("rater2", False, False),
        ("acid", False, False),
    ],
)
def test_whole_numbers_that_repeat_are_told_apart_by_their_heading(heading, groups, identifies):
    data = table({heading: np.tile(np.arange(101, 121), 3)})
    assert bool(could_group_rows(data)) is groups
    assert (Survey(data, Task())[heading].use is Use.SUBJECT) is groups
    assert is_identifier(data[heading]) is identifies
