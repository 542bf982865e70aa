"""Whether a factor model fits, and whether its estimates can be trusted."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from core import words
from core.analyses.cfa.options import ConfirmatoryOptions
from core.analyses.cfa.study import Study, solved
from core.errors import UserError
from core.inference.multivariate.items import COARSE, ENOUGH_ROWS
from core.results.notice import AddAnalysis, ChangeOptions, Level, Notice, Remedy, warning
from core.task import Task

# The limits of a good fit (Hu and Bentler 1999) and of a fair one (Browne and Cudeck 1992).
LIMITS = {"cfi": (0.95, 0.9), "tli": (0.95, 0.9), "rmsea": (0.06, 0.08), "srmr": (0.08, 0.1)}
GRADES = ("good", "fair", "poor")
_WEAK, _ALIKE, _HEAVY, _POOR_RMSEA = 0.3, 0.85, 1.15, 0.1


def grades(study: Study) -> dict[str, int]:
    """Places in `GRADES`, for the indices as they are printed."""
    return {
        key: sum((round(study.fit[key], 3) - limit) * (good - fair) < 0 for limit in (good, fair))
        for key, (good, fair) in LIMITS.items()
        if np.isfinite(study.fit[key])
    }


def is_unsure(study: Study) -> bool:
    """Whether chance could explain a fit that looks bad, or hide one that is."""
    if max(grades(study).values()):
        return study.fit["p"] >= 0.05
    return study.items.n < ENOUGH_ROWS or study.fit["rmsea_high"] > _POOR_RMSEA


def _explore(study: Study) -> Remedy:
    return AddAnalysis("Explore the factors", "factor_analysis", {"columns": list(study.items.names)})


def _recipe(options: ConfirmatoryOptions) -> tuple[dict[str, list[str]], list[list[str]]]:
    return {name: list(own) for name, own in options.factors.items()}, [list(pair) for pair in options.correlated]


def fits(study: Study, options: ConfirmatoryOptions, task: Task) -> Notice:
    check = partial(Notice, code="poor_fit", title="The model fits", plot="residuals")
    if not study.fit["df"]:
        return check(level="not_checked", text="With no degrees of freedom, any data would fit.")
    if is_unsure(study):
        return check(level="not_checked", text="There are too few rows to tell a good fit from a poor one.")
    if not (worst := max(grades(study).values())):
        return check(level="passed", text="CFI, TLI, RMSEA and SRMR are all within the usual limits.")
    text, remedies = "The factors leave some of the items' correlations unexplained.", [_explore(study)]
    for best in study.modifications[:1]:
        factors, pairs = _recipe(options)
        if best.is_loading:
            factors[best.other].append(best.item)
        else:
            pairs.append([best.item, best.other])
        try:
            solved(options.changed(factors=factors, correlated=pairs), study.items, task)
        except UserError:
            break
        how = (
            f"load on {words.quoted(best.other)} too"
            if best.is_loading
            else f"share error with {words.quoted(best.other)}"
        )
        text += f" Letting {words.quoted(best.item)} {how} would lower χ² most, by about {words.whole(best.index)}."
        remedies.insert(0, ChangeOptions(f"Allow {best.label}", {"factors": factors, "correlated": pairs}))
    advice = "Change the model only where that makes sense, and say so: it is then no longer a test of your theory."
    level: Level = "warning" if worst > 1 else "borderline"
    title = "Poor fit" if worst > 1 else "The fit is only fair"
    return check(level=level, title=title, text=text, advice=advice, remedies=tuple(remedies))


def improper(study: Study) -> str:
    """What is impossible about the solution, if anything."""
    _, phi, theta = study.solution.matrices
    if names := study.items.named(np.diag(theta) <= 0):
        held = "had to be held at zero" if study.solution.bounded else "is negative"
        return f"The error variance of {words.quoted_listing(names)} {held} (a Heywood case)."
    if np.linalg.eigvalsh(phi)[0] <= 0:
        return "The correlations between the factors are impossible, so some of them are really one."
    return "The correlations between the residuals are impossible." * bool(np.linalg.eigvalsh(theta)[0] <= 0)


def estimates(study: Study) -> Iterator[Notice]:
    pattern, explore = study.solution.pattern, (_explore(study),)
    if fault := improper(study):
        text = f"{fault} It comes of a wrong model, too few rows, or a factor with too few good items."
        yield warning("heywood", "Impossible estimates", text, "paths", explore)
        return
    yield Notice(code="heywood", level="passed", title="Possible estimates", text="No Heywood case.", plot="paths")
    loadings, between, _ = pattern.split(np.abs(study.standardized.value))
    check = partial(Notice, code="weak_items", plot="paths")
    if weak := study.items.named(np.setdiff1d(pattern.loadings[:, 0], pattern.loadings[loadings >= _WEAK, 0])):
        text = f"No standardised loading reaches {words.exact(_WEAK)} for {words.quoted_listing(weak)}."
        yield check(level="borderline", title="Weak items", text=text)
    else:
        yield check(
            level="passed", title="Every item loads", text=f"Each has a loading of {words.exact(_WEAK)} or more."
        )
    if len(between):
        check = partial(Notice, code="distinct_factors", plot="paths")
        pair = words.quoted_listing(study.factors[f] for f in pattern.correlations[between.argmax()])
        text = f"The closest factors, {pair}, have a correlation of size {words.fixed(between.max(), 2)}."
        alike = (between > _ALIKE) | (between + 2 * pattern.split(study.standardized.se)[1] > 1)
        if alike.any():
            yield check(level="borderline", title="Factors may be one", text=text, remedies=explore)
        else:
            yield check(level="passed", title="Distinct factors", text=text)


def distribution(study: Study, options: ConfirmatoryOptions) -> Iterator[Notice]:
    items, p = study.items, len(study.items.r)
    if coarse := items.having_at_most(COARSE):
        text = f"With {COARSE} points or fewer, {words.quoted_listing(coarse)} will have loadings that are too low."
        changes = {"columns": list(items.names), "correlation": "polychoric"}
        remedies = (AddAnalysis("Explore, by polychoric correlations", "factor_analysis", changes),) * (
            len(coarse) == p
        )
        yield Notice(code="coarse_items", level="note", title="Few points on the scale", text=text, remedies=remedies)
    if options.robust:
        return
    # Mardia's (1970) kurtosis, over what bell-shaped items give.
    n, distances = items.n, squared_distances(study)
    ratio = float(items.measures.mean(distances**2)) / (p * (p + 2) * (n - 1) / (n + 1))
    clear = (ratio - 1) * np.sqrt(n * p * (p + 2) / 8) > 2.58
    check = partial(Notice, code="heavy_tails", title="No heavy tails", plot="tails")
    text = f"Mardia's kurtosis is {words.fixed(ratio, 2)} times that of bell-shaped items."
    if clear and ratio > 1 + (_HEAVY - 1) / 3:
        text += " So χ² is too large and the intervals too narrow."
        level: Level
        level, remedy = (
            "warning" if ratio > _HEAVY else "borderline",
            ChangeOptions("Use robust tests", {"robust": True}),
        )
        yield check(level=level, title="Heavy tails", text=text, remedies=(remedy,))
    else:
        yield check(level="passed" if ratio < _HEAVY else "not_checked", text=text)


def squared_distances(study: Study) -> np.ndarray:
    """Mahalanobis's, of each row from the centre."""
    z, n = study.items.z, study.items.n
    return np.einsum("ij,ij->i", z @ np.linalg.inv(study.items.r), z) * n / (n - 1)
