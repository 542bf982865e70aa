"""The usual answer words of questionnaires, and where each lies on its scale."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from core.data.cells.rules import is_filled

MOST_POINTS = 12
# From the lowest to the highest. Words between bars are at the same point.
_LADDERS = {
    "how often": "never|not at all|none of the time, almost never|hardly ever|very rarely, "
    "rarely|seldom|a little of the time, occasionally|once in a while, sometimes|some of the time, "
    "about half the time, fairly often|quite often, often|frequently, very often|very frequently, "
    "usually|most of the time, almost always|nearly always, always|all the time|all of the time",
    "how many days": "never|not at all, several days, more than half the days, nearly every day",
    "how regularly": "never, yearly|annually, less than monthly, monthly, weekly, daily",
    "how much": "not at all, very little, a little|a little bit|slightly, somewhat, moderately|a moderate amount, "
    "quite a bit|quite a lot, a lot|much|very, very much|a great deal, extremely|completely",
    "how good": "terrible, very poor|very bad, poor|bad, below average, fair|average|neutral|ok|okay|acceptable, "
    "above average, good, very good, excellent, outstanding",
    "change": "very much worse, much worse, worse, somewhat worse, slightly worse|a little worse|minimally worse, "
    "same|the same|about the same|no change|unchanged, slightly better|a little better|minimally improved, "
    "somewhat better, better|improved, much better|much improved, very much improved",
    "wie oft": "nie, sehr selten, selten, gelegentlich, manchmal, oft|häufig, sehr oft|sehr häufig, meistens, immer",
    "Zustimmung": "stimme überhaupt nicht zu|stimme gar nicht zu|trifft überhaupt nicht zu|trifft gar nicht zu, "
    "stimme nicht zu|trifft nicht zu, stimme eher nicht zu|trifft eher nicht zu, teils teils|weder noch|neutral, "
    "stimme eher zu|trifft eher zu, stimme zu|trifft zu, "
    "stimme voll zu|stimme voll und ganz zu|trifft voll zu|trifft voll und ganz zu",
}
# These name doses and sizes too, so what one column has says nothing about the next.
AMOUNTS = {
    "level": "none|control|placebo, very low, low|low dose, medium|med|mid|middle|moderate|normal|average|intermediate"
    "|medium dose|mid dose, high|high dose, very high",
    "severity": "none|absent|normal, minimal, slight|some, mild, moderate, moderately severe, marked, severe, "
    "very severe, extreme|profound",
    "size": "very small, small, medium, large, very large|extra large",
}
_PLACES = {
    family: {word: place for place, point in enumerate(ladder.split(", ")) for word in point.split("|")}
    for family, ladder in (_LADDERS | AMOUNTS).items()
}
# Before or after a word such as "agree" or "useful". With none, its strength is `_PLAIN`.
_STRENGTHS = {
    word: strength
    for strength, words in enumerate(
        (
            "not at all|not",
            "not very|not so|not too",
            "slightly|a little|mildly",
            "somewhat|tend to|rather|partly",
            "moderately|fairly",
            "",
            "quite|mostly",
            "very|strongly|highly",
            "extremely|completely|totally|entirely|very strongly",
        )
    )
    for word in words.split("|")
}
_PLAIN, _NEGATED = _STRENGTHS[""], _STRENGTHS["not very"]
_HOW = "|".join(sorted(filter(None, _STRENGTHS), key=len, reverse=True))
_GRADED = re.compile(rf"(?:(?P<before>{_HOW}) )?(?P<word>[a-z]+)(?: (?P<after>{_HOW}))?")
_MIDDLE = re.compile(r"neutral|undecided|neither(?: \w+ n?or \w+)?")
_OPPOSITES = {"difficult": "easy", "hard": "easy", "oppose": "support", "negative": "positive", "false": "true"}
_NO_ANSWER = re.compile(
    r"(?:i )?(?:do not|don'?t) know.*|dk|not sure|unsure|no (?:opinion|answer|response)|does not apply|skipped"
    r"|not (?:applicable|answered|asked)|refus(?:ed|al)|declined?.*|(?:i )?(?:prefer|rather) not.*"
    r"|can'?t (?:say|choose)|unknown"
    r"|inapplicable|iap|other|wei(?:ß|ss) nicht|keine angabe"
)


@dataclass(frozen=True)
class Scale:
    # Columns of one family may be items of one questionnaire.
    family: str
    places: dict[str, int]
    # What the scale must also have, though nobody chose it: whoever could strongly agree could strongly disagree.
    implied: dict[int, str]


def plain_spelling(label: str) -> str:
    return " ".join(re.sub(r"[-_/,.]", " ", label.casefold().replace("’", "'")).split())


def is_no_answer(label: str) -> bool:
    """Such as "Don't know", which has no place on a scale."""
    return bool(_NO_ANSWER.fullmatch(plain_spelling(label))) or stands_for_blank(label)


def stands_for_blank(label: str) -> bool:
    return not is_filled(label) and label.lower() != "none"


@lru_cache(1024)
def scale_of(labels: tuple[str, ...]) -> Scale | None:
    """None unless every label is a point of the same scale."""
    if not 1 <= len(labels) <= 2 * MOST_POINTS:
        return None
    plain = {label: plain_spelling(label) for label in labels}
    for family, places in _PLACES.items():
        if places.keys() >= set(plain.values()):
            found = {label: places[word] for label, word in plain.items()}
            always = next((label for label, word in plain.items() if word == "always"), None)
            return Scale(family, found, {0: _like("never", always)} if always else {})
    return _graded(plain)


def _graded(plain: dict[str, str]) -> Scale | None:
    """One word in several strengths, perhaps with its opposite."""
    parts = {label: _GRADED.fullmatch(word) for label, word in plain.items() if not _MIDDLE.fullmatch(word)}
    graded = {
        label: (part["word"], _STRENGTHS[part["before"] or part["after"] or ""])
        for label, part in parts.items()
        if part
    }
    used = {word for word, _ in graded.values()}
    stems = {word: _OPPOSITES.get(word, re.sub("^(?:dis|un)", "", word)) for word in used}
    # Only beside its opposite, since “important” is not the opposite of anything.
    stems |= {word: word[2:] for word in used if word.startswith(("in", "im", "ir")) and word[2:] in used}
    if len(graded) < len(parts) or len(set(stems.values())) != 1:
        return None
    (stem,), opposite = set(stems.values()), next((word for word in used if stems[word] != word), None)
    strengths = {strength for _, strength in graded.values()}
    # Employed and unemployed, or treated and not treated, are two groups.
    if len(used - {stem}) > 1 or (stem != "agree" and strengths <= {0, _PLAIN} and len(parts) == len(plain)):
        return None
    opposite = opposite or {"agree": "disagree", "satisfied": "dissatisfied"}.get(
        stem if min(strengths) > _NEGATED else ""
    )
    if min(strengths) <= _NEGATED and used != {stem}:
        return None
    places, implied = dict.fromkeys(plain, 0), {}
    for label, (word, strength) in graded.items():
        places[label] = strength - _NEGATED - 1 if strength <= _NEGATED else strength if word == stem else -strength
        if opposite and strength > _NEGATED:
            implied[-places[label]] = _like(plain[label].replace(word, stem if word == opposite else opposite), label)
    return Scale(stem, places, implied)


def _like(text: str, model: str) -> str:
    """In the same capitals."""
    if model.isupper() or model.islower():
        return text.upper() if model.isupper() else text
    return text.title() if model.istitle() else text.capitalize()


def in_order_of_meaning(levels: Sequence[str]) -> list[str] | None:
    """With those that are no answer last. None if the rest are not answer words."""
    scale = (
        scale_of(tuple(level for level in levels if not is_no_answer(level)))
        if len(levels) <= 2 * MOST_POINTS
        else None
    )
    return sorted(levels, key=lambda level: scale.places.get(level, 2 * MOST_POINTS)) if scale else None
