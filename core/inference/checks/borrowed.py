"""Linear regressions as parts of a larger analysis, which takes over their checks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import msgspec

from core.analysis import Context, analysis_named
from core.analysis.result import Result
from core.inference.checks.evidence import offer_for
from core.inference.checks.verdict import SEVERITY
from core.models.linear import LinearFit
from core.options.base import Options, as_saved
from core.results.findings import PlotOffer
from core.results.notice import AddAnalysis, ChangeOptions, Notice, Remedy


@dataclass(frozen=True, eq=False)
class Part:
    options: Options
    result: Result
    fit: LinearFit

    @classmethod
    def of(cls, context: Context, **settings: Any) -> "Part":
        linear = analysis_named("linear")
        options = linear.options().changed(**settings)
        result = linear.run(options, context)
        assert isinstance(result.fit, LinearFit)
        return cls(options, result, result.fit)

    def remedy(self, remedy: Remedy, shared: set[str]) -> Remedy:
        """A change that the larger analysis has no option for is tried in a regression of its own."""
        if not isinstance(remedy, ChangeOptions) or remedy.changes.keys() <= shared:
            return remedy
        options = as_saved(self.options.to_recipe() | remedy.changes)
        return AddAnalysis(f"{remedy.label}, in a regression", "linear", options, remedy.steps)

    def offer(self, key: str) -> PlotOffer | None:
        own = next((offer for offer in self.result.plots if offer.key == key), None)
        return own or offer_for(self.fit, key, self.options.columns_used())


def checks_of(parts: Sequence[Part], shared: set[str]) -> tuple[list[Notice], list[PlotOffer]]:
    """The worst of each check, and the plots of evidence. `shared` are the options that the larger analysis has too."""
    worst: Mapping[str, tuple[Part, Notice]] = {
        notice.code: (part, notice)
        for level in SEVERITY
        for part in parts
        for notice in part.result.findings.notices
        if notice.level == level and not notice.code.startswith("rows_")
    }
    notices, plots = [], dict[str, PlotOffer]()
    for part, notice in worst.values():
        noun = part.fit.outcome.column.noun
        offer = part.offer(notice.plot) if notice.plot else None
        if offer and len(parts) > 1:
            offer = replace(offer, key=f"{noun}|{offer.key}", title=f"{noun}: {offer.title}")
        plots |= {offer.key: replace(offer, panel=1)} if offer else {}
        placed = notice.between(f"In the regression of {noun}: " * (notice.level != "passed" and len(parts) > 1))
        remedies = tuple(part.remedy(each, shared) for each in notice.remedies)
        notices.append(msgspec.structs.replace(placed, plot=offer.key if offer else "", remedies=remedies))
    return notices, list(plots.values())
