"""What the user can set for a generalized linear model."""

from collections.abc import Callable
from functools import partial
from typing import Annotated, Any, ClassVar, get_args

from core import words
from core.data.column import Kind
from core.inference.means.options import MeansOptions
from core.inference.regression.options import (
    MORE,
    Cases,
    Clusters,
    Coding,
    Confidence,
    InTime,
    ModelTerms,
    OfInterest,
    OrderBy,
    References,
    SmallerModel,
    TermBases,
)
from core.models.families import FAMILIES, MULTINOMIAL, Family
from core.models.glm import GlmFit
from core.models.likelihood import LikelihoodFit
from core.models.multinomial import MultinomialFit
from core.options.fields import NUMBERS, ChoiceField, ColumnField, FlagField
from core.options.glm_fields import ExposureCasesField, OutcomeLevelField, ShareField
from core.options.model_fields import Case
from core.stats.glm.links import LINKS

_SIZES, _CLASSIFY = "Trials, exposure, weights", "Classify"
_CASES = get_args(Cases)[1]
RESIDUALS = {"quantile": "Quantile", "deviance": "Deviance", "pearson": "Pearson"}
_FAMILY_LABELS: dict[str | None, str] = {
    None: "Choose from the outcome's values",
    **{key: f"{words.capitalised(family.name)}: {family.suits}" for key, family in FAMILIES.items()},
    MULTINOMIAL: "Multinomial: categories",
}


def _when(test: Callable[[Family], bool]) -> Callable[[Any], bool]:
    """Until a family is chosen, any may turn out to apply."""
    return lambda options: (key := options.assumed_family) is None or (key in FAMILIES and test(FAMILIES[key]))


_for_chances = _when(lambda family: family.of_chances)
_size_field = partial(ColumnField, kinds=NUMBERS, fewest=0, section=_SIZES)


def family_field(*keys: str | None, unset: str = "") -> ChoiceField:
    choices = {key: _FAMILY_LABELS[key] if key or not unset else unset for key in keys}
    return ChoiceField("Family", "How the outcome scatters around its average.", choices)


def outcome_field(about: str, kinds: tuple[Kind, ...] = (Kind.NUMBER, Kind.CATEGORY)) -> ColumnField:
    return ColumnField("Outcome", about, kinds)


class GlmOptions(MeansOptions, frozen=True, kw_only=True):
    outcome: Annotated[
        str | None, outcome_field("What is to be explained: a yes or no, a count, an amount or a category.")
    ] = None
    terms: ModelTerms = ()
    bases: TermBases = {}
    family: Annotated[str | None, family_field(*_FAMILY_LABELS)] = None
    event: Annotated[
        str | None,
        OutcomeLevelField("Event", "The level of a yes/no outcome whose chance is explained.", applies=_for_chances),
    ] = None
    baseline: Annotated[
        str | None,
        OutcomeLevelField(
            "Baseline",
            "The category of the outcome that the others are compared with.",
            of_several=True,
            applies=lambda options: options.assumed_family in (None, MULTINOMIAL),
        ),
    ] = None
    of_interest: OfInterest = None
    references: References = {}
    trials: Annotated[
        str | None,
        _size_field(
            "Trials", "When the outcome counts successes, the number of tries in each row.", applies=_for_chances
        ),
    ] = None
    failures: Annotated[
        str | None,
        _size_field(
            "Failures",
            "In place of trials: the number of tries in each row that did not succeed, such as controls beside cases.",
            applies=_for_chances,
        ),
    ] = None
    exposure: Annotated[
        str | None,
        _size_field(
            "Exposure",
            "The time, area or number at risk behind each count. The model is then of the rate.",
            applies=_when(lambda family: family.of_counts),
        ),
    ] = None
    weights: Annotated[
        str | None, _size_field("Weights", "How many cases each row stands for; for amounts, how precise it is.")
    ] = None
    threshold: Annotated[
        float,
        ShareField(
            "Threshold",
            "A row is called an event when its predicted chance is at least this.",
            0,
            1,
            percentage=True,
            section=_CLASSIFY,
            applies=_for_chances,
        ),
    ] = 0.5
    dose_for: Annotated[
        float,
        ShareField(
            "Value (dose) for a chance of",
            "Finds the value of each number at which the event has this chance.",
            1e-6,
            1 - 1e-6,
            percentage=True,
            section=_CLASSIFY,
            applies=_for_chances,
        ),
    ] = 0.5
    link: Annotated[
        str | None,
        ChoiceField(
            "Link",
            "The scale on which the columns' effects add up.",
            {None: "The family's usual one"} | {key: words.capitalised(link.name) for key, link in LINKS.items()},
            section=MORE,
            applies=_when(lambda family: True),
        ),
    ] = None
    firth: Annotated[
        bool,
        FlagField(
            "Firth's fit",
            "Gives finite, less biased estimates when events are few or a column separates the outcomes.",
            section=MORE,
            applies=lambda options: options.family in (None, "binomial", "poisson", MULTINOMIAL),
        ),
    ] = False
    clusters: Clusters = None
    serial: InTime = False
    order_by: OrderBy = None
    confidence: Confidence = 0.95
    intercept: Annotated[
        bool,
        FlagField(
            "Intercept",
            "Without it, the chance is taken to be even, or the count to be one, when every number is zero; other "
            "links fix other values.",
            section=MORE,
        ),
    ] = True
    residuals: Annotated[
        str,
        ChoiceField(
            "Residuals to plot",
            "Quantile residuals are bell-shaped under a sound model of any family.",
            RESIDUALS,
            only_shown=True,
            section=MORE,
        ),
    ] = "quantile"
    ss: Annotated[
        int,
        ChoiceField(
            "Tests of terms",
            "What each term is allowed for when it is tested.",
            {2: "After the others", 1: "In order (analysis of deviance)"},
            section=MORE,
        ),
    ] = 2
    coding: Coding = "treatment"
    predict: Annotated[tuple[Case, ...], ExposureCasesField(_CASES.label, _CASES.help, section=_CASES.section)] = ()
    compare_with: SmallerModel = None
    implied_family: ClassVar[str | None] = None

    @property
    def assumed_family(self) -> str | None:
        """The one chosen, or else the one that the question implies, before any allowance for overdispersion."""
        return self.family or self.implied_family

    @property
    def out_of(self) -> str | None:
        """The column that makes the outcome a count of successes."""
        return self.trials or self.failures

    @property
    def has_means(self) -> bool:
        return self.family != MULTINOMIAL

    def in_force(self) -> "GlmOptions":
        """With the settings that the family hides back at their defaults."""
        return self.changed(**{o.attribute: o.default for o in self.form() if not o.field.applies(self)})


# Fits that keep these options.
Glm = GlmFit[GlmOptions]
MultinomialGlm = MultinomialFit[GlmOptions]
AnyGlm = LikelihoodFit[GlmOptions]
