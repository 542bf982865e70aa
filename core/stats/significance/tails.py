"""One- and two-sided tests. An `alternative` is "two_sided", "greater" or "less"."""


def sided_p(below: float, above: float, alternative: str) -> float:
    """From the chances of a statistic at most, and at least, the one seen."""
    return float({"less": below, "greater": above}.get(alternative, min(2 * min(below, above), 1)))


def tails(confidence: float, alternative: str) -> tuple[float, float]:
    """The chance that an interval leaves below it, and above it."""
    rest = 1 - confidence
    return {"less": (0, rest), "greater": (rest, 0)}.get(alternative, (rest / 2, rest / 2))
