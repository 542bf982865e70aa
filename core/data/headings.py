"""What a column's heading hints at. These are the only word lists about columns, and the cells count for more."""

import re
from functools import lru_cache
from itertools import pairwise

from core.data.column import Column

# Fewer subjects or groups than this are not a sample of them.
FEWEST_GROUPS = 5

NEGATIONS = ("not", "non", "un", "in", "dis")
SEXES = {"sex", "gender", "female", "male"}
# The textbooks' symbol for whether a time ended in the event.
DELTA = ("delta", "δ")

_IDS = {"id", "identifier", "index", "rowname", "name", "uuid", "key", "serial", "zip", "postcode", "phone"}
_SUBJECTS = {
    *("subject", "subj", "participant", "patient", "person", "respondent", "individual", "child", "pupil", "student"),
    *("worker", "technician", "rater", "judge"),
    *("animal", "mouse", "rat", "chick", "dog", "cow", "tree", "plant", "sample", "herd"),
    *("household", "family", "litter", "team", "school", "classroom", "clinic", "hospital", "lab", "store", "centre"),
    *("center", "site", "farm", "field", "plot", "block", "batch", "plate", "cage", "tank", "stratum", "cluster"),
}
_RUNS = {
    *("run", "experiment", "exp", "expt", "assay", "plate", "batch", "curve", "prep", "preparation", "biorep", "donor"),
    *("subject", "subj", "participant", "patient", "person", "individual", "volunteer", "child", "animal", "mouse"),
    *("rat", "rabbit", "chick", "dog", "cow", "tree", "plant"),
}
_ROWS = {"row", "case", "obs", "record", "subject", "patient", "participant"}
_ROW_MARKS = _ROWS | {"#", "no", "nr"}
_NUMBERINGS = {"no", "nr", "num", "number", "code"}
# The heading that pandas gives its index.
_UNNAMED = "unnamed", "0"
_WORD, _HUMP = re.compile(r"[^\W\d_]+|\d+"), re.compile("(?<=[a-z])(?=[A-Z])")
_HINTS = {
    hint: frozenset(listed.split())
    for hint, listed in {
        "group": "group grp treatment trt arm condition sex gender type class category code district region variety "
        "method race ethnicity species brand diet status",
        "arm": "arm treatment trt tx therapy intervention drug",
        "time": "time date year yr month week wk day weekday visit session wave period occasion quarter phase "
        "timepoint",
        "count": "count freq frequency n number num claim event case death accident visit admission",
        "amount": "dose age score rating hour level conc concentration size",
        "tally": "count freq frequency n",
        "trials": "total trial exposed tested prepared treated people n size attempt sown",
        "successes": "case success successe yes dead died killed positive",
        "failures": "control failure no alive survived negative",
        "exposure": "exposure holder population pop personyear risk",
        "outcome": "y t outcome response target result score yield sale price salary survived passed died dead killed "
        "churn churned defaulted readmitted purchased",
        "duration": "time day week month year survival duration followup futime stime stop",
        "ending": "status event dead death died censored censor cens relapse failed fustat",
        "censoring": "censored censor",
        "set": "stratum set pair match matched",
        "before": "before pre pretest baseline start initial",
        "after": "after post posttest followup follow end final",
    }.items()
}

# These keep their meaning after an n, as in "ndead" and "ntotal".
_COUNTED = {word for hint in ("trials", "successes", "failures") for word in _HINTS[hint] if len(word) > 3}


@lru_cache(maxsize=16)
def words_in(name: str) -> tuple[str, ...]:
    """`patientID`, `patient_id` and `Patient ID` all give "patient" and "id"."""
    return tuple(_WORD.findall(_HUMP.sub(" ", name).casefold()))


def hints_of(column: Column) -> frozenset[str]:
    """Of "identifier", "subject", "occasion", and the keys of `_HINTS`."""
    said = words_in(column.noun)
    # One letter means something only as the whole name.
    known = {form for word in said if len(word) > 1 or len(said) == 1 for form in (word, word.removesuffix("s"))}
    known |= {word[1:] for word in known if word.startswith("n") and word[1:] in _COUNTED}
    known |= {"followup"} if ("follow", "up") in pairwise(said) else set()
    found = {hint: bool(known & listed) for hint, listed in _HINTS.items()}
    found |= {"identifier": says_id(column), "subject": _is_about(column, _SUBJECTS)}
    if column.says_count:
        found |= {"count": True, "trials": found["trials"] and len(said) == 1}
    # "BP week 4" is measured at a time, and is not one.
    if any(word in _HINTS["time"] and following.isdigit() for word, following in pairwise(said)):
        found |= {"time": False, "count": False, "duration": False, "occasion": True}
    return frozenset(hint for hint, suggested in found.items() if suggested)


def subject_noun(column: Column) -> str:
    """ "patient" for `PatientID`. Empty if the heading names nothing that we know to have rows."""
    return next((word for word in words_in(column.noun) if word in _SUBJECTS - {"subj"}), "")


def says_id(column: Column) -> bool:
    """Such as "id", "PatientID", "Case no." or "zip code"."""
    said = words_in(column.noun)
    if "id" in said or said == _UNNAMED:
        return True
    if column.is_measured and "index" in said[1:]:
        return False
    numbers_them = bool(said) and said[-1] in _NUMBERINGS and _is_about(column, _SUBJECTS | _ROWS)
    return numbers_them or _is_about(column, _IDS)


def says_numbering(column: Column) -> bool:
    """Such as "Applicant no.", whatever it is that is numbered."""
    return len(said := words_in(column.noun)) > 1 and said[-1] in _NUMBERINGS


def says_run(column: Column) -> str:
    """
    "run" for one of an experiment's independent repeats, "replicate" for what may be that or a technical one, "day"
    for what may be that or a treatment, "technical", or nothing.
    """
    said = [word for word in words_in(column.noun) if word not in (*_NUMBERINGS, "id", "name")] or [""]
    if {"technical", "tech", "techrep", "well"} & set(said):
        return "technical"
    if said[-1] in ("replicate", "rep", "repeat", "repetition", "trial"):
        return "run" if {"biological", "bio", "independent", *_RUNS} & set(said) else "replicate"
    if said[-1] in ("day", "date"):
        return "run" if {"run", "experiment", "assay"} & set(said) else "day"
    return "run" if said[-1] in _RUNS else ""


def says_row(column: Column) -> bool:
    """Such as "#" or "obs", which may number the rows, or may be a count or a code."""
    return column.name.casefold().removesuffix(".") in _ROW_MARKS


def _is_about(column: Column, nouns: set[str]) -> bool:
    said = words_in(column.noun)
    # "rater2" is what the second rater said.
    if not column.is_measured and not (said and said[-1].isdigit()):
        return any(word in nouns or word.removesuffix("s") in nouns for word in said)
    # "plot" and "plot no." name a plot, but "plot area" measures one, and "plots" counts them.
    last = next((word for word in reversed(said) if word not in _NUMBERINGS), "")
    return last in nouns
