"""Trials that need more than two plain groups, offered after the usual plan."""

from typing import Any

from core.guide.planning import SizeAnswers
from core.guide.profiles import Survey
from core.guide.question import Suggestion

_TRIALS = {
    "repeated": (
        "With several visits",
        "Measuring each person several times takes fewer people. Set the visits and their correlation.",
    ),
    "clusters": (
        "With whole clusters randomised",
        "Randomising clinics or classes takes more people. Set their size and ICC.",
    ),
}


def amended(answers: Any, survey: Survey, found: list[Suggestion]) -> list[Suggestion]:
    if not isinstance(answers, SizeAnswers) or answers.study not in ("two_sample", "proportions"):
        return found
    plain = found[0].options
    if answers.study == "two_sample":
        given = {"difference": plain.get("difference", plain.get("effect")), "sd": plain.get("sd", 1)}
        return [*found, *(_trial(design, given) for design in ("repeated", "clusters"))]
    given = {"measure": "share", "share": plain.get("share"), "other_share": plain.get("other_share")}
    return [*found, *[_trial("clusters", given)] * ("share" in plain)]


def _trial(design: str, given: dict[str, Any]) -> Suggestion:
    title, reason = _TRIALS[design]
    return Suggestion("trial_size", title, reason, {"design": design, "cluster_size": 20, "icc": 0.05, **given})
