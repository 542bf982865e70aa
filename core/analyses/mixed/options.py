"""What the user can set for a mixed model."""

from collections.abc import Callable
from dataclasses import replace
from typing import Annotated, Any, get_args

from core.data.column import Column, Kind
from core.data.dataset import Dataset
from core.inference.means.options import MeansOptions
from core.inference.regression.options import (
    MORE,
    SUMS_OF_SQUARES,
    Confidence,
    Intercept,
    ModelTerms,
    OfInterest,
    References,
    SmallerModel,
    TermBases,
    Weights,
)
from core.options.fields import NUMBERS, ChoiceField, ColumnField, ColumnsField, FlagField, NumberField, is_scale
from core.options.glm_fields import OutcomeLevelField
from core.options.grouping_fields import GroupCasesField, GroupingsField, RandomTerms
from core.options.model_fields import Case
from core.options.terms import Terms

METHODS = {"reml": "REML", "ml": "Maximum likelihood"}
WIDE = "A column per occasion?"
GAUSSIAN = "gaussian"
_COUNTS, _ERRORS = "Yes/no and counts", "Pattern of errors"
_PATTERNS = {
    "independent": "Independent",
    "ar1": "Alike when near in time: AR(1)",
    "unstructured": "Unstructured (MMRM)",
}
_FAMILIES: dict[str | None, str] = {
    None: "Choose from the outcome's values",
    GAUSSIAN: "Gaussian: measurements",
    "binomial": "Binomial: yes or no",
    "poisson": "Poisson: counts",
    "negative_binomial": "Negative binomial: spread counts",
}


def _is_long(options: Any) -> bool:
    return not options.occasions


def _for(*families: str) -> Callable[[Any], bool]:
    """Until a family is chosen, any may turn out to apply."""
    return lambda options: _is_long(options) and options.family in (None, *families)


_linear, _of_chances, _of_counts = _for(GAUSSIAN), _for("binomial"), _for("poisson", "negative_binomial")
_generalized = _for("binomial", "poisson", "negative_binomial")


def _size_field(label: str, about: str, applies: Callable[[Any], bool]) -> ColumnField:
    return ColumnField(label, about, NUMBERS, fewest=0, section=_COUNTS, applies=applies)


def _has_one_effect(options: Any) -> bool:
    widths = [term.has_level + len(term.slopes) for term in options.random]
    return _generalized(options) and widths == [1] and not options.row_effects


class MixedOptions(MeansOptions, frozen=True, kw_only=True):
    outcome: Annotated[
        str | None,
        ColumnField(
            "Outcome",
            "What is to be explained: a measurement, a yes or no, or a count.",
            (Kind.NUMBER, Kind.CATEGORY),
            applies=_is_long,
        ),
    ] = None
    terms: Annotated[Terms, replace(get_args(ModelTerms)[1], applies=_is_long)] = ()
    bases: TermBases = {}
    random: Annotated[
        RandomTerms,
        GroupingsField(
            "Groups",
            "The columns that say which person, plot or batch a row is from. Each group gets a level of its own.",
            fewest=0,
        ),
    ] = ()
    independent: Annotated[
        bool,
        FlagField(
            "No, all rows are unrelated",
            "Fits the model without groups, which is linear regression.",
            applies=lambda options: _is_long(options) and not options.random,
        ),
    ] = False
    family: Annotated[
        str | None,
        ChoiceField(
            "Family",
            "How the outcome scatters. Numbers are taken as measurements unless they are all 0 or 1, or have trials or "
            "an exposure: for other counts, choose the negative binomial.",
            _FAMILIES,
            applies=_is_long,
        ),
    ] = None
    event: Annotated[
        str | None,
        OutcomeLevelField("Event", "The level of a yes/no outcome whose chance is explained.", applies=_of_chances),
    ] = None
    of_interest: OfInterest = None
    references: References = {}
    trials: Annotated[
        str | None,
        _size_field("Trials", "When the outcome counts successes, the number of tries in each row.", _of_chances),
    ] = None
    failures: Annotated[
        str | None,
        _size_field("Failures", "In place of trials: the number of tries that did not succeed.", _of_chances),
    ] = None
    exposure: Annotated[
        str | None,
        _size_field("Exposure", "The time, area or number at risk behind each count, which gives a rate.", _of_counts),
    ] = None
    row_effects: Annotated[
        bool,
        FlagField(
            "Extra spread between rows",
            "Gives each row a random effect of its own, for shares or counts that spread more than the family allows.",
            section=_COUNTS,
            applies=_for("binomial", "poisson"),
        ),
    ] = False
    population_average: Annotated[
        bool,
        FlagField(
            "Population average (GEE)",
            "Also gives the odds or rate ratios of the whole population, rather than those of a typical group.",
            section=_COUNTS,
            applies=_generalized,
        ),
    ] = False
    small_sample: Annotated[
        bool,
        FlagField(
            "Allow for few groups",
            "Uses t and F, with degrees of freedom that count the groups. Without it, z and χ² are too sure of few.",
            section=_COUNTS,
            applies=_generalized,
        ),
    ] = True
    quadrature: Annotated[
        int | None,
        NumberField(
            "Quadrature points",
            "More give a more exact likelihood. One is Laplace's approximation, which is biased in small groups.",
            1,
            100,
            whole=True,
            placeholder="As many as needed",
            section=_COUNTS,
            applies=_has_one_effect,
        ),
    ] = None
    errors: Annotated[
        str,
        ChoiceField(
            "Errors within a unit",
            "Unstructured gives each visit its own spread and each pair its own correlation: the usual analysis of a "
            "trial with dropouts.",
            _PATTERNS,
            section=_ERRORS,
            applies=lambda options: _linear(options) and bool(options.random),
        ),
    ] = "independent"
    visit: Annotated[
        str | None,
        ColumnField(
            "Visit",
            "The column that says which visit a row is from. Its levels, in order, count as equal steps.",
            section=_ERRORS,
            applies=lambda options: _linear(options) and bool(options.random) and options.errors != "independent",
        ),
    ] = None
    spread_by: Annotated[
        str | None,
        ColumnField(
            "Separate spread by",
            "Each level of this column, such as each arm or visit, gets a residual SD of its own.",
            fewest=0,
            section=_ERRORS,
            applies=lambda options: _linear(options) and options.errors != "unstructured",
        ),
    ] = None
    occasions: Annotated[
        tuple[str, ...],
        ColumnsField(
            "Columns of repeated measures",
            "If each person has one row, put the columns measured again and again here, to have them stacked.",
            NUMBERS,
            fewest=0,
            section=WIDE,
        ),
    ] = ()
    method: Annotated[
        str,
        ChoiceField(
            "Fit by",
            "REML gives the fairer estimates of how much groups differ.",
            METHODS,
            section=MORE,
            applies=_linear,
        ),
    ] = "reml"
    weights: Weights = None
    confidence: Confidence = 0.95
    intercept: Intercept = True
    ss: Annotated[
        int,
        ChoiceField("Tests of terms", "What each term is allowed for in its test.", SUMS_OF_SQUARES, section=MORE),
    ] = 2
    likelihood_tests: Annotated[
        bool,
        FlagField(
            "Likelihood-ratio tests",
            "Also tests each term by refitting the model without it.",
            section=MORE,
            applies=_linear,
        ),
    ] = False
    predict: Annotated[
        tuple[Case, ...],
        GroupCasesField(
            "Predict for",
            "Values to predict the outcome for. Name a group to predict for that one, or leave it empty for a new one.",
            section="Predict",
        ),
    ] = ()
    compare_with: SmallerModel = None

    @property
    def out_of(self) -> str | None:
        return self.trials or self.failures

    @property
    def has_pattern(self) -> bool:
        own = self.in_force()
        return own.errors != "independent" or bool(own.spread_by)

    def scales_scored(self, data: Dataset) -> list[Column]:
        """An outcome that is a scale is read as its scores, unless it is a yes or no."""
        outcome = data[self.outcome] if self.outcome and self.outcome in data and _linear(self) else None
        is_scored = outcome and is_scale(outcome) and (self.family or (len(outcome.levels) > 2 and self.event is None))
        return super().scales_scored(data) + ([outcome] if outcome and is_scored else [])

    def in_force(self) -> "MixedOptions":
        """With the settings that the family hides back at their defaults."""
        return self.changed(**{o.attribute: o.default for o in self.form() if not o.field.applies(self)})
