"""Repeated measures kept as one column for each occasion: offers the steps that stack them."""

from core import words
from core.analyses.mixed.options import MixedOptions
from core.analysis.result import Result
from core.data.dataset import Dataset
from core.errors import Incomplete
from core.options.grouping_fields import RandomTerm, in_recipe
from core.results.findings import Findings
from core.results.notice import ChangeOptions, Notice


def stacking_offer(options: MixedOptions, data: Dataset) -> Result:
    names = list(dict.fromkeys(options.occasions))
    if len(names) < 2:
        raise Incomplete("Put the other occasions in “Columns of repeated measures” too: it needs at least two.")
    occasion, value, subject = (words.unused_name(name, data.names) for name in ("occasion", "value", "subject"))
    steps = (
        {"step": "row_number", "name": subject},
        {"step": "to_long", "columns": names, "names_to": occasion, "values_to": value},
    )
    # A grouping that has one row for each group names the subjects already.
    named = any(len(term.group) == 1 and _identifies_rows(data, term.group[0]) for term in options.random)
    random = options.random if named else (*options.random, RandomTerm((subject,)))
    kept = [list(term) for term in options.terms if not set(term) & set(names)]
    changes = {"occasions": [], "outcome": value, "terms": [[occasion], *kept], "random": in_recipe(random)}
    text = (
        f"{words.quoted_listing(names)} will become one column, {words.quoted(value)}, with {words.quoted(occasion)} "
        "saying which is which. They go in a new table that follows this one, and no other analysis changes."
    )
    remedy = ChangeOptions("Stack them", changes, steps[named:])
    notice = Notice(code="wide", level="note", title="Stack the columns", text=text, remedies=(remedy,))
    return Result(Findings(sentences=("A mixed model needs one row for each measurement.",), notices=(notice,)))


def _identifies_rows(data: Dataset, name: str) -> bool:
    return not data[name].blank_count and len(data[name].to_arrow().unique()) == len(data)
