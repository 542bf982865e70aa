"""Whether the factors can be trusted, and the way on from each to its scale."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from core import words
from core.analyses.factor_analysis.options import FactorOptions
from core.analyses.factor_analysis.study import Study, most_factors
from core.inference.multivariate.items import COARSE, ENOUGH_ROWS
from core.results.notice import AddAnalysis, ChangeOptions, Notice, warning
from core.stats.factors.reliability import against_the_rest
from core.stats.factors.rotation import SALIENT

_UNACCEPTABLE_KMO, _FAIR_KMO, _LEFT_OVER, _FEWEST_ITEMS = 0.5, 0.6, 0.05, 3


def _removing(study: Study, names: list[str], options: FactorOptions) -> tuple[ChangeOptions, ...]:
    kept = [name for name in study.items.names if name not in names]
    possible = most_factors(max(len(kept), 1)) >= (options.factors or 1)
    return (ChangeOptions(f"Remove {words.listing(names, most=3)}", {"columns": kept}),) * possible


def factorable(study: Study, options: FactorOptions, kmo: float, each: np.ndarray, p: float) -> Notice:
    """`p` is that of Bartlett's test of sphericity."""
    check = partial(Notice, code="factorable", title="The items share enough", plot="correlations")
    text = f"KMO is {words.fixed(kmo, 2)}, where {words.exact(_FAIR_KMO)} is the usual least, and Bartlett's test that "
    text += f"the items are unrelated gives {words.p_statement(p)}."
    if kmo >= _FAIR_KMO and p < 0.05:
        return check(level="passed", text=text)
    remedies = _removing(study, [study.items.names[each.argmin()]], options)
    if kmo >= _UNACCEPTABLE_KMO and p < 0.05:
        return check(level="borderline", title="The items share little", text=text, remedies=remedies)
    return warning("factorable", "The items share too little", text, "correlations", remedies)


def enough_factors(study: Study) -> Notice:
    count, p, n = len(study.keys), len(study.r), study.items.n
    check, wanted = partial(Notice, code="factor_count", plot="scree"), min(study.suggested, most_factors(p))
    found = f"Parallel analysis suggests {words.count(study.suggested, 'factor')}"
    if wanted not in (0, count):
        remedy = ChangeOptions(f"Use {wanted}", {"factors": None})
        title = f"Perhaps too {'few' if count < wanted else 'many'} factors"
        return check(level="borderline", title=title, text=f"{found}, not {count}.", remedies=(remedy,))
    left = np.sqrt(np.sum(study.extraction.residuals(study.r) ** 2) / (p * p - p))
    more = (ChangeOptions(f"Try {count + 1}", {"factors": count + 1}),) * (count < most_factors(p))
    if study.suggested > count or left > max(_LEFT_OVER, n**-0.5):
        text = f"{found}, and the correlations are typically missed by {words.fixed(left, 2)}."
        return check(level="borderline", title="Perhaps too few factors", text=text, plot="residuals", remedies=more)
    if not study.suggested or p <= _FEWEST_ITEMS or n < ENOUGH_ROWS:
        return check(level="not_checked", title="Number of factors", text="Too few rows or related items to tell.")
    return check(level="passed", title="Number of factors", text=f"{found}, and little correlation is left over.")


def solution(study: Study, options: FactorOptions) -> Iterator[Notice]:
    items, count = study.items, len(study.keys)
    fewer = (ChangeOptions(f"Try {words.count(count - 1, 'factor')}", {"factors": count - 1}),) * (count > 1)
    if not study.extraction.converged:
        text = "The search for the loadings did not settle, so they may be wrong."
        yield warning("not_converged", "No settled solution", text, "loadings", fewer)
    elif names := items.named(study.extraction.heywood):
        text = (
            f"The factors leave no error at all in {words.quoted_listing(names)}, which is hardly possible. It comes "
            "of too many factors, too few rows, or nearly identical items."
        )
        yield warning("heywood", "Heywood case", text, "loadings", (*fewer, *_removing(study, names[:1], options)))
    else:
        yield Notice(code="heywood", level="passed", title="No Heywood case", text="Every item keeps some error.")
    check = partial(Notice, code="simple_structure", plot="loadings")
    salient = (np.abs(study.rotated.pattern) >= SALIENT).sum(axis=1)
    homeless, shared = items.named(salient == 0), items.named(salient > 1)
    thin = [key for key, own in zip(study.keys, study.members, strict=True) if len(own) < _FEWEST_ITEMS]
    faults = {"On no factor": homeless, "On several": shared, "Factors with under three items": thin}
    least = f"Counting loadings of {words.exact(SALIENT)} or more"
    if told := [f"{fault}: {words.listing(names)}." for fault, names in faults.items() if names]:
        remedies = (*fewer * bool(thin), *(_removing(study, homeless, options) if homeless else ()))
        text = f"{least}, not every item has one clear place. {' '.join(told)}"
        yield check(level="borderline", title="Unclear items", text=text, remedies=remedies)
    else:
        yield check(level="passed", title="Each item has one factor", text=f"{least}, each item is on just one.")


def about_correlations(study: Study, options: FactorOptions) -> Iterator[Notice]:
    if study.was_smoothed:
        text = "The polychoric correlations contradict each other, as happens with rare answers, and were smoothed."
        remedy = ChangeOptions("Use Pearson's", {"correlation": "pearson"})
        yield warning("smoothed", "Correlations were adjusted", text, "correlations", (remedy,))
    if options.correlation == "pearson" and len(study.items.having_at_most(COARSE)) == len(study.r):
        text = f"No item has more than {COARSE} points, so Pearson's correlations understate the loadings."
        remedy = ChangeOptions("Use polychoric", {"correlation": "polychoric"})
        yield warning("coarse_items", "Few points on the scale", text, "correlations", (remedy,))


def scales(study: Study) -> list[Notice]:
    remedies = []
    for key, own, loadings in zip(study.keys, study.members, study.rotated.pattern.T, strict=True):
        if len(own) > 1:
            places = np.sort(own)
            names, reverse = study.items.named(places), study.items.named(places[against_the_rest(loadings[places])])
            label = f"{key}: {words.listing(names, most=2)}"
            remedies.append(AddAnalysis(label, "reliability", {"columns": names, "reverse": reverse}))
    advice = "Each button takes a factor's items, reverses those that run the other way, and checks their reliability."
    notice = Notice(code="scales", level="note", title="Build a scale", text="", advice=advice, remedies=(*remedies,))
    return [notice] * bool(remedies)
