"""How many people a study needs, asked in plain words."""

from typing import Annotated, Any

from core import words
from core.errors import Incomplete
from core.guide.profiles import Survey
from core.guide.question import Question, Suggestion
from core.options.base import Options
from core.options.fields import ChoiceField, NumberField

_STUDIES = {
    "two_sample": "Compare two groups' averages",
    "anova": "Compare several groups' averages",
    "paired": "Measure people before and after",
    "proportions": "Compare two percentages",
    "correlation": "See if two numbers go together",
    "one_sample": "Compare an average with a target",
}
_SIZES = {
    "small": "Small: hard to notice",
    "medium": "Medium: a careful eye sees it",
    "large": "Large: obvious to anyone",
    "known": "I can give numbers",
}
# Cohen's conventions, by study.
_CONVENTIONS = {"anova": (0.1, 0.25, 0.4), "correlation": (0.1, 0.3, 0.5)}
_USUAL = (0.2, 0.5, 0.8)
_GAPS = tuple(f"a difference of {part} the usual spread" for part in ("a fifth of", "half", "four fifths of"))
_MEANINGS = {
    "anova": tuple(f"that the groups account for {share}% of the variation" for share in (1, 6, 14)),
    "proportions": tuple(f"a gap such as 50% against {share}%" for share in (60, 74, 86)),
    "correlation": tuple(f"that one number accounts for {share}% of the other's variation" for share in (1, 9, 25)),
}


def _known(*studies: str) -> Any:
    return lambda answers: answers.size == "known" and answers.study in studies


_OF_MEANS, _OF_SHARES = _known("two_sample", "anova", "paired", "one_sample"), _known("proportions")


class SizeAnswers(Options, frozen=True, kw_only=True):
    study: Annotated[str, ChoiceField("The study will", "What you plan to do.", _STUDIES)] = "two_sample"
    groups: Annotated[
        int,
        NumberField("Groups", "How many groups there are.", 2, 1000, whole=True, applies=lambda a: a.study == "anova"),
    ] = 3
    size: Annotated[
        str, ChoiceField("The smallest effect worth finding", "The smaller it is, the more people it takes.", _SIZES)
    ] = "medium"
    difference: Annotated[
        float | None,
        NumberField("Difference that matters", "In the outcome's own unit, such as 5 for 5 kg.", applies=_OF_MEANS),
    ] = None
    spread: Annotated[
        float | None,
        NumberField(
            "Usual spread (SD)",
            "How much people differ, or for before and after how much their changes do: about a quarter of the range "
            "that holds nearly all of them.",
            0,
            applies=_OF_MEANS,
        ),
    ] = None
    share: Annotated[
        float | None,
        NumberField("Percentage now", "How common it is in one group.", 0, 1, percentage=True, applies=_OF_SHARES),
    ] = None
    other_share: Annotated[
        float | None,
        NumberField(
            "Percentage hoped for", "The nearest that would matter.", 0, 1, percentage=True, applies=_OF_SHARES
        ),
    ] = None
    correlation: Annotated[
        float | None,
        NumberField("Correlation", "The weakest that would matter, such as 0.3.", -1, 1, applies=_known("correlation")),
    ] = None


def _size(answers: SizeAnswers, survey: Survey) -> list[Suggestion]:
    if empty := [field.label for field, value in answers.applicable() if value is None]:
        raise Incomplete(f"Type a number for {words.quoted_listing(empty)}.")
    if answers.size != "known":
        place = [*_SIZES].index(answers.size)
        effect: dict[str, Any] = {"effect": _CONVENTIONS.get(answers.study, _USUAL)[place]}
        meaning = _MEANINGS.get(answers.study, _GAPS)[place]
        basis = f" “{answers.size.capitalize()}” means {meaning}. It is a rule of thumb: your own numbers are better."
    elif answers.study == "correlation":
        effect, basis = {"effect": answers.correlation}, ""
    elif answers.study == "proportions":
        effect, basis = {"share": answers.share, "other_share": answers.other_share}, ""
    else:
        effect, basis = {"difference": answers.difference, "sd": answers.spread}, ""
    study = _STUDIES[answers.study]
    plan = {"test": answers.study, "groups": answers.groups, "find": "n", **effect}
    return [
        Suggestion(
            "power",
            title,
            f"The study will {words.uncapitalised(study)}. {aim}{basis}",
            {**plan, "power": power},
        )
        for title, power, aim in (
            (
                "Enough to find it 8 times in 10",
                0.8,
                "The usual aim is 80% power: to find a real effect 8 times in 10.",
            ),
            ("Enough to find it 9 times in 10", 0.9, "90% power takes more people, and halves the risk of a miss."),
        )
    ]


SIZE = Question(
    key="size",
    text="How many people do I need?",
    example="Plan a study before there is any data",
    picture="users-three",
    keywords="sample size, power, participants, recruit, enough",
    answers=SizeAnswers,
    guess=lambda survey: SizeAnswers(),
    rules=_size,
    needs_data=False,
)
