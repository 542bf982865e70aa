"""The tables, laid out as journals print them."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from core import words
from core.analyses.ratios.blocks import Block, Found
from core.analyses.ratios.counts import Counts
from core.analyses.ratios.study import Study
from core.arrays import Bools, Floats
from core.inference.regression.tables import Columns
from core.results.table import INDENT, Heading, Style, Table

_REFERENCE = "Reference"
_SHORT = {"Odds ratio": "OR", "Hazard ratio": "HR", "Risk ratio": "RR", "Rate ratio": "IRR"}


def _lines(blocks: Sequence[Block]) -> list[tuple[int, int | None]]:
    """The place of each line's block, and of its level there. A title has none; a step is one line."""
    return [
        (place, level)
        for place, block in enumerate(blocks)
        for level in ([1] if block.is_straight else [None, *range(len(block.values))])
    ]


def _names(blocks: Sequence[Block]) -> list[tuple[str, str]]:
    return [
        (block.key(level), block.title if level is None or block.is_straight else INDENT + block.levels[level])
        for block, level in ((blocks[place], level) for place, level in _lines(blocks))
    ]


def _style(ends: Floats, are_ratios: bool) -> Style:
    """Two decimals, unless they would hide a ratio or the width of its interval."""
    if not are_ratios:
        return "estimate"
    least = np.fmin.reduce(np.append(ends[:, 1] * 10, ends[:, 2] - ends[:, 1]), initial=1)
    return "statistic" if least >= 0.02 else "ratio" if least >= 0.002 else "loose"


def _estimates(
    key: str, label: str, about: str, cells: Sequence[Sequence[Any]], confidence: float, style: Style
) -> Columns:
    low, high = Heading.of_interval(f"{key}_ci", "{} CI", confidence, "The range that the data support.", style)
    return list(zip((Heading(key, label, about, style), low, high), zip(*cells, strict=True), strict=True))


def _spread(blocks: Sequence[Block], ends: Sequence[Floats]) -> list[Sequence[Any]]:
    return [
        ends[place][level - 1].tolist() if level else [None if level is None else _REFERENCE, None, None]
        for place, level in _lines(blocks)
    ]


def _allowing(study: Study) -> str:
    """What every model here has besides its terms."""
    design, effects = study.fit.design, study.fit.random_effects
    strata = [design.data[name].noun for name in getattr(study.model.options, "strata", ())]
    groups = [design.data[name].noun for each in (effects.random if effects else ()) for name in each.term.group]
    repeats = groups or design.clusters or getattr(study.model.options, "start", None)
    return (
        f" All estimates compare rows within the same {words.listing(strata)}." * bool(strata)
        + f" All models have random effects of {words.listing([*dict.fromkeys(groups)])}." * bool(groups)
        + study.fit.equations[0].errors_note
        + " N counts rows, not people or groups." * bool(repeats)
        + " Counts are unweighted." * (design.data.sampling_weights is not None)
    )


def _abbreviations(study: Study) -> str:
    short = _SHORT.get(study.measure)
    return f"{short} = {study.measure.lower()}; " * bool(short) + "CI = confidence interval."


def _empty(ends: Floats) -> str:
    return " An empty estimate is one that the data cannot give, as when a group has no events." * bool(
        np.isnan(ends).any()
    )


def ratio_table(study: Study) -> Table:
    blocks, scale, lines, counts = study.blocks, study.scale, _lines(study.blocks), Counts.of(study.fit)
    short = _SHORT.get(study.measure, study.measure.lower())
    kinds = {"adjusted": (_SHORT.get(study.measure, study.measure), study.adjusted)}
    if study.crude:
        kinds = {"crude": (f"Crude {short}", study.crude), "adjusted": (f"Adjusted {short}", study.adjusted)}
    ends = {key: [scale.ratios(each.ends(study.confidence)) for each in found] for key, (_, found) in kinds.items()}
    every = np.vstack([each for own in ends.values() for each in own])

    def members(block: Block, level: int | None) -> Bools | None:
        return block.members(None) if block.is_straight else None if level is None else block.members(level)

    def p(found: Found, level: int | None) -> float | None:
        if level is None:
            return found.p if len(found.each.value) > 1 else None
        return float(found.each.p[level - 1]) if level else None

    columns = counts.columns([members(blocks[place], level) for place, level in lines])
    for key, (label, found) in kinds.items():
        about = f"With {'no other column' if key == 'crude' else 'the other columns'} allowed for."
        cells = _spread(blocks, ends[key])
        columns += _estimates(key, label, about, cells, study.confidence, _style(every, bool(scale.ratio)))
        about = "How surprising an estimate this far from no effect would be by chance alone."
        columns.append((Heading(f"{key}_p", "p", about, "p"), [p(found[place], level) for place, level in lines]))
    events = "" if counts.events is None else f", with {words.count(counts.events.sum(), 'event')}"
    note = f"{_abbreviations(study)} N = {words.whole(counts.cases.sum())}{events}."
    if study.crude:
        note += (
            " Crude estimates are from a model of each characteristic alone, and adjusted ones from one model of all "
            "those shown, fitted to the same rows."
        )
    if any(len(block.values) > 2 for block in blocks):
        note += " The p beside a characteristic's name is from a Wald test of all its lines."
    what = f"{study.measure.lower()}s {'for' if scale.ratio else 'in'} {outcome_words(study)}"
    title = words.capitalised(f"crude and adjusted {what}" if study.crude else what)
    note += " The model is fitted without its split of follow-up, so each ratio is an average over it." * study.is_split
    note += _allowing(study) + _empty(every)
    return Table.of("ratios", title, "Characteristic", _names(blocks), columns, note=note, unfolded=True)


def outcome_words(study: Study) -> str:
    return study.fit.event_name or study.scale.subject


def subgroup_table(study: Study) -> Table:
    (place, line), counts, block = study.lead, Counts.of(study.fit), study.blocks[study.lead[0]]
    names, tests = [("all", "Overall")], [np.nan]
    members: list[Bools | None] = [np.ones(len(counts.cases), bool)]
    ends = [study.adjusted[place].ends(study.confidence)[line]]
    for each in study.subgroups:
        name = each.column.name
        names += [(name, each.column.title), *((f"{name}[{level}]", INDENT + level) for level in each.levels)]
        members += [None, *each.members]
        ends += [np.full(3, np.nan), *each.found.ends(study.confidence)]
        tests += [each.found.p, *[np.nan] * len(each.levels)]
    columns = counts.columns(members)
    if block.has_levels:
        columns = []
        for key, level in (("compared", line + 1), ("reference", 0)):
            arm = block.variable.values == block.values[level]
            totals = [cells for _, cells in counts.columns([None if own is None else own & arm for own in members])]
            shown = totals[1::-1] if study.fit.outcome_kind != "count" else totals[:1]
            cells = [None if own[0] is None else "/".join(map(words.whole, own)) for own in zip(*shown, strict=True)]
            name = f"{block.variable.column.noun} " * (not block.levels[level][:1].isalpha()) + block.levels[level]
            label = f"{name}, {'events/N' if len(shown) > 1 else 'N'}"
            columns.append((Heading(key, label, "Those of the subgroup who have this value.", "count"), cells))
    shown_ends = study.scale.ratios(np.array(ends))
    style, label = _style(shown_ends, bool(study.scale.ratio)), _SHORT.get(study.measure, study.measure)
    columns += _estimates("within", label, "The effect in this subgroup.", shown_ends.tolist(), study.confidence, style)
    about = "How surprising such a difference between the subgroups would be, were the effect the same in all."
    columns.append((Heading("interaction_p", "p for interaction", about, "p"), tests))
    if block.at:  # The model itself says that there is no overall effect.
        names, columns = names[1:], [(heading, cells[1:]) for heading, cells in columns]
    others = [each.column.noun for each in study.fit.predictors if each.name != block.variable.name]
    note = (
        f"{_abbreviations(study)} Each characteristic was added to the model in turn, with its interaction"
        f"{f'. Estimates are adjusted for {words.long_listing(others)}' * bool(others)}. The p are from Wald tests, "
        f"not adjusted for their number.{_allowing(study)}"
        + _empty(np.concatenate([each.found.each.value for each in study.subgroups]))
    )
    title = f"{study.measure}s by subgroup ({effect_label(study)})"
    return Table.of("subgroups", title, "Subgroup", names, columns, note=note, unfolded=True)


def effect_label(study: Study) -> str:
    block = study.blocks[study.lead[0]]
    return Block(block.fit, block.variable, {}).label(study.lead[1])


def risk_table(study: Study) -> Table:
    blocks, confidence = [each.block for each in study.risks], study.confidence
    about = "The average chance if all had this value, and kept their other columns."
    risks = [
        None if level is None or blocks[place].is_straight else 100 * study.risks[place].risks[level]
        for place, level in _lines(blocks)
    ]
    columns: Columns = [(Heading("risk", "Risk", about, "percent"), risks)]
    points = _spread(blocks, [100 * Found(each.differences).ends(confidence) for each in study.risks])
    columns += _estimates(
        "risk_difference", "Risk difference", "In percentage points.", points, confidence, "statistic"
    )
    ends = [np.exp(Found(each.log_ratios).ends(confidence)) for each in study.risks]
    about, style = "One risk over the other.", _style(np.vstack(ends), True)
    columns += _estimates("risk_ratio", "Risk ratio", about, _spread(blocks, ends), confidence, style)
    note = (
        "CI = confidence interval. Risks are the model's chances, averaged over the rows used with each given that "
        "value in turn (marginal standardisation). Differences are in percentage points. Intervals are by the delta "
        "method."
    )
    title = f"Risk differences and ratios for {outcome_words(study)}"
    return Table.of("risks", title, "Characteristic", _names(blocks), columns, note=note, unfolded=True)
