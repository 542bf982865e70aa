"""Finds things by a few typed words, which may be unfinished or misspelt."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property, lru_cache
from typing import TypeVar

_FILLER = re.compile("a|an|and|are|between|by|can|do|doe|for|how|i|in|is|it|me|my|of|on|or|the|to|want|what|with")
_SHORTEST_MISSPELT, _CLOSE_ENOUGH = 4, 0.75
# What a word is worth in the title, the keywords and the body; and when it is only begun, or misspelt.
_PLACES, _BEGUN, _MISSPELT = (1, 0.9, 0.25), 0.8, 0.6
_PHRASE = 0.5


def _words(text: str) -> list[str]:
    plain = text.casefold().replace("'", "").replace("’", "").replace("ize", "ise")
    return [word.removesuffix("s") if len(word) > 3 else word for word in re.findall(r"[^\W_]+", plain)]


@lru_cache(maxsize=2000)
def vocabulary_of(text: str) -> frozenset[str]:
    """Remembered, so that the manual can be read ahead of the first search, on another thread."""
    return frozenset(_words(text))


@dataclass(frozen=True, eq=False, kw_only=True)
class Findable:
    title: str
    # Where it lives, such as "Data menu".
    place: str
    # Phrases, with commas between.
    keywords: str = ""
    body: str = ""
    # Multiplies its score, so that doing a thing comes before reading about it.
    weight: float = 1

    @cached_property
    def vocabulary(self) -> tuple[frozenset[str], ...]:
        return tuple(map(vocabulary_of, (self.title, self.keywords, self.body)))

    @cached_property
    def phrases(self) -> list[str]:
        """With no spaces, so that "chisquare" and "t-test" are found too."""
        return ["".join(_words(phrase)) for phrase in re.split(r"[,()]", f"{self.title},{self.keywords}")]


FoundT = TypeVar("FoundT", bound=Findable)


def search(typed: str, things: Sequence[FoundT], most: int) -> list[FoundT]:
    """The best first. Of equals, the one listed first."""
    said = _words(typed)[:12]
    wanted = [word for word in said if not _FILLER.fullmatch(word)] or said
    if not wanted:
        return []
    known = frozenset[str]().union(*(part for thing in things for part in thing.vocabulary))
    prominent = frozenset[str]().union(*(part for thing in things for part in thing.vocabulary[:2]))
    readings = [_readings(word, known, prominent) for word in wanted]
    scores = [_score(thing, readings, "".join(said)) for thing in things]
    order = sorted(range(len(things)), key=lambda place: -scores[place])
    return [things[place] for place in order[:most] if scores[place]]


def _readings(word: str, known: frozenset[str], prominent: frozenset[str]) -> dict[str, float]:
    """The known words that it may stand for, and how surely."""
    found = {each: 1 if each == word else _BEGUN for each in known if each.startswith(word)}
    if len(word) >= _SHORTEST_MISSPELT and prominent.isdisjoint(found):
        return dict.fromkeys(get_close_matches(word, sorted(prominent), 3, _CLOSE_ENOUGH), _MISSPELT) | found
    return found


def _score(thing: Findable, readings: Sequence[dict[str, float]], run_together: str) -> float:
    places = list(zip(_PLACES, thing.vocabulary, strict=True))
    each = [
        max((worth * reading[word] for worth, words in places for word in reading.keys() & words), default=0)
        for reading in readings
    ]
    if run_together in thing.phrases:
        return (1 + _PHRASE) * thing.weight
    # One stray word in a long question is forgiven.
    if each.count(0) > (len(each) > 2):
        return 0
    return sum(each) / len(each) * thing.weight
