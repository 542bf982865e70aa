"""Whether a column's heading says that it tells people, places or rows apart, and measures nothing."""

import re
from functools import lru_cache

from core.data.column import Column

# Fewer subjects or groups than this are not a sample of them.
FEWEST_GROUPS = 5

_IDS = {"id", "identifier", "index", "rowname", "name", "uuid", "key", "serial", "zip", "postcode", "phone"}
_SUBJECTS = {
    *("subject", "subj", "participant", "patient", "person", "respondent", "individual", "child", "pupil", "student"),
    *("worker", "rater", "judge", "animal", "mouse", "rat", "chick", "dog", "cow", "tree", "sample"),
    *("household", "family", "litter", "team", "school", "classroom", "clinic", "hospital", "lab", "store", "centre"),
    *("center", "site", "farm", "field", "plot", "block", "batch", "plate", "cage", "tank", "stratum", "cluster"),
}
_ROWS = {"row", "case", "obs", "record", "subject", "patient", "participant"}
_GROUPS, _ROW_MARKS = _SUBJECTS | {"group", "class"}, _ROWS | {"#", "no", "nr"}
_NUMBERINGS = {"no", "nr", "num", "number", "code"}
# The heading that pandas gives its index.
_UNNAMED = "unnamed", "0"
_WORD, _HUMP = re.compile(r"[^\W\d_]+|\d+"), re.compile("(?<=[a-z])(?=[A-Z])")


@lru_cache(maxsize=16)
def words_in(name: str) -> tuple[str, ...]:
    """`patientID`, `patient_id` and `Patient ID` all give "patient" and "id"."""
    return tuple(_WORD.findall(_HUMP.sub(" ", name).casefold()))


def says_id(column: Column) -> bool:
    """Such as "id", "PatientID", "Case no." or "zip code"."""
    said = words_in(column.noun)
    if "id" in said or said == _UNNAMED:
        return True
    if column.is_measured and "index" in said[1:]:
        return False
    numbers_them = bool(said) and said[-1] in _NUMBERINGS and _is_about(column, _SUBJECTS | _ROWS)
    return numbers_them or _is_about(column, _IDS)


def says_subject(column: Column) -> bool:
    """Such as "patient" or "site": something that may have several rows."""
    return _is_about(column, _SUBJECTS)


def says_group(column: Column) -> bool:
    """Anything that rows may share, or be known by."""
    return says_id(column) or _is_about(column, _GROUPS)


def says_row(column: Column) -> bool:
    """Such as "#" or "obs", which may number the rows, or may be a count or a code."""
    return column.name.casefold().removesuffix(".") in _ROW_MARKS


def _is_about(column: Column, nouns: set[str]) -> bool:
    said = words_in(column.noun)
    if not column.is_measured:
        return any(word in nouns or word.removesuffix("s") in nouns for word in said)
    # "plot" and "plot no." name a plot, but "plot area" measures one, and "plots" counts them.
    last = next((word for word in reversed(said) if word not in _NUMBERINGS), "")
    return last in nouns
