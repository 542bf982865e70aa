"""What the user can set for a scale, and the step that scores it."""

import re
from os.path import commonprefix
from typing import Annotated

from core import words
from core.data.dataset import Dataset
from core.errors import UserError
from core.inference.multivariate.options import columns_field
from core.inference.regression.options import Confidence
from core.options.base import Options
from core.options.fields import ChoiceField, NumberField, TextField
from core.steps.across import Scale
from core.steps.fields import SubsetField

_SCORE = "The score"
_END = "Reversed items are turned round between the two ends. Left empty, it is the {} answer to any item."


class ScaleOptions(Options, frozen=True, kw_only=True):
    columns: Annotated[tuple[str, ...], columns_field("Items", "The questions that should measure one thing.", 2)] = ()
    reverse: Annotated[tuple[str, ...], SubsetField("Reverse", "Tick the items on which high means low.")] = ()
    name: Annotated[str, TextField("Name of the score", "Left empty, it is named for the items.", only_shown=True)] = ""
    statistic: Annotated[
        str, ChoiceField("Score by", "How a row's items combine.", {"mean": "Mean", "sum": "Sum"}, section=_SCORE)
    ] = "mean"
    fewest: Annotated[
        int | None,
        NumberField(
            "Answers needed",
            "A row with fewer answers gets no score. One with enough gets the mean of those that it has.",
            1,
            whole=True,
            placeholder="all",
            section=_SCORE,
            applies=lambda options: options.statistic == "mean",
        ),
    ] = None
    lowest: Annotated[
        float | None,
        NumberField("Lowest possible answer", _END.format("lowest"), placeholder="as seen", section=_SCORE),
    ] = None
    highest: Annotated[
        float | None,
        NumberField("Highest possible answer", _END.format("highest"), placeholder="as seen", section=_SCORE),
    ] = None
    confidence: Confidence = 0.95

    @property
    def score_name(self) -> str:
        """Items such as "worry 1" and "worry 2" give "worry score"."""
        stem = commonprefix(self.columns) if len(self.columns) > 1 else ""  # noqa: RUF071
        mid_word = stem[-1:].isalpha() and any(name[len(stem) :][:1].islower() for name in self.columns)
        stem = re.sub(r"[\W\d_]*$", "", re.sub(r"[^\W\d_]*$", "", stem) if mid_word else stem)
        return self.name or f"{stem or 'Scale'} score"

    def step(self, data: Dataset) -> Scale:
        items = [data[name] for name in self.columns_used()]
        answers = {item.name: item.values[data.in_use & ~item.blank] for item in items}
        seen = [end for own in answers.values() for end in (own.min(), own.max())]
        # An ordered scale has its ends even if nobody chose them.
        seen += [score for item in items if item.ordered for _, score in item.level_codes]
        lowest = float(min(seen)) if self.lowest is None else self.lowest
        highest = float(max(seen)) if self.highest is None else self.highest
        for name, own in answers.items():
            if len(off := own[(own < lowest) | (own > highest)]):
                raise UserError(
                    f"{words.quoted(name)} has the answer {words.exact(off[0])}, which is off a scale "
                    f"of {words.exact(lowest)} to {words.exact(highest)}. Make such answers blank, or change the ends."
                )
        fewest = self.fewest if self.statistic == "mean" else None
        if fewest and fewest > len(items):
            raise UserError(f"{fewest} answers are needed, but there are only {len(items)} items. Ask for fewer.")
        return Scale(
            name=self.score_name,
            columns=self.columns_used(),
            reverse=self.reverse,
            statistic=self.statistic,
            fewest=fewest,
            lowest=lowest,
            highest=highest,
        )
