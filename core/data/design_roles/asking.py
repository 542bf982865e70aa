"""A role in plain words."""

import numpy as np

from core import words
from core.data.column import Column, Kind
from core.data.dataset import Dataset
from core.data.design_roles import sharing_code
from core.data.design_roles.sample import ROWS_SAMPLED, Cells
from core.data.headings import says_run, subject_noun
from core.data.keys import unordered_groups
from core.data.study import Role

_MOST_CODES = 30


def group_sizes(data: Dataset, name: str) -> np.ndarray:
    """Among the rows in use. It takes a pass over the column."""
    column = data[name]
    sizes = np.bincount(unordered_groups([column], len(column))[0][data.in_use & ~column.blank])
    return sizes[sizes > 0]


def question_about(role: Role, data: Dataset) -> str:
    name, of = words.quoted(role.column), words.quoted(role.of or "")
    if (
        role.role == "unit"
        and says_run(data[role.column]) in ("run", "replicate")
        and not subject_noun(data[role.column])
    ):
        return f"Does {name} mark independent repeats of the experiment?"
    if role.role == "unit":
        sizes = group_sizes(data, role.column)
        each = f"{words.whole(sizes[0])} " if len(sizes) and sizes.min() == sizes.max() > 1 else ""
        one = subject_noun(data[role.column]) or "person, place or thing"
        return f"Are the {each}rows with the same {name} from one {one}?"
    if role.role == "order" and not role.column:
        return "Do the rows follow each other in time?"
    if role.role == "blank_code":
        where = words.listing([words.quoted(each.column) for each in sharing_code(data, role)], most=3)
        code = words.quoted(role.event) if role.event else "the most extreme number"
        return f"Does {code} in {where if role.event else name} stand for a blank?"
    event = f", with {words.quoted(role.event)} for the event" if role.event else ""
    return {
        "order": f"Does {name} put the rows{f' of each {of}' * bool(role.of)} in order of time?",
        "status": f"Does {name} say whether {of} ended in an event or was cut short{event}?",
        "trials": f"Does {of} count how many out of {name}?",
        "failures": f"Do {of} and {name} count those with and without the outcome?",
        "exposure": f"Is {name} the time or size over which {of} was counted?",
        "matched_set": f"Is each {name} a case, marked in {of}, with its matched controls?",
        "weight": f"Does each row stand for as many cases as {name} says?",
        "codes": f"Are the numbers in {name} codes for groups?",
    }[role.role]


def looks_like_codes(column: Column) -> bool:
    """Whole numbers from 0 or 1 with no gaps, each used again and again."""
    if column.kind is not Kind.NUMBER or column.origin or column.clock or column.noun_and_unit[1]:
        return False
    cells = Cells(column, np.arange(0, len(column), 1 + len(column) // ROWS_SAMPLED))
    if not (3 <= cells.count <= _MOST_CODES and cells.is_numbering and cells.filled >= 3 * cells.count):
        return False
    if cells.hints & {"group", "identifier", "subject"}:
        return True
    # Counts start at zero, and codes seldom do.
    return (
        cells.distinct[0] == 1 and cells.distinct[-1] == cells.count and not cells.hints & {"time", "count", "amount"}
    )
