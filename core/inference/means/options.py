"""The options of any regression that can compare its groups."""

from typing import Annotated, Any

from core.data.column import Kind
from core.data.dataset import Dataset
from core.inference.means.comparisons import PAIR_ADJUSTMENTS
from core.inference.means.plots import MARKS
from core.options.base import Options
from core.options.fields import ChoiceField
from core.options.means_fields import Contrast, ContrastsField, GroupsField, ValuesField, WithinField
from core.options.terms import columns_in

GROUPS = "Compare groups"
_COMPARISONS = {"pairs": "Every pair", "control": "Each with the reference level", "none": "None"}


def _has_groups(options: Any) -> bool:
    return bool(options.means or options.always_compares)


def _has_group_means(options: Any) -> bool:
    return options.has_means and _has_groups(options)


def _compares(options: Any) -> bool:
    return _has_groups(options) and options.comparisons != "none"


def _can_mark(options: Any) -> bool:
    return options.has_means and _compares(options)


def marks_field(**placing: Any) -> ChoiceField:
    return ChoiceField(
        "Mark differences with",
        "How the plot of the means shows which groups differ clearly.",
        MARKS,
        only_shown=True,
        **placing,
    )


class MeansOptions(Options, frozen=True, kw_only=True):
    """A subclass adds `terms`."""

    means: Annotated[
        tuple[str, ...],
        GroupsField(
            "Means by",
            "The categories to give adjusted means for. Several give every combination.",
            section=GROUPS,
        ),
    ] = ()
    within: Annotated[
        str | None,
        WithinField(
            "Separately for each",
            "Compares the groups at each level or value of another column, as an interaction calls for.",
            section=GROUPS,
            applies=_has_group_means,
        ),
    ] = None
    at: Annotated[
        dict[str, tuple[float, ...]],
        ValuesField(
            "Values to look at",
            "For a number in an interaction. Left empty: its mean, and a standard deviation either side.",
            section=GROUPS,
            applies=lambda options: options.has_means,
        ),
    ] = {}
    comparisons: Annotated[
        str,
        ChoiceField(
            "Comparisons",
            "Which differences between the means to test.",
            _COMPARISONS,
            section=GROUPS,
            applies=_has_groups,
        ),
    ] = "pairs"
    adjust: Annotated[
        str,
        ChoiceField(
            "Adjust the comparisons",
            "Allows for making several comparisons, of which some would look clear by chance.",
            PAIR_ADJUSTMENTS,
            section=GROUPS,
            applies=_compares,
        ),
    ] = "tukey"
    marks: Annotated[str, marks_field(section=GROUPS, applies=_can_mark)] = "none"
    contrasts: Annotated[
        tuple[Contrast, ...],
        ContrastsField(
            "Your own contrasts",
            "A weighted sum of the means. For one group against the average of two others, use 1, −0.5 and −0.5.",
            section=GROUPS,
            applies=_has_group_means,
        ),
    ] = ()

    @property
    def has_means(self) -> bool:
        """Whether the outcome is of a sort that has a mean."""
        return True

    @property
    def always_compares(self) -> bool:
        """Whether, with no `means` chosen, the first category stands in."""
        return False

    def grouping(self, data: Dataset) -> tuple[str, ...]:
        """The categories whose means are wanted."""
        if self.means or not self.always_compares:
            return tuple(dict.fromkeys(self.means))
        names = (name for name in columns_in(getattr(self, "terms")) if name in data and name != self.within)  # noqa: B009
        return tuple(name for name in names if data[name].kind is Kind.CATEGORY)[:1]
