"""Whether a curve can be trusted."""

from collections.abc import Iterator

import numpy as np
from scipy import special

from core import words
from core.analyses.curve.sentences import controls_left_out, named, why_not
from core.analyses.curve.study import Curves
from core.arrays import Bools, Floats
from core.data.groupings import could_be_runs, could_group_rows
from core.data.headings import says_run
from core.inference.checks.evidence import group_codes, groups_plot_key
from core.inference.checks.verdict import fault, not_checked, passed, standing
from core.inference.curves.runs import FALSE_ALARM, differing, holds_curves
from core.results.notice import ChangeOptions, ExcludeRows, Level, Notice, Remedy, pack_ids, warning

CURVE, RESIDUALS = "curve", "residuals"
_FEWEST_POINTS = 12
# How far the curve may stop short of a plateau, as a share of its whole rise: to warn, and to doubt.
_FAR_SHORT, _SHORT = 0.25, 0.15
# The share of the residual variance that runs must account for, to matter.
_LEAST_SHARE = 0.05


def _where(curves: Curves, which: Bools) -> str:
    return f" for {named(curves, which)}" * (curves.fit.curves > 1)


def _other_shapes(curves: Curves) -> tuple[Remedy, ...]:
    better = [each.fit.shape for each in curves.ranking[:1] if each.fit.shape is not curves.shape]
    if better:
        return (ChangeOptions(f"Fit {better[0].noun}", {"shape": better[0].key}),)
    return () if curves.ranking else (ChangeOptions("Compare the shapes", {"rank": True}),)


def _constraining(curves: Curves, keys: list[str]) -> tuple[Remedy, ...]:
    """What would supply the information that the data lack about these parameters."""
    options, shape, y = curves.options, curves.shape, curves.points.y
    levels = [each for each in shape.parameters if each.plateau and each.key not in options.fixed]
    found: list[Remedy] = []
    for each in (each for each in levels if each.key in keys):
        estimate = np.nanmedian(np.append(curves.estimates[each.key].value, y.mean()))
        is_low = each.key == "bottom" or (each.key != "top" and estimate < y.mean())
        if y.min() > -0.2 * y.max() and (is_low or 50 < y.max() < 125):
            fixed = options.fixed | {each.key: 0.0 if is_low else 100.0}
            found.append(
                ChangeOptions(f"Fix {each.label} at {0 if is_low else 100}", {"shape": shape.key, "fixed": fixed})
            )
    if apart := curves.plateaus_to_share:
        label = "Share the plateaus" if len(apart) > 1 else f"Share {apart[0].label}"
        shared = [*options.shared, *(each.key for each in apart)]
        found.append(ChangeOptions(label, {"shape": shape.key, "shared": shared}))
    return (*found, *_other_shapes(curves))


def _failures(curves: Curves) -> Iterator[Notice]:
    if (failed := ~curves.fit.settled).any():
        text = f"There is no fit{_where(curves, failed)}: {why_not(curves, int(failed.argmax()))}."
        advice = "Fix a parameter whose value you know, choose a simpler shape, or measure a wider range."
        keys = [curves.shape.names[j] for j in np.flatnonzero(curves.fit.adrift.any(1))]
        yield warning("not_converged", "The fit failed", text, CURVE, _constraining(curves, keys), advice)


@np.errstate(all="ignore")
def _plateaus(curves: Curves) -> Iterator[Notice]:
    fit, gaps = curves.fit, {}
    for j, each in enumerate(curves.shape.parameters):
        if each.plateau and fit.free[j]:
            distance = np.abs(fit.fitted - curves.estimates[each.key].value)
            nearest = distance.min() if fit.problems.shared[j] else distance.min(0)
            gaps[each] = np.nan_to_num(nearest / distance.max(0))
    if not gaps:
        return
    worst = max(gaps, key=lambda each: gaps[each].max())
    if (gap := gaps[worst]).max() < _SHORT:
        yield Notice(code="plateau", level="passed", title="Plateaus reached", text="The points level off.", plot=CURVE)
        return
    text = (
        f"The points stop {words.percent(gap.max())} short of the fitted {worst.label}{_where(curves, gap >= _SHORT)}. "
        "That level, and all that is measured from it, rests on the shape and not on data."
    )
    remedies = _constraining(curves, [worst.key])
    level: Level = "warning" if gap.max() > _FAR_SHORT and remedies else "borderline"
    yield Notice(code="plateau", level=level, title="Plateau not reached", text=text, plot=CURVE, remedies=remedies)


def _pinned_down(curves: Curves) -> Notice:
    fit, vague, pressed = curves.fit, {}, []
    for j, key in enumerate(curves.shape.names):
        each = curves.estimates[key]
        if each.is_vague.any():
            vague[key] = each.is_vague
        if fit.free[j] and np.isin(fit.theta[j, fit.settled], [fit.problems.low[j], fit.problems.high[j]]).any():
            pressed.append(curves.label(each.parameter))
    if vague:
        which = words.listing([curves.label(curves.estimates[key].parameter) for key in vague])
        text = f"Very different values of {which} fit about as well{_where(curves, np.any(list(vague.values()), 0))}."
        return warning("undetermined", "Not pinned down", text, CURVE, _constraining(curves, list(curves.shape.names)))
    if pressed:
        text = f"The best fit has {words.listing(pressed)} at a bound, so the bound sets the value and not the data."
        return Notice(code="undetermined", level="borderline", title="At a bound", text=text, plot=CURVE)
    return Notice(
        code="undetermined", level="passed", title="Parameters pinned down", text="Each interval has two ends."
    )


def _lack_of_fit(curves: Curves) -> Notice:
    """Against replicates where there are some, and otherwise by the likeness of neighbouring residuals."""
    fit = curves.fit if curves.fit.settled.all() else curves.fit.of_curves(np.flatnonzero(curves.fit.settled))
    cells = fit.cells
    n, distinct, pure = cells.counts.sum(), cells.distinct.sum(), cells.pure_error.sum()
    if fit is curves.fit and curves.anchor:
        # A control is one mean, however many curves have a share of it.
        points = curves.points
        bare = np.setdiff1d(np.flatnonzero(points.anchor >= 0), points.curve[points.own][points.x[points.own] == 0])
        distinct -= len(bare) - len(np.unique(points.anchor[bare]))
    if distinct - fit.size >= 1 and n - distinct >= max(4, distinct / 4) and pure > 0:
        ratio = (fit.rss.sum() - pure) / (distinct - fit.size) / (pure / (n - distinct))
        p, size = special.fdtrc(distinct - fit.size, n - distinct, max(ratio, 0)), (1 - pure / fit.rss.sum()) / 0.05
        text = "The means lie further from the curve than their replicates' scatter explains"
    elif distinct - fit.size >= _FEWEST_POINTS:
        residuals = np.sqrt(cells.weights) * (cells.mean - fit.fitted)
        likeness = (residuals[1:] * residuals[:-1]).sum() / (residuals**2).sum()
        p, size = special.ndtr(-(likeness + fit.size / distinct) * np.sqrt(distinct)), likeness / 0.1
        text = "The points lie in long runs above and below the curve"
    else:
        return not_checked("nonlinear", "That takes replicates, or more values of X.", RESIDUALS)
    if (level := standing(p, FALSE_ALARM, size)) == "passed":
        return passed("nonlinear", "The points follow this shape.", RESIDUALS)
    text += f" ({words.p_statement(p)})."
    return fault(level, "nonlinear", "Lack of fit", text, RESIDUALS, _other_shapes(curves))


def _spread(curves: Curves, kept: Bools) -> Notice:
    """Glejser's (1969) test, on the curve's height."""
    counts, sizes, heights = curves.points.counts[kept], np.abs(curves.standardised[kept]), curves.fitted[kept]
    (across, together), (_, own) = np.cov(heights, sizes, aweights=counts, ddof=0)
    if (n := counts.sum()) - curves.fit.size < _FEWEST_POINTS or not across * own > 0:
        return not_checked("unequal_variance", "There are too few points to tell.", RESIDUALS)
    r, middle = np.clip(together / np.sqrt(across * own), -0.999, 0.999), np.average(sizes, weights=counts)
    p = 2 * special.stdtr(n - 2, -abs(r) * np.sqrt((n - 2) / (1 - r * r)))
    if (level := standing(p, FALSE_ALARM, abs(together) / across * np.ptp(heights) / middle / 0.6)) == "passed":
        return passed("unequal_variance", "The spread about the curve is as assumed.", RESIDUALS)
    power = curves.options.power + (1 if r > 0 else -1)
    other = {0: ("Drop the weights", "none"), 1: ("Weight by 1/Y", "mean"), 2: ("Weight by 1/Y²", "square")}
    offered = [each for each in other if (each - power) * r >= 0 and heights.min() > 0]
    remedies = tuple(ChangeOptions(other[each][0], {"weighting": other[each][1]}) for each in offered)
    text = f"The points spread {'more' if r > 0 else 'less'} where the curve is high ({words.p_statement(p)})."
    if curves.options.runs:
        text += " Weights could sharpen each run's estimates, but the intervals across runs hold without them."
        return Notice(
            code="unequal_variance", level="note", title="Uneven spread", text=text, plot=RESIDUALS, remedies=remedies
        )
    return fault(level, "unequal_variance", "Uneven spread", text, RESIDUALS, remedies)


@np.errstate(all="ignore")
def _outliers(curves: Curves, kept: Bools) -> Notice:
    """Studentised residuals, with Bonferroni's correction."""
    fit, points = curves.fit, curves.points
    leverage = fit.variance_of(fit.at(fit.cells.x)[1]) * fit.cells.precision / fit.variance
    squares = curves.standardised**2 / (1 - leverage[points.places, points.curve]).clip(1e-6)
    df = fit.df[points.curve]
    if df.max() < 4:
        return not_checked("outlier", "There are too few points to tell.", RESIDUALS)
    p, far = np.ones(len(df)), squares > 2
    f = squares[far] * (df[far] - 1) / (df - squares)[far].clip(1e-12)
    p[far] = special.fdtrc(1, df[far] - 1, f) * points.counts[kept].sum()
    if (level := standing(least := np.nanmin(p, initial=1), FALSE_ALARM)) == "passed":
        return passed("outlier", "No point lies far from its curve.", RESIDUALS)
    rows = np.unique(points.rows[p <= max(least, FALSE_ALARM)])
    text = f"Far from the curve: {points.data.name_rows(rows)}."
    ids, advice = pack_ids(points.data.row_ids[rows]), "Exclude a point only if something went wrong with it."
    return fault(
        level, "outlier", "Outliers", text, RESIDUALS, (ExcludeRows("Exclude"),), packed_row_ids=ids, advice=advice
    )


@np.errstate(all="ignore")
def _grouped(curves: Curves, kept: Bools) -> Notice | None:
    """
    A run may differ in any parameter. Other columns are tested for a shift alone, since uneven spread would often make
    technical replicates seem to differ in shape.
    """
    fit, points, options, data = curves.fit, curves.points, curves.options, curves.points.data
    used, by = (
        (options.outcome, *options.beside, options.x, options.group),
        [data[options.group]] if options.group else [],
    )
    tried = {}
    for column in dict.fromkeys([*could_be_runs(data), *could_group_rows(data)]):
        some = kept & ~column.blank[points.rows]
        rows, at = points.rows[some], (points.places[some], points.curve[some])
        if column.name in used or says_run(column) == "technical" or not holds_curves(column, points.along, by, rows):
            continue
        basis: Floats = np.ones((1, len(rows)))
        if says_run(column) == "run":
            basis = np.nan_to_num(fit.at(fit.cells.x)[1] * np.sqrt(fit.cells.precision))[fit.free][:, *at]
        run = np.unique(group_codes(column, rows), return_inverse=True)[1]
        if found := differing(curves.standardised[some], points.counts[some], basis, at[1], run, fit.size):
            tried[column.name] = found
    for name, (p, share) in sorted(tried.items(), key=lambda each: each[1][0])[:1]:
        if (level := standing(p * len(tried), FALSE_ALARM, share / _LEAST_SHARE, FALSE_ALARM)) == "passed":
            return passed("grouped", f"The curve does not clearly differ with {words.quoted_listing(tried, 'or')}.")
        text = (
            f"Rows with the same {words.quoted(name)} miss the fit alike: it accounts for {words.percent(share)} of "
            "what is unexplained. The points are taken as independent, so the intervals and p-values may be well off."
        )
        remedies = [ChangeOptions(f"Repeated in {name}", {"runs": name})]
        remedies += [ChangeOptions(f"A curve for each {name}", {"group": name})] * (not options.group)
        return fault(level, "grouped", "Rows come in groups", text, groups_plot_key(name), tuple(remedies))
    return None


def checks_of(curves: Curves) -> Iterator[Notice]:
    yield from _failures(curves)
    if text := controls_left_out(curves):
        yield Notice(code="control_unused", level="note", title="Control not used", text=text, plot=CURVE)
    if not curves.fit.settled.any():
        return
    yield from _plateaus(curves)
    if curves.fit.is_exact[curves.fit.settled].all():
        text = "The curve goes through every point, so its intervals mean nothing."
        yield Notice(code="perfect_fit", level="note", title="Perfect fit", text=text)
        return
    kept = np.isfinite(curves.standardised)
    if not curves.options.runs and (grouped := _grouped(curves, kept)):
        yield grouped
    yield from (_pinned_down(curves), _lack_of_fit(curves), _spread(curves, kept), _outliers(curves, kept))
