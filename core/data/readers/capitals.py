"""Levels that were typed with different capitals, such as Yes, yes and YES. Only reading merges them."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Container, Sequence

import numpy as np

from core import words
from core.data.cells.categories import recoded
from core.data.column import Column
from core.data.dataset import StepNote

_MOST_LEVELS = 100
_SHORT_ANSWERS = ({"yes", "no"}, {"y", "n"}, {"m", "f"}, {"ja", "nein"})
# In genotypes (AABB, aabb), genes (BRCA1, Brca1), units and other short codes, capitals have a meaning.
_CODE = re.compile(r"(?:(.)\1)+|.?.|\S*[^\W\d]\d\S*")
_JOINED_WORDS = re.compile(r"[A-Za-z][a-z]{2,}(?: ?[A-Z][a-z]{2,}| [a-z]+)+|[A-Z]{2,}[a-z]{4,}")


def with_capitals_merged(columns: Sequence[Column], as_read: Sequence[Column]) -> tuple[list[Column], list[StepNote]]:
    """With a note on what was done to them since they were `as_read`."""
    made = [respelt(column, _usual_spellings(column)) for column in columns]
    changed = [(old, new) for old, new in zip(as_read, made, strict=True) if len(new.levels) < len(old.levels)]
    if not changed:
        return made, []
    old, new = changed[0]
    rare = next(level for level in by_use(old) if level not in new.levels)
    usual = new.cell(int(np.argmax(old.values == old.levels.index(rare))))
    where = words.quoted_listing(new.name for _, new in changed)
    text = f"In {where}, spellings of one word are one level: {words.quoted(rare)} is {words.quoted(usual)}."
    return made, [
        StepNote("", text, in_methods=f"In {where}, labels that differed only in capitals or punctuation were merged.")
    ]


def as_spelt_in(known: Sequence[str], levels: Sequence[str]) -> list[str]:
    """Another file's levels, with the capitals that these have."""
    usual = {word_of(level): level for level in known}
    usual = {word: level for word, level in usual.items() if _is_answer(word, usual) or not _CODE.fullmatch(word)}
    exact = set(known)
    return [level if level in exact else usual.get(word_of(level), level) for level in levels]


def _plain(level: str) -> str:
    """Without a last full stop, or the wide letters of an East Asian keyboard."""
    return unicodedata.normalize("NFKC", level).removesuffix(".")


def word_of(level: str) -> str:
    """What the spellings of one level have in common."""
    return _plain(level).lower()


def _is_answer(word: str, present: Container[str]) -> bool:
    return any(word in pair and all(each in present for each in pair) for pair in _SHORT_ANSWERS)


def by_use(column: Column) -> list[str]:
    """Its levels, the commonest last."""
    return [column.levels[i] for i in np.argsort(column.level_counts(), kind="stable")]


def respelt(column: Column, spellings: dict[str, str]) -> Column:
    """Levels that get one spelling are merged, unless the file gave them codes of their own."""
    spelt = [spellings.get(level, level) for level in column.levels] if spellings else []
    if column.level_codes or len(levels := tuple(dict.fromkeys(spelt))) == len(spelt):
        return column
    return column.changed(values=recoded(column.values, list(map(levels.index, spelt))), levels=levels)


def _usual_spellings(column: Column) -> dict[str, str]:
    """None at all if the capitals of any level could have a meaning."""
    if len(column.levels) > _MOST_LEVELS or not 1 < len({*map(word_of, column.levels)}) < len(column.levels):
        return {}
    alike = defaultdict[str, list[str]](list)
    for level in by_use(column):
        alike[word_of(level)].append(level)
    for word, spellings in alike.items():
        usual = {word, word.upper(), word.capitalize(), word.title()}
        odd = {each for each in map(_plain, spellings) if each not in usual} - {words.uncapitalised(word.title())}
        # One spelling of joined words, such as PeanutButter or NWslope, is as people type it.
        is_typed = len(odd) <= 1 and all(_JOINED_WORDS.fullmatch(each) for each in odd)
        if len(spellings) > 1 and not _is_answer(word, alike) and (_CODE.fullmatch(word) or not is_typed):
            return {}
    return {level: spellings[-1] for spellings in alike.values() for level in spellings}
