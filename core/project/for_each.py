"""Repeats any analysis for each group, and gathers what it finds into one result."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain

import msgspec
import numpy as np

from core import words
from core.analysis import Context
from core.analysis.result import Result
from core.arrays import Ints
from core.data.column import Column
from core.data.dataset import Dataset
from core.data.stacking import picked, stacked
from core.design.rows import left_out
from core.errors import Incomplete, UserError
from core.plots.bars import lying_bars
from core.results.findings import ColumnOffer, Findings, PlotOffer
from core.results.notice import ChangeOptions, Notice, Remedy, warning
from core.results.plot import Axis, Members, PlotSpec
from core.results.table import Table
from core.steps.conditions import Condition
from core.steps.scope import Scope
from core.task import Task

_MOST_SIDE_BY_SIDE, _SIZES = 4, "group_sizes"
# Nobody reads more than this, and laying it all out would hold up the window.
_MOST_IN_WORDS, _MOST_IN_A_NOTICE = 12, 4
_WORDS_OF_HEADLINES = 105


@dataclass(frozen=True, eq=False)
class GroupedResult(Result):
    # By the group's values joined with |: what was found in it, or why nothing was.
    groups: Mapping[str, Findings | str] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class _Group:
    code: int
    key: str
    # "F, 2024", and "sex F, year 2024".
    label: str
    title: str
    result: Result


def for_each_group(run: Callable[[Context], Result], scope: Scope, context: Context) -> GroupedResult:
    data = context.data
    codes, present = scope.groups(data)
    groups, failures, outcomes = [], [], dict[str, Findings | str]()
    for part, (code, values) in context.task.shares(present.items()):
        key = words.unused_name("|".join(values), outcomes)
        title = ", ".join(f"{name} = {value}" for name, value in zip(scope.for_each, values, strict=True))
        part.progress(0)
        try:
            result = run(replace(context, data=data.keeping(codes == code), task=part))
        except Incomplete:
            raise
        except UserError as error:
            failures.append((title, str(error)))
            outcomes[key] = str(error)
        else:
            groups.append(_Group(code, key, ", ".join(values), title, result))
            outcomes[key] = result.findings
    if not groups:
        raise UserError(f"No group could be analysed. {_for_groups(failures, most=1)}")
    notices, plots = _notices(groups), _plots(groups)
    if failures:
        analysed = {group.code for group in groups}
        failed = {code: values for code, values in present.items() if code not in analysed}
        remedies = _without_groups(scope, [*failed.values()])
        notices.insert(0, warning("group_failed", "Groups left out", _for_groups(failures), _SIZES, remedies))
        sizes = partial(_sizes_plot, data, codes, present, failed.keys())
        plots = (*plots, PlotOffer(_SIZES, "Rows in each group", sizes, panel=1))
    if len(homeless := np.flatnonzero((codes < 0) & data.in_use)):
        notices.append(left_out(data, homeless, f"for blanks in {words.listing(scope.for_each, 'or')}"))
    said = _headlines(groups)
    fitting = max(1, int(np.count_nonzero(np.cumsum([len(each.split()) for each in said]) <= _WORDS_OF_HEADLINES)))
    if fitting < len(said):
        more = f"{words.count(len(groups) - fitting, 'more group is', 'more groups are')} under More detail."
        said, fitting = (*said[:fitting], more, *said[fitting:]), fitting + 1
    findings = Findings(
        sentences=said[:fitting],
        context=("Each group is analysed by itself, which does not test whether the groups differ.",),
        detail=(*said[fitting:], *_detail(groups[:_MOST_IN_WORDS])),
        advice=groups[0].result.findings.advice,
        notices=tuple(notices),
        tables=_tables(groups, ", ".join(scope.for_each)),
    )
    return GroupedResult(findings, plots, _columns(groups, codes), groups=outcomes)


def _without_groups(scope: Scope, failed: Sequence[tuple[str, ...]]) -> tuple[Remedy, ...]:
    together = ChangeOptions("Analyse all groups as one", {"for_each": []})
    if len(scope.for_each) > 1 or (len(scope.filter) > 1 and scope.filter_match != "all"):
        return (together,)
    others = Condition(scope.for_each[0], "is_not", tuple(value for (value,) in failed))
    conditions = msgspec.to_builtins([*scope.filter, others])
    return ChangeOptions("Filter them out", {"filter": conditions, "filter_match": "all"}), together


def _sizes_plot(
    data: Dataset, codes: Ints, present: Mapping[int, tuple[str, ...]], failed: Collection[int], task: Task
) -> PlotSpec:
    rows = np.flatnonzero(data.in_use & (codes >= 0))
    places = np.searchsorted(list(present), codes[rows])
    names = tuple(", ".join(values) + " (left out)" * (code in failed) for code, values in present.items())
    sizes = np.bincount(places).astype(float)
    bars = lying_bars(sizes, members=Members(rows, places))
    axes = Axis("Rows"), Axis("", names, inverted=True)
    return PlotSpec(*axes, (bars,), data.row_ids, advice="Click a bar to select its rows.")


def _for_groups(texts: Sequence[tuple[str, str]], most: int = _MOST_IN_A_NOTICE) -> str:
    """From each group's title and text. Groups with the same text share a line."""
    titles = defaultdict(list)
    for title, text in texts:
        titles[text].append(title)
    lines = [f"For {words.listing(names)}: {text}" for text, names in titles.items()]
    rest = [name for names in list(titles.values())[most:] for name in names]
    return "\n".join(lines[:most] + [f"Also for {words.listing(rest, most=_MOST_IN_WORDS)}."] * bool(rest))


def _headlines(groups: Sequence[_Group]) -> tuple[str, ...]:
    said = [f"For {g.title}: {g.result.findings.headline}" for g in groups[:_MOST_IN_WORDS]]
    if rest := len(groups) - len(said):
        said.append(f"The tables and plots have {words.count(rest, 'more group')}. Filter to read about one of them.")
    return tuple(said)


def _detail(groups: Sequence[_Group]) -> tuple[str, ...]:
    findings = (group.result.findings for group in groups)
    each = [(*found.sentences[1:], *found.context, *found.detail) for found in findings]
    shared = [line for line in each[0] if all(line in lines for lines in each)]
    own = [" ".join(line for line in lines if line not in shared) for lines in each]
    return (*(f"For {g.title}: {text}" for g, text in zip(groups, own, strict=True) if text), *shared)


def _notices(groups: Sequence[_Group]) -> list[Notice]:
    """One for each finding, however many groups have it. A check has passed only if no group failed it."""
    alike: dict[tuple[str, str, str], list[tuple[_Group, Notice]]] = defaultdict(list)
    for group in groups:
        for notice in group.result.findings.notices:
            alike[notice.code, notice.level, notice.title].append((group, notice))
    raised = {code for code, level, _ in alike if level != "passed"}
    return [
        _merged(found)
        for (code, level, _), found in alike.items()
        if level != "passed" or (code not in raised and len(found) >= len(groups))
    ]


def _merged(found: Sequence[tuple[_Group, Notice]]) -> Notice:
    group, first = found[0]
    return msgspec.structs.replace(
        first,
        text=_for_groups([(each.title, notice.text) for each, notice in found if notice.text]),
        in_paper=first.in_paper and _for_groups([(each.title, notice.for_reader) for each, notice in found]),
        advice=first.advice
        if all(notice.advice == first.advice for _, notice in found)
        else _for_groups([(each.title, notice.advice) for each, notice in found if notice.advice]),
        packed_row_ids=b"".join(notice.packed_row_ids for _, notice in found),
        plot=first.plot and f"{group.key}|{first.plot}",
        remedies=_shared_remedies([notice for _, notice in found]),
    )


def _shared_remedies(notices: Sequence[Notice]) -> tuple[Remedy, ...]:
    return tuple(remedy for remedy in notices[0].remedies if all(remedy in notice.remedies for notice in notices))


def _tables(groups: Sequence[_Group], heading: str) -> tuple[Table, ...]:
    alike: dict[str, list[tuple[_Group, Table]]] = defaultdict(list)
    for group in groups:
        for table in group.result.findings.tables:
            alike[table.key].append((group, table))
    return tuple(_stacked_table(found, heading) for found in alike.values())


def _stacked_table(found: Sequence[tuple[_Group, Table]], heading: str) -> Table:
    first, tables = found[0][1], [table for _, table in found]
    # By label as well, since one key can mean different things in different groups.
    headings = {(each.key, each.label): each for table in tables for each in table.headings}
    blanks = [(None,) * len(table.row_keys) for table in tables]
    cells = [dict(zip([(h.key, h.label) for h in table.headings], table.columns, strict=True)) for table in tables]
    keys: list[str] = []
    for key, _ in headings:
        keys.append(words.unused_name(key, keys))
    notes = {table.note for table in tables}
    return msgspec.structs.replace(
        first,
        row_heading=" · ".join(filter(None, [heading, first.row_heading])),
        row_keys=tuple(f"{group.key}|{key}" for group, table in found for key in table.row_keys),
        row_labels=tuple(" · ".join(filter(None, [g.label, label])) for g, t in found for label in t.row_labels),
        headings=tuple(msgspec.structs.replace(h, key=key) for key, h in zip(keys, headings.values(), strict=True)),
        columns=tuple(
            tuple(cell for own, blank in zip(cells, blanks, strict=True) for cell in own.get(name, blank))
            for name in headings
        ),
        row_ids=tuple(each for table in tables for each in table.row_ids) if all(t.row_ids for t in tables) else (),
        note=first.note if len(notes) == 1 else _for_groups([(g.title, t.note) for g, t in found if t.note]),
        sideways=first.sideways and len(found) <= _MOST_SIDE_BY_SIDE,
    )


def _plots(groups: Sequence[_Group]) -> tuple[PlotOffer, ...]:
    """The panels start with the main plot of one group each."""
    by_rank = defaultdict(list)
    for place, group in enumerate(groups):
        for rank, offer in enumerate(sorted(group.result.plots, key=lambda offer: offer.panel)):
            key, title = f"{group.key}|{offer.key}", f"{group.label}: {offer.title}"
            by_rank[rank].append(replace(offer, key=key, title=title, panel=place))
    return tuple(chain.from_iterable(by_rank.values()))


def _columns(groups: Sequence[_Group], codes: Ints) -> tuple[ColumnOffer, ...]:
    alike: dict[str, list[tuple[int, ColumnOffer]]] = defaultdict(list)
    for group in groups:
        for offer in group.result.columns:
            alike[offer.key].append((group.code, offer))
    return tuple(replace(found[0][1], build=partial(_pieced, found, codes)) for found in alike.values())


def _pieced(offers: Sequence[tuple[int, ColumnOffer]], codes: Ints) -> Column:
    """Each row gets its value from its own group's result."""
    rows = [np.flatnonzero(codes == code) for code, _ in offers]
    pieces = stacked([offer.build().take(own) for own, (_, offer) in zip(rows, offers, strict=True)])
    places = np.full(len(codes), -1)
    places[np.concatenate(rows)] = np.arange(len(pieces))
    return picked(pieces, places)
