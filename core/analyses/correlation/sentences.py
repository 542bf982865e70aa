"""What the correlations say."""

import numpy as np

from core import words
from core.analyses.correlation.options import SYMBOLS
from core.analyses.correlation.pairs import Pairs
from core.stats.adjust import ADJUSTMENTS

ONE_ROW, CURVED, UNSTEADY = "One row", "Curved", "Turns"
_MOST_SENTENCES = 3
# Cohen's bounds, with one more above them.
_STRENGTHS = ((0.8, "very strong"), (0.5, "strong"), (0.3, "moderate"), (0.1, "weak"), (0, "very weak"))


def coefficient(r: float) -> str:
    """Two decimals, or more where those would make it look perfect or nil."""
    decimals = next((d for d in (2, 3, 4) if round(abs(r), d) not in (0, 1)), 2)
    return words.fixed(r, decimals)


def findings(pairs: Pairs, cautions: list[str]) -> list[str]:
    strongest, level = pairs.strongest, 1 - pairs.options.confidence
    clear = strongest[pairs.p_adjusted[strongest] < level]
    spoken = clear[:_MOST_SENTENCES] if len(clear) else strongest[:1]
    sentences = [_about(pairs, pair, cautions[pair]) for pair in spoken]
    if len(strongest) > 1:
        allowing = ", allowing for the number of tests" if pairs.is_adjusted else ""
        which = (
            "These are the strongest."
            if len(clear) > _MOST_SENTENCES
            else ""
            if len(clear)
            else "This is the strongest."
        )
        verb = "show" if len(clear) > 1 else "shows"
        count = f"{words.whole(len(clear))}" if len(clear) else "None"
        sentences.insert(
            0,
            f"{count} of the {words.whole(len(strongest))} pairs {verb} a clear correlation{allowing}. {which}".strip(),
        )
    return sentences


def _about(pairs: Pairs, pair: int, caution: str) -> str:
    options, r = pairs.options, pairs.r[pair]
    x, y = (pairs.columns[side[pair]].noun for side in (pairs.first, pairs.second))
    numbers = [f"{SYMBOLS[options.method]} = {coefficient(r)}"]
    if np.isfinite(pairs.low[pair]):
        level = words.percent(options.confidence, 6)
        numbers.append(f"{level} CI {coefficient(pairs.low[pair])} to {coefficient(pairs.high[pair])}")
    numbers.append(("adjusted " if pairs.is_adjusted else "") + words.p_statement(pairs.p_adjusted[pair]))
    detail = f"({', '.join(numbers)}, n = {words.whole(pairs.n[pair])})"
    if caution in (ONE_ROW, UNSTEADY):
        why = "it depends on one row" if caution == ONE_ROW else "their relation is not a steady rise or fall"
        return f"The correlation of {x} and {y} {detail} is misleading, because {why}."
    if not pairs.p_adjusted[pair] < 1 - options.confidence:
        return f"The data leave open whether {y} tends to be higher or lower where {x} is higher {detail}."
    tendency = f"Where {x} is higher, {y} tends to be {'higher' if r > 0 else 'lower'}"
    if caution == CURVED:
        return f"{tendency} {detail}, but along a curve, so r understates the relation."
    # Tau runs lower than r for the same data.
    size = np.sin(np.pi / 2 * abs(r)) if options.method == "kendall" else abs(r)
    strength = "perfect" if size > 1 - 1e-12 else next(word for least, word in _STRENGTHS if size >= least)
    return f"{tendency}: a {strength} correlation {detail}."


def context(pairs: Pairs) -> str:
    options = pairs.options
    adjustment = f", with p-values adjusted by the {ADJUSTMENTS[options.adjust]} method" if pairs.is_adjusted else ""
    return (
        f"{options.method.title()}'s correlation{adjustment}. It runs from −1 to 1, and does not show that one thing "
        "causes the other."
    )
