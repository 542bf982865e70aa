"""What the tables come to, for the effect in question."""

from dataclasses import replace

import numpy as np

from core import words
from core.analyses.ratios.blocks import Found
from core.analyses.ratios.study import Study
from core.analyses.ratios.tables import effect_label
from core.inference.effects.sentences import circumstance
from core.models.scale import chances
from core.results.findings import MOST_HEADLINE_WORDS


def _first_to_fit(*wordings: str) -> str:
    return words.capitalised(next((w for w in wordings if len(w.split()) <= MOST_HEADLINE_WORDS), wordings[-1]))


def _written(study: Study, found: Found, line: int) -> tuple[str, str]:
    value, low, high = study.scale.ratios(found.ends(study.confidence)[line]).tolist()
    written = words.ratio_with_interval if study.scale.ratio else words.estimate_with_interval
    return written(value, low, high, study.confidence)


def _where(study: Study, than: str, overall: bool = False) -> str:
    block = study.blocks[study.lead[0]]
    move = block.comparisons[study.lead[1]]
    return circumstance(study.fit.equations[0], block.variable, replace(move, at={}) if overall else move, than)


def of_effect(study: Study) -> list[str]:
    (place, line), scale = study.lead, study.scale
    block, found, measure = study.blocks[place], study.adjusted[place], study.measure.lower()
    value, low, high = found.ends(study.confidence)[line].tolist()
    if np.isnan(value + low):
        return [f"The data give no {measure} for {block.label(line)}. The table has those that they do give."]
    others = [each.column.noun for each in study.fit.predictors if each.name not in (block.variable.name, *block.at)]
    size, interval = _written(study, found, line)
    given = f"{'adjusted ' * bool(others)}{measure} {size}, {interval}"
    if others and np.isfinite(study.crude[place].each.value[line]):
        given += f"; crude {_written(study, study.crude[place], line)[0]}"
    subject = scale.times_subject or f"{scale.subject} is"
    direction = "not clearly different" if low <= 0 <= high else "higher" if value > 0 else "lower"
    direction += " on the model's scale" * bool(scale.turned_round(value))
    claim = f"{subject} {direction} {_where(study, 'from' if low <= 0 <= high else 'than')} ({given})."
    openings = [
        f"allowing for {each}, " * bool(others)
        for each in (words.named_or_counted(others, "other characteristics"), "the rest")
    ]
    said = _first_to_fit(*(opening + claim for opening in openings), f"{block.label(line)}: {given}.")
    partners = words.listing([study.fit.design.data[name].noun for name in block.at])
    return [said, *[f"The model lets this depend on {partners}, so the table has several settings."] * bool(partners)]


def of_subgroups(study: Study) -> list[str]:
    """A difference is called clear only if it stays so by Bonferroni's bound."""
    tested = sorted((each for each in study.subgroups if not np.isnan(each.found.p)), key=lambda each: each.found.p)
    what = f"the {study.measure.lower()} ({effect_label(study)})"
    if not tested:
        return [words.capitalised(f"{what} cannot be compared between these subgroups: too few have an estimate.")]
    first, alpha, nouns = tested[0], 1 - study.confidence, [each.column.noun for each in tested]
    test = f"interaction {words.p_statement(first.found.p)}"
    if first.found.p >= alpha:
        test = f"smallest {test}" if len(tested) > 1 else test
        return [
            _first_to_fit(
                f"{what} does not clearly differ by {words.listing(nouns, 'or', 4)} ({test}).",
                f"the effect does not clearly differ between the subgroups ({test}).",
            ),
            "Such tests can miss real differences, but are a safer guide than each subgroup's own interval.",
        ]
    is_clear, values = first.found.p * len(tested) < alpha, first.found.each.value
    ends = (int(np.nanargmin(values)), int(np.nanargmax(values)))
    sizes = " to ".join(f"{_written(study, first.found, end)[0]} for {first.levels[end]}" for end in ends)
    claim = f"{'differs' if is_clear else 'may differ'} by {nouns[0]} ({test})"
    more = [each.column.noun for each in tested[1:] if each.found.p < alpha]
    return [
        _first_to_fit(f"{what} {claim}, from {sizes}.", f"the effect {claim}."),
        *[f"With {len(tested)} characteristics tested, one p this small could be chance."] * (not is_clear),
        *[f"It may also differ by {words.listing(more)}."] * bool(more),
    ]


def of_risks(study: Study) -> list[str]:
    name, line = study.blocks[study.lead[0]].variable.name, study.lead[1]
    own = next(each for each in study.risks if each.block.variable.name == name)
    value, low, high = (100 * Found(own.differences).ends(study.confidence)[line]).tolist()
    if np.isnan(value):
        return []
    size, interval = words.estimate_with_interval(value, low, high, study.confidence)
    ratio, least, most = np.exp(Found(own.log_ratios).ends(study.confidence)[line]).tolist()
    times = "{} ({})".format(*words.ratio_with_interval(ratio, least, most, study.confidence))
    risks = " against ".join(chances(own.risks[line + 1], own.risks[0]))
    given = f"a risk difference of {size} percentage points ({interval})"
    opening = f"for {own.block.label(line)}, the standardised {study.scale.subject.removeprefix('the ')} is {risks}: "
    return [_first_to_fit(f"{opening}{given} and a risk ratio of {times}.", f"{opening}{given}.", f"there is {given}.")]
