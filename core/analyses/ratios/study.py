"""What can be set for a table of ratios, and all that is estimated for it."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from core import words
from core.analyses.ratios.blocks import Block, Found, blocks_of, crude_of
from core.analyses.ratios.risks import Risks, gives_risks
from core.analyses.ratios.subgroups import Subgroups
from core.analysis import Context, ModelSource
from core.errors import UserError
from core.inference.probing.fields import Choices, EffectField, EffectName
from core.inference.probing.model import ProbeOptions, confidence_of, probed
from core.models.base import Model
from core.models.scale import Scale
from core.options.fields import CATEGORIES, NUMBERS, ColumnsField, FlagField
from core.options.models import outcomes_of


class RatiosOptions(ProbeOptions, frozen=True, kw_only=True):
    effect: Annotated[
        EffectName | None, EffectField("Effect", "The comparison that the answer, and any subgroups, are about.")
    ] = None
    subgroups: Annotated[
        tuple[str, ...],
        ColumnsField(
            "Within subgroups of",
            "The effect is estimated in each group of these columns. A number is split at its median.",
            CATEGORIES + NUMBERS,
            fewest=0,
        ),
    ] = ()
    risks: Annotated[
        bool,
        FlagField(
            "Risk differences and risk ratios",
            "From a model of a yes or no. Not for a case-control study, whose share of cases was set by design.",
        ),
    ] = False


@dataclass(frozen=True, eq=False)
class Study:
    model: ModelSource
    fit: Model
    blocks: list[Block]
    adjusted: list[Found]
    # Empty if nothing is allowed for.
    crude: list[Found]
    # The effect in question: the place of its block, and of its comparison there.
    lead: tuple[int, int]
    choices: Choices
    subgroups: list[Subgroups]
    risks: list[Risks]

    @property
    def confidence(self) -> float:
        return confidence_of(self.model)

    @property
    def scale(self) -> Scale:
        return self.fit.equations[0].scale

    @property
    def measure(self) -> str:
        return self.scale.ratio or ("Coefficient" if self.scale.line else "Difference")

    @property
    def is_split(self) -> bool:
        return bool(getattr(self.model.options, "split_at", ()))

    @classmethod
    def of(cls, options: RatiosOptions, context: Context) -> "Study":
        task = context.task
        model, named = probed(options, context, task.part(0, 0.1))
        fit, title = named.fit, words.quoted(model.title)
        if len(fit.equations) != 1 or not fit.has_wald_intervals or not fit.predictors:
            lack = "a ratio for each level of its outcome" if len(fit.equations) > 1 else "no effects with intervals"
            raise UserError(f"{title} has {lack}. Its own table of coefficients is the one to report.")
        if options.risks and not gives_risks(fit):
            raise UserError(
                f"Risks need a model of a yes or no with no matched sets or random effects, which {title} is not. "
                "Turn off “Risk differences and risk ratios”."
            )
        if own := {*options.subgroups} & {*outcomes_of(model.options), getattr(model.options, "status", "")}:
            raise UserError(f"{words.quoted_listing(own)} is part of the outcome, so it cannot make subgroups.")
        blocks = blocks_of(fit)
        adjusted = [block.found_in(fit) for block in blocks]
        is_adjusted = any(block.crude_terms != fit.design.terms for block in blocks)
        crude = crude_of(fit, blocks, task.part(0.1, 0.6)) if is_adjusted else []
        lead, choices = _lead(blocks, adjusted, options.effect, getattr(model.options, "of_interest", None), title)
        names, part = list(dict.fromkeys(options.subgroups)), task.part(0.6, 0.9)
        subgroups = [
            Subgroups.of(blocks[lead[0]], lead[1], model.reading(context.data)[name], part.share(done, len(names)))
            for done, name in enumerate(names)
        ]
        overall = [Block(fit, variable, {}) for variable in fit.predictors] * options.risks
        risks = [Risks.of(block, task.part(0.9, 1).share(done, len(overall))) for done, block in enumerate(overall)]
        return cls(model, fit, blocks, adjusted, crude, lead, choices, subgroups, risks)


def _lead(
    blocks: list[Block], adjusted: list[Found], wanted: EffectName | None, of_interest: str | None, title: str
) -> tuple[tuple[int, int], Choices]:
    """Unless one is named, it is the clearest of the model's column of interest, or else of its first column."""
    places = [(i, line) for i, block in enumerate(blocks) for line in range(len(block.comparisons))]

    def name(block: Block, line: int) -> EffectName:
        own = {} if block.is_straight else {block.variable.name: block.levels[line + 1]}
        at = {name: block.fit.design.data[name].spoken(value) for name, value in block.at.items()}
        return EffectName((block.variable.name,), own | at)

    names = [name(blocks[i], line) for i, line in places]
    first = of_interest if any(of_interest in each.term for each in names) else blocks[0].variable.name
    asked = wanted or EffectName((first or "",))
    fitting = [
        i for i, own in enumerate(names) if own.term == asked.term and asked.levels.items() <= own.levels.items()
    ]
    if not fitting:
        said = words.quoted(": ".join([*asked.term, *asked.levels.values()]))
        raise UserError(f"{title} has no effect {said}. Choose another under “Effect”.")
    clearness = np.nan_to_num(np.abs(np.concatenate([found.each.statistic for found in adjusted])), nan=-1)
    lead = max(fitting, key=lambda place: clearness[place].round(8))
    return places[lead], Choices(tuple(blocks[i].label(line) for i, line in places), tuple(names), lead)
