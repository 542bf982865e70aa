"""The methods: where the data came from, what was done to it, and how it was analysed."""

import re
from collections.abc import Iterator, Mapping
from pathlib import PureWindowsPath
from typing import Any

import msgspec
import numpy as np

from core import VERSION, words
from core.data.conditions import in_words
from core.data.dataset import Dataset
from core.design.terms import term_label
from core.options.analyses_field import ModelsField
from core.options.base import Option
from core.options.fields import ChoiceField, FlagField, NumberField, Slot
from core.options.grouping_fields import GroupingsField, RandomTerm
from core.options.model_fields import SmallerModelField, TermsField
from core.options.varying_number import VaryingNumberField
from core.project.project import Entry, Project
from core.project.reasons import rows_by_reason
from core.project.tried import disclosure
from core.report.document import Paragraph, Span
from core.report.style import Style
from core.results.result import Result

_MOST_LISTED = 30
_OWN_ROWS = "Rows that an analysis could not use are given with it below."
# The labels of options that change a plot and no number.
_ONLY_SHOWN = re.compile(r"^(Draw|Mark|Colour by|Component (across|up))\b|to (plot|show)$")
# Other choices may start with someone's name.
_COMMON_WORD = re.compile(r"^(After|Against|All|An?|As|By|Each|Either|Every|In|No|None|One|Rows|The|Two|With)\b")


def file_name(path: str) -> str:
    """Whichever system the project was made on."""
    return PureWindowsPath(path).name


def about_data(project: Project, data: Dataset, style: Style, blanks: bool) -> Iterator[Paragraph]:
    """`blanks` says whether any analysis left out rows of its own."""
    plan, source = project.report, project.source
    if not source.data.columns and not data.columns:
        return
    size = style.text(f"{words.count(len(source.data), 'row')} and {words.count(len(source.data.columns), 'column')}")
    name = words.quoted(source.path if plan.paths else file_name(source.path))
    origin = f"Plainfit read the data from {name}, which has {size}." if source.path else f"The data began with {size}."
    prepared = "The steps of preparation were:" if project.steps else ""
    yield _led("Data.", plan.source.strip(), origin, prepared)
    for step in project.steps:
        # A step's remarks may quote cells.
        said = [style.text(note.text) for note in data.notes if note.step_id == step.id and plan.rows]
        yield Paragraph.of("bullet", " ".join([f"{step.describe()}.", *said]))
    yield _led("Rows left out.", *_rows_left_out(project, data, style), _OWN_ROWS * blanks)


def _rows_left_out(project: Project, data: Dataset, style: Style) -> Iterator[str]:
    rows, kept = words.count(len(data), "row"), int(np.count_nonzero(data.in_use))
    if len(data) != len(project.source.data):
        yield style.text(f"After preparation there were {rows}.")
    if kept == len(data):
        yield "No row was excluded by hand or by a filter."
        return
    yield style.text(f"Of {rows}, {kept:,} {_was(kept)} kept.")
    if filtered := int(np.count_nonzero(data.filtered_out)):
        yield style.text(f"Filtering left out {filtered:,}.")
    for reason, excluded in rows_by_reason(project, data).items():
        named = style.text(words.capitalised(data.name_rows(excluded)))
        yield f"{named} {_was(len(excluded))} excluded ({reason or 'no reason given'})."


def _was(count: int) -> str:
    return "was" if count == 1 else "were"


def about_analysis(project: Project, entry: Entry, result: Result, style: Style) -> Paragraph:
    options, slots, chosen, defaults = entry.options, list[str](), list[str](), list[str]()
    for option in options.form():
        value, field = getattr(options, option.attribute), option.field
        shows_only = _ONLY_SHOWN.search(field.label)
        if shows_only or not field.applies(options) or not (text := _setting(project, option, value)):
            continue
        label = field.caption(options) if isinstance(field, VaryingNumberField) else field.label
        label = label.removesuffix(" (optional)")
        if isinstance(field, Slot):
            slots.append(f"{'Terms' if isinstance(field, TermsField) else label}: {text}.")
            continue
        label = label if label[1:2].isupper() or "'s" in label else label[:1].lower() + label[1:]
        (defaults if value == option.default else chosen).append(f"{label} ({text})")
    # A plot has settings for every kind of plot that it is not.
    defaults *= not any(offer.large for offer in result.plots)
    groups, scope = entry.scope.for_each, entry.scope
    sentences = [
        f"Method: {_method(entry)}.",
        *slots,
        f"Only rows where {in_words(scope.filter, scope.filter_match)}." if scope.filter else "",
        f"Repeated for each {words.listing(groups)}." if groups else "",
        f"Settings chosen: {', '.join(chosen)}." if chosen else "",
        f"Defaults used: {', '.join(defaults)}." if defaults else "",
        *rows_dropped(result),
    ]
    return _led(f"{entry.title}.", *map(style.text, sentences))


def rows_dropped(result: Result) -> list[str]:
    return [notice.text for notice in result.findings.notices if notice.code == "rows_dropped"]


def _method(entry: Entry) -> str:
    """An analysis is named for its usual family, or for several methods, of which one is in use."""
    for option in entry.options.form():
        value = getattr(entry.options, option.attribute)
        if option.attribute == "family" and value != option.default:
            return "generalized linear model"
        if option.attribute == "method" and isinstance(option.field, ChoiceField) and "," in entry.analysis.method:
            return option.field.choices[value]
    return entry.analysis.method


def about_models_tried(project: Project, data: Dataset, style: Style) -> Iterator[Paragraph]:
    for outcome, models in disclosure(project, data).items() if project.report.models_tried else ():
        yield _led("Models tried.", f"{len(models)} models of {words.quoted(outcome)} were fitted in all:")
        yield from (Paragraph.of("bullet", style.text(model)) for model in models)


def about_program(project: Project) -> Paragraph:
    return _led("Software.", f"The analyses were run in Plainfit {VERSION}, with {project.seed} as the random seed.")


def _led(lead: str, *sentences: str) -> Paragraph:
    return Paragraph("body", (Span(lead, bold=True), Span(" " + " ".join(filter(None, sentences)))))


def _setting(project: Project, option: Option, value: Any) -> str:
    """Empty for one that is off and always was."""
    field = option.field
    if isinstance(field, FlagField):
        return "yes" if value else "no" if option.default else ""
    if isinstance(field, ChoiceField):
        text = "" if value == option.default and value in (None, "none", "no") else field.choices.get(value, "")
        return _COMMON_WORD.sub(lambda word: word[0].lower(), text)
    if isinstance(field, TermsField | SmallerModelField):
        return _listed([term_label(term) for term in value or ()])
    if isinstance(field, GroupingsField):
        return _listed([_random_term(term) for term in value])
    if isinstance(field, ModelsField):
        return _listed([words.quoted(model.title) for model in map(project.entry, field.ids(value)) if model])
    if isinstance(field, NumberField) and field.percentage and isinstance(value, float):
        return words.percent(value, 6)
    return _in_words(value)


def _random_term(term: RandomTerm) -> str:
    slopes = f" and {'' if term.correlated else 'uncorrelated '}slope of {_listed(term.slopes)}" if term.slopes else ""
    return f"a random intercept{slopes} for each {term.label}"


def _listed(texts: list[str] | tuple[str, ...]) -> str:
    return words.listing([text for text in texts if text], most=_MOST_LISTED)


def _in_words(value: Any) -> str:
    if isinstance(value, msgspec.Struct):
        value = msgspec.structs.asdict(value)
    if isinstance(value, Mapping):
        return ", ".join(f"{key} = {text}" for key, each in value.items() if (text := _in_words(each)))
    if isinstance(value, tuple):
        return _listed([_in_words(each) for each in value])
    return "" if value is None else words.number(value, 6) if isinstance(value, float) else str(value)
