"""How the groupings lie in the data: which can be fitted, which are nested, and which need a question answered."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from core import words
from core.design.design import Design
from core.errors import UserError
from core.inference.checks.evidence import groups_plot_key
from core.models.groupings import RandomFactor
from core.models.mixed import MOST_EFFECTS_A_GROUP
from core.options.grouping_fields import RandomTerm, RandomTerms, in_recipe, swapped
from core.results.notice import ChangeOptions, Notice, warning

_FEW_GROUPS = 5
_MOST_GROUPINGS = 20


def evidence(term: RandomTerm) -> str:
    return groups_plot_key(term.group[-1])


def changing(label: str, terms: RandomTerms, old: RandomTerm, new: RandomTerm | None) -> ChangeOptions:
    # Slopes may have been left out of the fit.
    asked = old if old in terms else next(term for term in terms if term.group == old.group)
    left = swapped(terms, asked, new)
    return ChangeOptions(label, {"random": in_recipe(left), "independent": not left})


def removing(terms: RandomTerms, term: RandomTerm) -> ChangeOptions:
    return changing(f"Remove {term.label}", terms, term, None)


def dropping_slope(terms: RandomTerms, term: RandomTerm, name: str) -> ChangeOptions:
    slopes = tuple(slope for slope in term.slopes if slope != name)
    return changing(f"One slope for {name}", terms, term, term.changed(slopes=slopes))


def usable(terms: RandomTerms, design: Design, has_residual: bool = True) -> tuple[list[RandomFactor], list[Notice]]:
    """
    The groupings, without whatever the data can say nothing about, and a notice for each thing left out.
    Counts and shares have a known scatter, so unless `has_residual` a group may be a single row.
    """
    if len(terms) > _MOST_GROUPINGS:
        raise UserError(
            f"There are {words.whole(len(terms))} groupings, and the limit is {_MOST_GROUPINGS}. Remove some."
        )
    kept: list[RandomFactor] = []
    notices = []
    for term in dict.fromkeys(terms):
        each, name = RandomFactor.of(term, design), words.quoted(term.label)
        _refuse_unfit(each, design)
        if fault := _fault(each, kept, has_residual):
            code, title, why = fault
            text = f"{name} {why}, so it is left out of the model."
            notices.append(warning(code, title, text, evidence(term), (removing(terms, term),)))
            continue
        if each.term.slopes and each.grouping.size >= design.cases + (not has_residual):
            text = (
                f"{name} has too few rows in each group to tell its own slopes from scatter, so the model gives all "
                "groups the same ones."
            )
            remedies = (changing("Remove the slopes", terms, term, term.changed(slopes=())),)
            notices.append(warning("too_many_slopes", "Slopes left out", text, evidence(term), remedies))
            each = each.with_slopes(())
        kept.append(each)
    return kept, notices


def _refuse_unfit(each: RandomFactor, design: Design) -> None:
    name = words.quoted(each.term.label)
    fixed = (set(term) for term in design.terms if all(design.variables[part].is_category for part in term))
    if each.term.has_level and any(set(each.term.group) <= term for term in fixed):
        raise UserError(
            f"{name} is in both “Explain with” and “Groups”. Keep it in the first to compare these very groups, or in "
            "the second if they stand for many others."
        )
    if each.design.width > MOST_EFFECTS_A_GROUP:
        raise UserError(
            f"Each {name} would have {words.whole(each.design.width - 1)} slopes, and the limit is "
            f"{MOST_EFFECTS_A_GROUP - 1}. "
            "Untick a column, or merge some of its levels."
        )
    each.design.check()


def _fault(each: RandomFactor, earlier: Sequence[RandomFactor], has_residual: bool) -> tuple[str, str, str] | None:
    if each.count == 1:
        return "few_groups", "Only one group", "is the same in every row used"
    if has_residual and each.count == each.fixed.cases:
        why = "has one row in each group. Differences between such groups cannot be told from scatter between rows"
        return "one_row_per_group", "One row in each group", why
    for other in earlier:
        if other.count == each.count and each.is_within(other):
            return "same_groups", "The same groups twice", f"makes the same groups as {words.quoted(other.term.label)}"
    return None


def structure_notices(
    random: Sequence[RandomFactor], terms: RandomTerms, fixed_terms: Sequence[Sequence[str]]
) -> list[Notice]:
    notices = [_few_groups(each, terms, fixed_terms) for each in random if each.count < _FEW_GROUPS]
    if random and not notices:
        text = f"Each grouping has at least {_FEW_GROUPS} groups from which to judge how much groups differ."
        notices.append(Notice(code="few_groups", level="passed", title="Enough groups", text=text))
    for each in random:
        level = (name for name in each.term.slopes if not each.varies(each.design.variables[name].values))
        notices += [_level_slope(each, name, terms) for name in level if each.term.has_level]
    return [_which_is_meant(*pair, terms) for pair in combinations(random, 2) if _ambiguous(*pair)][:1] + notices


def _few_groups(each: RandomFactor, terms: RandomTerms, fixed_terms: Sequence[Sequence[str]]) -> Notice:
    term = each.term
    text = f"{words.quoted(term.label)} has only {each.count} groups, too few to tell how much such groups differ."
    advice = "Comparing them as an ordinary term is safer, unless a treatment was given to whole groups."
    changes = removing(terms, term).changes | {"terms": [*map(list, fixed_terms), list(term.group)]}
    plain = len(term.group) == 1 and not term.slopes and each.fixed.data[term.group[0]].levels
    remedies = (ChangeOptions("Make it a term", changes),) if plain else ()
    return warning("few_groups", "Few groups", text, evidence(term), remedies, advice)


def _level_slope(each: RandomFactor, name: str, terms: RandomTerms) -> Notice:
    text = (
        f"{words.quoted(name)} never changes within one {each.term.label}, so none has a slope of its own to measure."
    )
    remedies = (dropping_slope(terms, each.term, name),)
    return warning("constant_slope", "A slope with no data", text, f"lines:{each.term.key}|{name}", remedies)


def _ambiguous(outer: RandomFactor, inner: RandomFactor) -> bool:
    """Labels that repeat across the outer groups, with rows enough in each pairing for it to be a group itself."""
    if len(inner.term.group) > 1 or inner.term.group[0] in outer.term.group or inner.term.crossed or outer.term.crossed:
        return False
    if inner.is_within(outer) or outer.is_within(inner):
        return False
    pairings = np.count_nonzero(np.diff(np.sort(outer.groups.codes * inner.count + inner.groups.codes))) + 1
    return bool(1.5 * pairings <= inner.fixed.cases)


def _which_is_meant(outer: RandomFactor, inner: RandomFactor, terms: RandomTerms) -> Notice:
    name, around = inner.term.label, outer.term.label
    text = (
        f"Labels of {words.quoted(name)} turn up in more than one {around}. Is {name} {inner.groups.labels[0]} the "
        f"same one everywhere, or does each {around} have its own? Until you say, it is taken to be the same one."
    )
    remedies = (
        changing("The same one", terms, inner.term, inner.term.changed(crossed=True)),
        changing("Each has its own", terms, inner.term, inner.term.nested_in(outer.term)),
    )
    return warning("nested_or_crossed", "The groups can be read two ways", text, evidence(inner.term), remedies)


def layout_sentence(random: Sequence[RandomFactor], design: Design) -> str:
    """ "The 60 rows fall into 10 groups by batch and 30 by cask within batch." and how those lie."""
    counts = [
        f"{words.whole(each.count)} {'by' if i else 'groups by'} {each.term.label}" for i, each in enumerate(random)
    ]
    relations = []
    for pair in combinations(random, 2):
        outer, inner = sorted(pair, key=lambda each: each.count)
        if not inner.is_within(outer):
            relations.append(f"{pair[0].term.label} and {pair[1].term.label} cut across each other (crossed)")
        elif set(outer.term.group) < set(inner.term.group):
            own = [name for name in inner.term.group if name not in outer.term.group]
            relations.append(f"each {outer.term.label} has its own groups by {words.listing(own)} (nested)")
        else:
            relations.append(f"each {inner.term.label} lies within one {outer.term.label} (nested)")
    lying = f": {words.listing(relations, most=3)}" if relations else ""
    return f"The {design.size_in_words} fall into {words.listing(counts)}{lying}."
