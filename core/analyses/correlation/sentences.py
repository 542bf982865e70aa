"""What the correlations say."""

import numpy as np

from core import words
from core.analyses.correlation.options import SYMBOLS
from core.analyses.correlation.pairs import Pairs
from core.inference.group_tests.wording import answer
from core.stats.adjust import ADJUSTMENTS

ONE_ROW, CURVED, UNSTEADY, IN_TIME = "One row", "Curved", "Turns", "Drift"
_MOST_SENTENCES = 3
# Cohen's bounds, with one more above them.
_STRENGTHS = ((0.8, "very strong"), (0.5, "strong"), (0.3, "moderate"), (0.1, "weak"), (0, "very weak"))


def coefficient(r: float) -> str:
    """Two decimals, or more where those would make it look perfect or nil."""
    decimals = next((d for d in (2, 3, 4) if round(abs(r), d) not in (0, 1)), 2)
    return words.bounded(r, decimals)


def findings(pairs: Pairs, cautions: list[str]) -> list[str]:
    strongest, level = pairs.strongest, 1 - pairs.options.confidence
    clear = strongest[pairs.p_adjusted[strongest] < level]
    spoken = clear[:_MOST_SENTENCES] if len(clear) else strongest[:1]
    sentences = [_placed(pairs, pair, _about(pairs, pair, cautions[pair])) for pair in spoken]
    if len(strongest) == 1:
        return sentences
    count = f"{words.whole(len(clear)) if len(clear) else 'None'} of the {words.whole(len(strongest))} pairs"
    allowing = ", allowing for the number of tests" * pairs.is_adjusted
    opening = f"{count} {'show' if len(clear) > 1 else 'shows'} a clear correlation{allowing}."
    if drifting := cautions.count(IN_TIME):
        opening = f"In {words.whole(drifting)} of the {words.whole(len(strongest))} pairs both columns drift over time."
    first = sentences[0] if sentences[0].startswith("The") else f"The strongest: {words.uncapitalised(sentences[0])}"
    rest = [f"The table has {words.count(len(clear) - len(spoken), 'weaker one')} too."] * (len(clear) > len(spoken))
    return [*answer(opening, first), *sentences[1:], *rest]


def _placed(pairs: Pairs, pair: int, sentence: str) -> str:
    if others := pairs.options.allowing_for:
        return f"Allowing for {words.listing(others, most=2)}, {words.uncapitalised(sentence)}"
    if not (unit := pairs.options.within):
        return sentence
    place = f"From one {unit} to another" if pairs.between[pair] else f"Within one {unit}"
    return f"{place}, {words.uncapitalised(sentence)}"


def _about(pairs: Pairs, pair: int, caution: str) -> str:
    options, r = pairs.options, pairs.r[pair]
    x, y = (pairs.columns[side[pair]].noun for side in (pairs.first, pairs.second))
    if options.changes:
        x, y = f"the change in {x}", f"the change in {y}"
    if pairs.between[pair]:
        x, y = f"average {x}", f"average {y}"
    if caution == IN_TIME:
        return (
            f"The correlation of {x} and {y} ({SYMBOLS[options.method]} = {coefficient(r)}) may be only a shared "
            "drift, since both follow their own earlier values."
        )
    numbers = [f"{'partial ' * bool(options.allowing_for)}{SYMBOLS[options.method]} = {coefficient(r)}"]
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
        f"{options.method.title()}'s {'partial ' * bool(options.allowing_for)}correlation{adjustment}. It runs "
        "from −1 to 1, and does not show that one thing causes the other."
    )
