"""Keeps a headline within its limit, however long the columns' names are."""

from itertools import accumulate

from core.results.findings import MOST_HEADLINE_WORDS


def headed(*sentences: str) -> tuple[str, ...]:
    """As many as fit are joined into the headline, and the rest follow it. Empty ones are dropped."""
    said = [each for each in sentences if each]
    first = max(sum(total <= MOST_HEADLINE_WORDS for total in accumulate(len(each.split()) for each in said)), 1)
    return " ".join(said[:first]), *said[first:]


def first_headline(*wordings: str) -> str:
    """The first that fits, or else the last."""
    return next((each for each in wordings if len(each.split()) <= MOST_HEADLINE_WORDS), wordings[-1])
