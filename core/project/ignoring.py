"""An analysis that would ignore a role says so in place of its answer, and offers the one that honours it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import msgspec
import numpy as np

from core import words
from core.analysis import Context, analysis_named
from core.analysis.result import Result
from core.data.column import Kind
from core.data.dataset import Dataset
from core.data.design_roles import blank_codes, roles_of
from core.data.design_roles.asking import looks_like_codes, question_about
from core.data.keys import unordered_groups
from core.data.study import Role
from core.inference.curves.runs import holds_curves, likely_runs
from core.options.analyses_field import models_named
from core.options.models import fits_a_model
from core.options.tried_field import outcome_compared
from core.project.project import Entry
from core.results.findings import Findings, PlotOffer
from core.results.notice import AddAnalysis, ChangeOptions, Notice, Remedy, StateRole
from core.results.plot import PlotSpec
from core.task import Task

_EVIDENCE = "role"
_OF_MEANS = ("linear", "anova", "t_test", "one_way", "robust_regression")
_SHOWING_CELLS = ("plot", "frequencies", "blanks")
_TESTING = ("Explain", "Compare groups")
_MOST_ASKED, _MOST_TERMS_TRIED = 3, 50


@dataclass(frozen=True)
class _Ignored:
    role: Role
    title: str
    # Follows “this analysis”.
    fault: str
    remedies: list[Remedy]


@dataclass(frozen=True)
class _Asked:
    """What an analysis asks of which columns, as a model would put it."""

    entry: Entry
    data: Dataset

    def option(self, name: str) -> Any:
        options = self.entry.options
        return next(
            (getattr(options, o.attribute) for o in options.form() if o.attribute == name and o.field.applies(options)),
            None,
        )

    @property
    def outcome(self) -> str | None:
        return self.option("outcome") or (self.option("columns") if self.option("rows") else None)

    @property
    def terms(self) -> list[list[str]]:
        group = self.option("group") or self.option("rows")
        return [list(term) for term in self.option("terms") or ([(group,)] if group else [])]

    @property
    def tests(self) -> bool:
        """Whether it gives intervals and p-values that take the rows to be a sample."""
        return self.entry.analysis.family in _TESTING or self.entry.analysis.key == "correlation"

    @cached_property
    def runs(self) -> list[Role]:
        """Two or three runs are too few to be proposed as the table's unit, but a curve must not pool them."""
        is_pooled = self.entry.analysis.key == "curve" and not self.option("runs")
        name = is_pooled and likely_runs(self.data, self.outcome, self.option("x"), self.option("group"))
        return [Role("unit", name)] if name else []

    def uses(self, name: str | None) -> bool:
        weight = self.data.study.weight
        return name in self.entry.columns_used() or bool(weight and name in weight.columns)

    def model(self, label: str, key: str, role: Role, **options: Any) -> list[Remedy]:
        """The same question put to another analysis, if it can be."""
        terms = [term for term in self.terms if not set(term) & set(role.columns)]
        filled = {"outcome": self.outcome, "terms": terms, "bases": self.option("bases") or {}, **options}
        known = {option.recipe_name for option in analysis_named(key).options.form()}
        if not self.outcome or self.option("paired_with") or not options.keys() <= known:
            return []
        # A number that stood for groups must go on doing so.
        codes = [name for name in (self.option("group"), self.option("rows")) if name and self.data[name].is_measured]
        steps = tuple({"step": "set_column", "column": name, "kind": "category"} for name in codes)
        return [AddAnalysis(label, key, {name: filled[name] for name in filled.keys() & known}, steps, instead=True)]


def with_roles_heeded(result: Result, entry: Entry, context: Context) -> Result:
    """The context's data has the analysis's own steps and filter."""
    if models_named(entry.options) or outcome_compared(entry.options) or not entry.options.columns_used():
        return result
    data = context.data
    asked, findings = _Asked(entry, data), result.findings
    coded = blank_codes(data, entry.options.columns_used()) if entry.analysis.key not in _SHOWING_CELLS else []
    ignored = next((found for role in (*coded, *asked.runs, *roles_of(data)) if (found := _ignored(role, asked))), None)
    if ignored is None:
        questions = tuple(_about_codes(asked))
        return (
            replace(result, findings=msgspec.structs.replace(findings, notices=(*questions, *findings.notices)))
            if questions
            else result
        )
    role = ignored.role
    is_stated = role in data.study.roles
    denial = "It is a real value" if role.role == "blank_code" else "It does not apply"
    refusal = StateRole(denial, msgspec.structs.replace(role, applies=False))
    text = "You said so under About This Study." if is_stated else question_about(role, data)
    notice = Notice(
        code=f"ignores_{role.role}",
        level="warning",
        title=ignored.title,
        plot=_EVIDENCE,
        text=text,
        remedies=(*ignored.remedies, refusal),
    )
    headline = f"No answer yet: this analysis {ignored.fault}"
    evidence = PlotOffer(_EVIDENCE, ignored.title, partial(_evidence, role, asked, context))
    if is_stated:
        return Result(
            Findings(sentences=(headline,), notices=(notice,)), (evidence,), fit=result.fit, in_force=result.in_force
        )
    # The cells only suggest the role, so the numbers stay, one click down.
    withheld = Findings(
        sentences=(headline,),
        detail=("If that does not apply:", *findings.sentences, *findings.context, *findings.detail),
        # Whatever else the checks found may well be the code's doing.
        notices=(notice, *(each for each in findings.notices if each.is_raised and role.role != "blank_code")),
        tables=tuple(msgspec.structs.replace(table, unfolded=False) for table in findings.tables),
    )
    return replace(result, findings=withheld, plots=(evidence, *result.plots))


def _evidence(role: Role, asked: _Asked, context: Context, task: Task) -> PlotSpec:
    """The outcome against the column that has the role."""
    plot, shown = analysis_named("plot"), asked.outcome or asked.entry.options.columns_used()[0]
    axes = {"x": shown, "y": role.column} if role.role == "weight" else {"x": role.column, "y": shown}
    axes = {"x": role.column} if role.role == "blank_code" else axes
    result = plot.run(plot.options.from_recipe(axes), replace(context, task=task.part(0, 0.3)))
    return result.plots[0].build(task.part(0.3, 1))


def _ignored(role: Role, asked: _Asked) -> _Ignored | None:
    name, of = words.quoted(role.column), words.quoted(role.of or "")
    if role.role == "blank_code":
        return _code_as_value(role, asked.data)
    if role.role == "order" and role.of and asked.entry.analysis.key == "table_one":
        return _visits_as_subjects(role, asked)
    if role.role in ("order", "codes") or (role.role != "status" and asked.uses(role.column)):
        return None
    if role.role == "weight":
        fault = f"would count each row once, though {name} seems to say how many cases it stands for."
        weigh: list[Remedy] = [StateRole(f"Weight by {role.column}", role)] * (
            "frequency" in asked.entry.analysis.weights
        )
        return _Ignored(role, "The rows are tallies", fault, weigh)
    if not asked.tests:
        return None
    if role.role in ("unit", "matched_set"):
        return _shared_rows(role, asked)
    if asked.outcome != role.of:
        return None
    if role.role == "status":
        if asked.option("status") == role.column or _is_constant(asked.data, role.column):
            return None
        fault = f"would take every {of} as complete, though {name} shows that some were cut short before the event."
        timed = {"time": role.of, "status": role.column, "event": role.event}
        curves = asked.model("Draw survival curves", "kaplan_meier", role, **timed, group=asked.option("group"))
        cox = asked.model("Use Cox regression", "cox", role, **timed)
        return _Ignored(role, "Some times are censored", fault, curves * (not asked.option("terms")) + cox)
    if any(map(asked.option, ("trials", "failures", "exposure"))) or _is_constant(asked.data, role.column):
        return None
    fault = f"would compare bare counts of {of}, though they mean little without {name}."
    label, key = ("Model the rate", "count_regression") if role.role == "exposure" else ("Model the share", "logistic")
    return _Ignored(
        role, "The count is out of something", fault, asked.model(label, key, role, **{role.role: role.column})
    )


def _code_as_value(role: Role, data: Dataset) -> _Ignored | None:
    code = float(role.event or "")
    if not (count := data.cases_in(data.in_use & (data[role.column].values == code))):
        return None
    shown = words.exact(code)
    fault = (
        f"would take {shown} for a real value of {words.quoted(role.column)} in {words.count(count, 'row')}, though it "
        "lies far from the rest and is a usual code for a blank."
    )
    return _Ignored(role, "Likely code for a blank", fault, [StateRole(f"Treat {shown} as blank", role)])


def _visits_as_subjects(order: Role, asked: _Asked) -> _Ignored | None:
    """Pupils who share a school are still a row each, but a patient's visits are not so many patients."""
    data, unit = asked.data, order.of or ""
    if not order.column or asked.uses(order.column):
        return None
    used = data.in_use & ~data[unit].blank & ~data[order.column].blank
    units, times = unordered_groups([data[unit]], len(data))[0][used], data[order.column].values[used]
    if (count := len(np.unique(units))) == len(units):
        return None
    first = data[order.column].cell(int(np.flatnonzero(used)[times.argmin()]))
    conditions = [*msgspec.to_builtins(asked.entry.scope.filter), {"column": order.column, "values": [first]}]
    can_filter = asked.entry.scope.filter_match == "all" and np.count_nonzero(times == times.min()) > count / 2
    remedies: list[Remedy] = [ChangeOptions(f"Only where {order.column} is {first}", {"filter": conditions})]
    fault = (
        f"would count {words.whole(len(units))} rows as so many people or things, though they are repeated "
        f"measurements of {words.whole(count)} ({words.quoted(unit)})."
    )
    return _Ignored(order, "Each is counted several times", fault, remedies * bool(can_filter))


def _is_constant(data: Dataset, name: str) -> bool:
    values = data[name].values[data.in_use & ~data[name].blank]
    return not len(values) or values.min() == values.max()


def _shared_rows(role: Role, asked: _Asked) -> _Ignored | None:
    data, name = asked.data, words.quoted(role.column)
    units = (each.column for each in roles_of(data) if each.role in ("unit", "matched_set"))
    # Start and stop times put one person in several rows, and at risk in one at a time.
    if any(map(asked.option, ("random", "clusters", "start", "runs"))):
        return None
    if any(map(asked.uses, units)) and role not in asked.runs:
        return None
    used = data.in_use & ~np.any(
        [data[each].blank for each in (role.column, *asked.entry.options.columns_used()[:_MOST_TERMS_TRIED])], axis=0
    )
    keys = [data[each] for each in (role.column, *asked.entry.scope.for_each)]
    rows, count = data.cases_in(used), int(np.count_nonzero(np.bincount(unordered_groups(keys, len(data))[0][used])))
    if count in (rows, 1):
        return None
    if role.role == "matched_set" and asked.outcome == role.of:
        fault = f"would mix the sets of {name}, though each case should be compared with its own controls."
        return _Ignored(
            role,
            "The rows are matched",
            fault,
            asked.model("Compare within sets", "conditional_logistic", role, strata=[role.column]),
        )
    fault = (
        f"would take {words.whole(rows)} rows as unrelated, though they share {words.whole(count)} values of {name}. "
        "Its intervals and p-values could be far off."
    )
    return _Ignored(role, "Rows belong together", fault, _allowing_for(role, asked))


def _allowing_for(role: Role, asked: _Asked) -> list[Remedy]:
    label, options, key = f"Allow for {role.column}", asked.entry.options, asked.entry.analysis.key
    if asked.option("rows"):
        is_yes_no = len(asked.data[asked.option("columns")].levels) <= 2
        return asked.model(label, "logistic" if is_yes_no else "multinomial", role, clusters=role.column)
    if key == "kaplan_meier":
        timed = {name: options.to_recipe()[name] for name in ("time", "status", "event")}
        return asked.model(label, "cox", role, **timed, clusters=role.column)
    if key == "curve":
        return _for_curves(role, asked)
    if key == "correlation":
        return [ChangeOptions(label, {"within": role.column})]
    if other := asked.option("paired_with"):
        step = {"step": "aggregate", "by": [role.column], "columns": [asked.outcome, other]}
        means = options.to_recipe() | {"outcome": f"mean {asked.outcome}", "paired_with": f"mean {other}"}
        return [AddAnalysis(f"Average each {role.column}", key, means, (step,), instead=True)]
    found: list[Remedy] = []
    if key in _OF_MEANS and asked.outcome and asked.data[asked.outcome].scored.kind is Kind.NUMBER:
        groups = [name for name in [asked.option("group")] if name and len(asked.data[name].levels) > 2]
        found = asked.model(label, "mixed", role, random=[{"group": role.column}], means=groups)
    if key in ("logistic", "count_regression") and not asked.option("weights"):
        counted = {
            name: own for name in ("trials", "failures", "exposure", "event", "means") if (own := asked.option(name))
        }
        family = "binomial" if key == "logistic" else "negative_binomial"
        found = asked.model(label, "mixed", role, random=[{"group": role.column}], family=family, **counted)
    if hasattr(options, "clusters"):
        found.append(ChangeOptions("Only widen the intervals" if found else label, {"clusters": role.column}))
    return found


def _for_curves(role: Role, asked: _Asked) -> list[Remedy]:
    data, name, x, by = asked.data, role.column, asked.option("x"), [name for name in [asked.option("group")] if name]
    each = ChangeOptions(f"A curve for each {name}", {"group": name, "keep": by})
    if holds_curves(data[name], data[x], [data[group] for group in by], np.flatnonzero(data.in_use)):
        return [ChangeOptions(f"Repeated in {name}", {"runs": name}), *[each] * (not by)]
    if holds_curves(data[name], data[x], [], np.flatnonzero(data.in_use)) or asked.option("beside"):
        return [each]
    # One that had a single dose has no curve of its own.
    step = {"step": "aggregate", "by": [name, x, *by], "columns": [asked.outcome]}
    means = asked.entry.options.to_recipe() | {"outcome": f"mean {asked.outcome}", "keep": []}
    return [AddAnalysis(f"Average each {name}", "curve", means, (step,), instead=True)]


def _about_codes(asked: _Asked) -> Iterator[Notice]:
    data = asked.data
    settled = {role.column for role in data.study.roles if role.role == "codes" and not role.applies} | {
        role.column for role in roles_of(data) if role.role in ("order", "trials", "failures", "exposure")
    }
    stated = {role.column for role in data.study.having("codes")}
    names = dict.fromkeys(
        name for term in asked.terms[:_MOST_TERMS_TRIED] if fits_a_model(asked.entry.options) for name in term
    )
    if found := [
        name
        for name in names
        if name not in settled and ((name in stated and data[name].is_measured) or looks_like_codes(data[name]))
    ]:
        remedies: list[Remedy] = []
        for name in found[:_MOST_ASKED]:
            step = {"step": "set_column", "column": name, "kind": "category"}
            remedies += (
                ChangeOptions(f"{name} is groups", {}, (step,)),
                StateRole(f"{name} is an amount", Role("codes", name, applies=False)),
            )
        text = (
            f"Are the small whole numbers in {words.quoted_listing(found)} codes for groups? They are fitted as a "
            "slope, which supposes that each step up makes the same difference."
        )
        yield Notice(code="codes", level="borderline", title="Codes or amounts?", text=text, remedies=tuple(remedies))
