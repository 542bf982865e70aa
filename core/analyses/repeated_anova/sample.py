"""Either layout, as one row for each subject and occasion."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np

from core import words
from core.analyses.repeated_anova.headings import factors_in, measure_in
from core.analyses.repeated_anova.options import RepeatedOptions
from core.arrays import Bools, Floats, Ints
from core.data.column import Column, Kind
from core.data.dataset import Dataset
from core.data.keys import groups_of
from core.data.kinds import converted
from core.data.study import Role, Study
from core.design.design import Design, refuse_constant, refuse_extreme
from core.design.groups import Groups
from core.design.rows import complete_rows, left_out
from core.design.variable import Variable
from core.errors import Incomplete, UserError
from core.options.terms import MOST_INTERACTING, Terms
from core.results.notice import Notice

MOST_OCCASIONS, _MOST_CELLS = 200, 20_000_000
_USE_MIXED = "use “Explain repeated or grouped measurements”"


@dataclass(frozen=True, eq=False)
class Long(Dataset):
    """Each row keeps the id and the name of the one that it is from."""

    source: Dataset = field(kw_only=True)
    source_rows: Ints = field(kw_only=True)
    # The columns that were stacked.
    stacked: Sequence[str] = ()

    def row_name(self, row: int) -> str:
        name = self.source.row_name(self.source_rows[row])
        return f"{name} of {self.stacked[row % len(self.stacked)]}" if self.stacked else name


def _subsets(names: Sequence[str]) -> Terms:
    return tuple(term for size in range(1, len(names) + 1) for term in combinations(names, size))


@dataclass(frozen=True, eq=False)
class Sample:
    data: Long
    outcome: str
    subject: str
    within: tuple[str, ...]
    between: tuple[str, ...]
    covariates: tuple[str, ...]
    # Subjects × occasions, with NaN for a gap.
    values: Floats
    # The two answers, if the outcome is 0 for the first and 1 for the second.
    answers: tuple[str, ...]
    notices: tuple[Notice, ...]

    @cached_property
    def complete(self) -> Bools:
        return ~np.isnan(self.values.sum(axis=1))

    @cached_property
    def counts(self) -> Floats:
        """How many each subject stands for."""
        own = self.data.frequencies
        return np.ones(len(self.values)) if own is None else own[:: self.values.shape[1]]

    @property
    def lost(self) -> int:
        return int(self.counts[~self.complete].sum())

    @property
    def between_terms(self) -> Terms:
        return (*_subsets(self.between), *((name,) for name in self.covariates))

    @property
    def amounts(self) -> tuple[str, ...]:
        """The covariates that are no categories."""
        return tuple(name for name in self.covariates if not self.data[name].levels)

    @property
    def has_one_factor(self) -> bool:
        return len(self.within) == 1 and not self.between_terms

    def design(self, complete: bool) -> Design:
        """Every term between subjects, crossed with every one within."""
        used = self.complete.repeat(self.values.shape[1]) if complete else ~np.isnan(self.values).ravel()
        terms = (one + other for other in ((), *_subsets(self.within)) for one in ((), *self.between_terms))
        design = Design(self.data, np.flatnonzero(used), tuple(filter(None, terms)))
        if not used.any():
            raise UserError(f"No subject was measured on every occasion. Leave out the rare ones, or {_USE_MIXED}.")
        design.check()
        return design


def sample_of(options: RepeatedOptions, data: Dataset) -> Sample:
    roles = (*options.occasions, options.outcome, options.subject, *options.within)
    roles = (*(options.occasions or roles), *options.between, *options.covariates)
    if twice := [name for name in dict.fromkeys(roles) if name and roles.count(name) > 1]:
        raise UserError(f"{words.quoted(twice[0])} is in two places. Take it out of one.")
    for name in (*options.within * (not options.occasions), *options.between):
        data = data.with_column(converted(data[name], Kind.CATEGORY))
    outcome, answers = _as_numbers([data[name] for name in options.occasions or [options.outcome or ""]])
    layout = _from_columns if options.occasions else _from_rows
    values, source, (measured, *within), notices = layout(options, data, outcome)
    if len(within) + len(options.between) > MOST_INTERACTING:
        raise UserError(f"At most {MOST_INTERACTING} factors can be crossed. Remove some.")
    own = [data[name].take(source) for name in (*options.between, *options.covariates)]
    subject = words.unused_name("subject", [*data.names, *(each.name for each in (measured, *within))])
    made = [measured.changed(values=values.ravel()), *within, *own]
    made.append(Column(subject, Kind.NUMBER, np.arange(len(values), dtype=float).repeat(values.shape[1])))
    # With a row for each occasion, a row that counts twice is still of one subject.
    weight = data.study.weight if options.occasions else None
    made += [data[weight.column].take(source)] if weight and weight.column not in options.covariates else []
    none, study = np.zeros(len(source), bool), Study(tuple(Role("order", each.name) for each in within), weight)
    stacked = _in_order(options.occasions)
    long = Long(
        tuple(made), data.row_ids[source], "", none, none, study=study, source=data, source_rows=source, stacked=stacked
    )
    seen = Variable.of(made[0], np.flatnonzero(~made[0].blank))
    refuse_constant(seen, "so there is nothing to compare. Choose another outcome")
    refuse_extreme(seen)
    if not (answers or seen.column.level_codes) and seen.is_binary and seen.extent == (0, 1):
        answers = ("0", "1")
    names = tuple(each.name for each in within)
    return Sample(long, measured.name, subject, names, options.between, options.covariates, values, answers, notices)


def _as_numbers(columns: Sequence[Column]) -> tuple[list[Column], tuple[str, ...]]:
    """An ordered scale gives its scores, and two answers give 0 and 1."""
    answers = tuple(
        dict.fromkeys(level for each in sorted(columns, key=lambda c: -len(c.levels)) for level in each.levels)
    )
    if len(answers) == 2 and all(each.levels for each in columns):
        codes = (np.array([*map(answers.index, each.levels), np.nan])[each.values] for each in columns)
        return [Column(each.name, Kind.NUMBER, own) for each, own in zip(columns, codes, strict=True)], answers
    if other := next((each for each in columns if each.scored.kind is not Kind.NUMBER), None):
        raise UserError(
            other.doubt.text
            if other.doubt
            else f"{words.quoted(other.name)} holds categories, and this takes numbers, an ordered scale or two "
            "answers. Choose another column, or change this one's kind from its heading in the table."
        )
    return [each.scored for each in columns], ()


def _in_order(names: Sequence[str]) -> list[str]:
    """With the first factor varying slowest."""
    places = [[list(dict.fromkeys(own)).index(level) for level in own] for own in factors_in(names)]
    return [names[place] for place in np.lexsort(places[::-1])]


def _crossed(factors: Sequence[Column], subjects: int) -> list[Column]:
    codes = np.indices([subjects, *(len(each.levels) for each in factors)], np.int32)[1:]
    return [each.changed(values=own.ravel()) for each, own in zip(factors, codes, strict=True)]


def _refuse_many(subjects: int, occasions: int) -> None:
    if occasions > MOST_OCCASIONS or subjects * occasions > _MOST_CELLS:
        raise UserError(
            f"There are {words.whole(subjects)} subjects and {words.whole(occasions)} occasions. The limit is "
            f"{MOST_OCCASIONS} occasions, and {words.whole(_MOST_CELLS)} for their product. Merge some, or "
            f"{_USE_MIXED}."
        )


_Layout = tuple[Floats, Ints, list[Column], tuple[Notice, ...]]


def _from_columns(options: RepeatedOptions, data: Dataset, columns: list[Column]) -> _Layout:
    if len(columns) < 2:
        raise Incomplete("Put at least two columns in “A column for each occasion”.")
    _refuse_many(len(data), len(columns))
    rows, by_name = complete_rows(data, [*options.between, *options.covariates]), {each.name: each for each in columns}
    if empty := next((each for each in columns if each.blank[rows.used].all()), None):
        raise UserError(f"{words.quoted(empty.name)} is blank in every row in use. Choose another column.")
    values = np.column_stack([by_name[name].values[rows.used] for name in _in_order(options.occasions)])
    seen, notices = ~np.isnan(values).all(axis=1), rows.notices
    if not seen.all():
        by_group = _by_group(data[options.between[0]], rows.used, ~seen) if options.between else ""
        notices = (*notices, left_out(data, rows.used[~seen], f"for having no measurement{by_group}"))
    levels = [tuple(dict.fromkeys(own)) for own in factors_in(options.occasions)]
    typed = [name for each in options.factors.split(",") if (name := each.strip())]
    if len(typed) > len(levels):
        raise UserError(
            f"“Call the occasions” has {words.count(len(typed), 'name')}, but the columns' names cross "
            f"{words.count(len(levels), 'factor')}. Name the columns like pre_left, pre_right, post_left and "
            "post_right."
        )
    usual = ["occasion", *["condition"] * (len(levels) - 1)]
    names = [*options.between, *options.covariates, *data.study.columns]
    for wanted in (
        options.measure.strip() or measure_in([each.noun for each in columns]) or "value",
        *typed,
        *usual[len(typed) :],
    ):
        names.append(words.unused_name(wanted, names))
    measure, *factors = names[-len(levels) - 1 :]
    traits = [{"unit": each.noun_and_unit[1], "clock": each.clock, "level_codes": each.level_codes} for each in columns]
    shared: Any = {key: own for key, own in traits[0].items() if all(each[key] == own for each in traits)}
    within = [Column(name, Kind.CATEGORY, rows.used[:0], own) for name, own in zip(factors, levels, strict=True)]
    made = [Column(measure, Kind.NUMBER, values[:0, 0], **shared), *_crossed(within, int(seen.sum()))]
    return values[seen], rows.used[seen].repeat(len(columns)), made, notices


def _by_group(group: Column, rows: Ints, lost: Bools) -> str:
    """A trial has to report its losses for each arm."""
    every, gone = np.bincount(group.values[rows]), np.bincount(group.values[rows], lost)
    told = [
        f"{words.whole(gone[code])} of {words.whole(every[code])} for {group.levels[code]}"
        for code in np.flatnonzero(every)
    ]
    return f": {words.listing(told)}"


def _from_rows(options: RepeatedOptions, data: Dataset, columns: list[Column]) -> _Layout:
    subject, outcome = options.subject or "", columns[0]
    rows = complete_rows(data, [outcome.name, subject, *options.within, *options.between, *options.covariates])
    used = rows.used
    subjects, firsts = groups_of([data[subject].take(used)], len(used))
    if len(firsts) == 1 and data.frequencies is None:
        raise UserError(
            f"{words.quoted(subject)} is the same in every row. Choose the column that tells subjects apart."
        )
    for name in (*options.between, *options.covariates):
        own = data[name].values[used]
        if len(changed := np.flatnonzero(own != own[firsts][subjects])):
            pair = used[[firsts[subjects[changed[0]]], changed[0]]]
            raise UserError(
                f"{words.quoted(name)} changes within one {words.quoted(subject)}, as in {data.name_rows(pair)}. If it "
                f"really does, move it to “Within subjects” or {_USE_MIXED}. If the subjects' labels start again in "
                "each group, give each subject a label of its own."
            )
    groups = [Groups.of([data[name]], used, MOST_OCCASIONS, f"Merge some, or {_USE_MIXED}.") for name in options.within]
    within = [
        data[name].changed(levels=own.labels, level_codes=()) for name, own in zip(options.within, groups, strict=True)
    ]
    shape = len(firsts), math.prod(len(each.levels) for each in within)
    _refuse_many(*shape)
    cells = np.ravel_multi_index([each.codes for each in groups], [len(each.levels) for each in within])
    places, weights = subjects * shape[1] + cells, None if data.frequencies is None else data.frequencies[used]
    counts = np.bincount(places, weights, math.prod(shape))
    if np.count_nonzero(counts) == len(firsts) and shape[1] > 1:
        raise UserError(
            f"No {words.quoted(subject)} has more than one {words.quoted_listing(options.within, 'or')}. If the rows "
            "are of different subjects, use “Compare the averages of several groups”."
        )
    totals = np.bincount(places, outcome.values[used] * (1 if weights is None else weights), len(counts))
    source = used[firsts].repeat(shape[1])
    source[places] = used
    notices = rows.notices
    if counts.max() > 1:
        text = f"A {subject} has up to {words.whole(counts.max())} rows for one occasion. Their average is used."
        notices = (*notices, Notice(code="averaged", level="note", title="Rows averaged", text=text))
    values = (totals / np.where(counts, counts, np.nan)).reshape(shape)
    return values, source, [outcome, *_crossed(within, len(firsts))], notices
