"""The methods: where the data came from, what was done to it, and how it was analysed."""

from collections.abc import Iterator, Mapping
from pathlib import PureWindowsPath
from typing import Any

import msgspec
import numpy as np

from core import VERSION, words
from core.data.dataset import Dataset
from core.design.terms import term_label
from core.options.analyses_field import ModelsField
from core.options.base import Option
from core.options.fields import ChoiceField, FlagField, NumberField, Slot
from core.options.grouping_fields import GroupingsField, RandomTerm
from core.options.model_fields import SmallerModelField, TermsField
from core.options.varying_number import VaryingNumberField
from core.project.project import Entry, Project
from core.report.document import Paragraph, Span
from core.report.style import Style
from core.results.result import Findings

_MOST_LISTED = 30


def file_name(path: str) -> str:
    """Whichever system the project was made on."""
    return PureWindowsPath(path).name


def about_data(project: Project, data: Dataset, style: Style) -> Iterator[Paragraph]:
    plan, source = project.report, project.source
    if not source.data.columns and not data.columns:
        return
    size = style.text(f"{words.count(len(source.data), 'row')} and {words.count(len(source.data.columns), 'column')}")
    name = words.quoted(source.path if plan.paths else file_name(source.path))
    origin = f"The data were read from {name}, which has {size}." if source.path else f"The data began with {size}."
    prepared = "They were prepared in these steps:" if project.steps else ""
    yield _led("Data.", origin, plan.source.strip(), prepared)
    for step in project.steps:
        said = [style.text(note.text) for note in data.notes if note.step_id == step.id]
        yield Paragraph.of("bullet", " ".join([f"{step.describe()}.", *said]))
    yield _led("Rows.", style.text(_rows_left_out(data)))


def _rows_left_out(data: Dataset) -> str:
    excluded, filtered = np.flatnonzero(data.excluded & ~data.filtered_out), int(np.count_nonzero(data.filtered_out))
    if not len(excluded) and not filtered:
        return f"None of the {words.count(len(data), 'row')} was excluded or filtered out."
    ways = [f"{words.count(filtered, 'row')} by the filter"] * bool(filtered)
    ways += [f"{words.count(len(excluded), 'row')} by hand ({data.name_rows(excluded)})"] if len(excluded) else []
    kept = np.count_nonzero(data.in_use)
    return f"Of {words.count(len(data), 'row')}, {kept:,} were kept. Left out: {words.listing(ways)}."


def about_analysis(project: Project, entry: Entry, findings: Findings, style: Style) -> Paragraph:
    said: dict[str, list[str]] = {"slots": [], "chosen": [], "defaults": []}
    for option in entry.options.form():
        value = getattr(entry.options, option.attribute)
        if option.field.applies(entry.options) and (text := _setting(project, entry, option, value)):
            kind = "slots" if isinstance(option.field, Slot) else "defaults" if value == option.default else "chosen"
            said[kind].append(text)
    groups = entry.scope.for_each
    sentences = [
        f"The method was {entry.analysis.method}" + (f" ({'; '.join(said['slots'])})." if said["slots"] else "."),
        f"It was repeated for each {words.listing(groups)}." if groups else "",
        f"Settings chosen: {'; '.join(said['chosen'])}." if said["chosen"] else "",
        f"Defaults used: {'; '.join(said['defaults'])}." if said["defaults"] else "",
        *(notice.text for notice in findings.notices if notice.code == "rows_dropped"),
    ]
    return _led(f"{entry.title}.", *map(style.text, sentences))


def about_program(project: Project) -> Paragraph:
    return _led("Software.", f"The analyses were run in Plainfit {VERSION}, with {project.seed} as the random seed.")


def _led(lead: str, *sentences: str) -> Paragraph:
    return Paragraph("body", (Span(lead, bold=True), Span(" " + " ".join(filter(None, sentences)))))


def _setting(project: Project, entry: Entry, option: Option, value: Any) -> str:
    field = option.field
    label = field.caption(entry.options) if isinstance(field, VaryingNumberField) else field.label
    label = label if label[1:2].isupper() else label[:1].lower() + label[1:]
    if isinstance(field, FlagField):
        return label if value else f"without {words.quoted(label)}" if option.default else ""
    if isinstance(field, ChoiceField):
        text = "" if value == option.default and value in (None, "none", "no") else field.choices.get(value, "")
    elif isinstance(field, TermsField | SmallerModelField):
        text = _listed([term_label(term) for term in value or ()])
    elif isinstance(field, GroupingsField):
        text = _listed([_random_term(term) for term in value])
    elif isinstance(field, ModelsField):
        text = _listed([words.quoted(model.title) for model in map(project.entry, value) if model])
    elif isinstance(field, NumberField) and field.percentage and isinstance(value, float):
        text = words.percent(value, 6)
    else:
        text = _in_words(value)
    return f"{label}: {text}" if text else ""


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
