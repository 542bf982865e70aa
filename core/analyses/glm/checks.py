"""Whether a generalized linear model can be trusted, and the remedy where it cannot."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import special

from core import words
from core.analyses.glm.fit import GlmFit
from core.analyses.glm.likelihood_fit import LikelihoodFit
from core.analyses.glm.sentences import is_table_of_counts
from core.arrays import Floats
from core.data.column import Kind
from core.design.terms import term_label, with_term
from core.design.variable import Variable
from core.errors import UserError
from core.regression.curvature import bends_to_try, evidence_for, missed_curve
from core.regression.effect_plots import effect_plot_key
from core.regression.grouping import Clusters, clusters_in
from core.regression.redundancy import removal
from core.regression.residual_checks import LEAST_SHIFT, influence_check, outlier_check, outlying, surprise_needed
from core.regression.side_effects import LENIENCE, without_side_effects
from core.results.notice import ChangeOptions, Notice, level_for, pack_ids, warning
from core.stats.estimates import Coefficients
from core.stats.families import LARGEST_SHAPE
from core.stats.influence import Influence
from core.stats.sampling import largest
from core.task import Task

# The chances that a sound model is called overdispersed, or is said to miss a curve or a grouping.
_FALSE_SPREAD, _FALSE_CURVE, _FALSE_GROUPING = 0.025, 0.05, 0.002
# In few rows, overdispersion needs more of the allowance.
_FEW_DF, _FALSE_CURVE_IN_FEW = 60, 0.03
# Single yes/no outcomes have few other checks. But in few rows, and above all with few events, sound ones separate.
_FALSE_YES_NO_CURVE, _FALSE_YES_NO_CURVE_IN_FEW, _FALSE_CURVE_IN_FEW_EVENTS = 0.06, 0.04, 0.005
_FEW_YES_NO_ROWS = 300
# A curve is judged against the rows' own spread if that is this unlikely under the family.
_DOUBTFUL_SPREAD = 0.05
# A grouping can be an ordinary term only with this many rows in each group, and no more groups than this.
_ROWS_A_GROUP, _MOST_GROUPS = 20, 100
_LEAST_OVERDISPERSION = 1.25
# In few rows, real overdispersion often shows in one row alone. So it is a side effect only if next to none is left.
_SPREAD_LENIENCE = 8
# As shares of the deviance, most of which no model of single yes/no outcomes can explain.
_LEAST_CURVATURE, _LEAST_YES_NO_CURVATURE = 0.02, 0.01
_EVENTS_A_COEFFICIENT, _FEWEST_EVENTS_A_COEFFICIENT = 10, 1
# A row that moves an estimate this many SEs, and decides it, matters even if it does not clearly go against the rest.
_GREAT_SHIFT = 3
_FAR_OUT, _MOST_REFITS = 0.5, 2


def _firth(fit: LikelihoodFit) -> tuple[ChangeOptions, ...]:
    if fit.options.firth or fit.options.family not in ("binomial", "poisson", "multinomial"):
        return ()
    return (ChangeOptions("Use Firth's fit", {"firth": True, "link": None}),)


def _simpler(fit: LikelihoodFit) -> tuple[ChangeOptions, ...]:
    """Without the last of the terms that need most coefficients."""
    design = fit.design
    return removal(fit, max(reversed(design.terms), key=lambda term: len(design.term_columns[term]), default=None))


def _data_plot(fit: LikelihoodFit, name: str = "") -> str:
    """The outcome against this column, or against the first."""
    names = [variable.name for variable in fit.predictors]
    return effect_plot_key(name if name in names else names[0]) if names else ""


def settling(fit: LikelihoodFit, equations: Sequence[Coefficients]) -> Notice:
    if fit.optimum.status == "converged":
        text = f"It took {words.count(fit.optimum.steps + 1, 'step')}, and no estimate runs away."
        return Notice(code="not_converged", level="passed", title="The fit settled", text=text)
    if fit.optimum.status == "separated":
        return _separation(fit, equations)
    safest = "logit" if fit.of_chances else "log"
    text = "The search for the best fit did not end at one. Try fewer terms, or look for extreme values."
    remedies = _simpler(fit)
    if isinstance(fit, GlmFit) and fit.model.link.key != safest:
        text = f"With the {fit.model.link.name} link the search for the best fit did not end at one."
        remedies = (ChangeOptions(f"Use the {safest} link", {"link": safest}),)
    return warning("not_converged", "The fit did not settle", text, _data_plot(fit), remedies)


def _separation(fit: LikelihoodFit, equations: Sequence[Coefficients]) -> Notice:
    design = fit.design
    lost = np.any([np.isnan(equation.each.value) & equation.kept for equation in equations], axis=0)
    terms = [term for term, columns in design.term_columns.items() if lost[columns].any()] or list(design.terms)
    causes = {name: cause for name, v in design.variables.items() if (name,) in terms and (cause := _cause(fit, v))}
    ids = pack_ids(design.data.row_ids[design.rows[fit.rows.certain]]) if isinstance(fit, GlmFit) else b""
    text = " ".join(list(causes.values())[:2]) or (
        f"For some values of {words.quoted_listing(map(term_label, terms))}, one outcome of "
        f"{words.quoted(fit.options.outcome or '')} never occurs."
    )
    text += " The estimates concerned would grow without end, so they are left empty. "
    text += "Firth's fit gives finite ones." if _firth(fit) else "Merge rare levels, or remove the term."
    text += " The tests of terms still hold."
    culprit = (next(iter(causes)),) if causes else terms[-1]
    remedies = (*_firth(fit), *removal(fit, culprit))
    return Notice(
        code="separation",
        level="warning",
        title="Separation",
        text=text,
        packed_row_ids=ids,
        plot=_data_plot(fit, culprit[0]),
        remedies=remedies,
    )


def _missing_category(fit: LikelihoodFit, variable: Variable) -> str:
    outcome, levels = fit.outcome, variable.column.levels
    seen = np.zeros((len(variable.counts), len(outcome.counts)), bool)
    seen[variable.values, outcome.values] = True
    for code in variable.codes:
        if never := [outcome.column.levels[each] for each in outcome.codes if not seen[code, each]]:
            where = f"Where {words.quoted(variable.name)} is {words.quoted(levels[code])}"
            return f"{where}, {words.quoted(outcome.name)} is never {words.quoted_listing(never, 'or')}."
    return ""


def _cause(fit: LikelihoodFit, variable: Variable) -> str:
    """How the column by itself gives the outcome away, if it does."""
    if not isinstance(fit, GlmFit):
        return _missing_category(fit, variable) if variable.is_category else ""
    y, name = fit.model.seen.y, words.quoted(variable.name)
    if not variable.is_category:
        events, others = variable.values[y > 0], variable.values[y < 1]
        if fit.of_chances and (events.min() >= others.max() or events.max() <= others.min()):
            return (
                f"{name} splits the rows cleanly: all events lie on one side of a value, and all the rest on the other."
            )
        return ""
    for limit in (0, 1) if fit.of_chances else (0,):
        mixed = np.bincount(variable.values, y != limit, len(variable.counts))
        if levels := [variable.column.levels[code] for code in variable.codes if not mixed[code]]:
            what = f"the event {'always' if limit else 'never'} happens" if fit.of_chances else "every count is zero"
            return f"Where {name} is {words.quoted_listing(levels, 'or')}, {what}."
    return ""


def enough_events(fit: LikelihoodFit, totals: Floats, labels: Sequence[str]) -> list[Notice]:
    slopes, fewest = fit.problem.basis.rank - fit.design.intercept, int(totals.argmin())
    if not slopes:
        return []
    found = (
        f"{words.number(totals[fewest])} cases of {words.quoted(labels[fewest])} for "
        f"{words.count(slopes, 'coefficient')}"
    )
    if totals[fewest] >= _EVENTS_A_COEFFICIENT * slopes:
        return [Notice(code="few_events", level="passed", title="Enough events", text=f"There are {found}.")]
    text = f"There are only {found}, where about {_EVENTS_A_COEFFICIENT} for each are wanted. " + (
        "Firth's fit lessens the bias that follows, but the intervals are rough."
        if fit.options.firth
        else "Effects are then apt to be overstated, and intervals rough."
    )
    serious = totals[fewest] < _FEWEST_EVENTS_A_COEFFICIENT * slopes and not fit.options.firth
    remedies = _firth(fit) or _simpler(fit) * bool(serious)
    level = level_for(remedies) if serious else "note"
    return [
        Notice(code="few_events", level=level, title="Few events", text=text, plot=_data_plot(fit), remedies=remedies)
    ]


def event_checks(fit: GlmFit) -> list[Notice]:
    seen = fit.model.seen
    events = seen.weights @ seen.y
    if fit.family.quasi or not fit.family.distribution.discrete:
        return []
    if fit.of_chances:
        return enough_events(fit, np.array([events, seen.weights.sum() - events]), fit.observed.labels)
    return enough_events(fit, np.array([events]), [fit.options.outcome or ""])


def _chance_of_spread(fit: GlmFit, chi_square: float, df: float) -> float:
    """With small counts, Pearson's statistic varies more than a chi-square, and counts as one with fewer df."""
    widening = 1.0
    if fit.family.key == "poisson":
        # Each row adds 1 / mean to its variance, of which the intercept takes up the part common to all.
        mean = np.maximum(fit.rows.mean, 1e-9)
        widening += max(np.mean(1 / np.maximum(mean, 0.1)) - fit.design.intercept / max(mean.mean(), 0.1), 0) / 2
    return float(special.chdtrc(df / widening, chi_square / widening))


def spread_checks(fit: GlmFit, lenience: float = 1) -> list[Notice]:
    if fit.shape == LARGEST_SHAPE:
        text = "The counts spread no more than a Poisson's, so the negative binomial adds nothing."
        remedy = ChangeOptions("Use Poisson", {"family": "poisson", "firth": False})
        return [Notice(code="not_overdispersed", level="note", title="No extra spread", text=text, remedies=(remedy,))]
    if fit.family.key not in ("binomial", "poisson", "exponential") or not fit.df:
        return []
    seen = fit.model.seen
    if fit.of_chances and (seen.trials is None or seen.trials.max() <= 1):
        return []
    # Weights are numbers of cases here, and each case has its own degree of freedom.
    df = np.sum(seen.weights if seen.trials is None else seen.weights / seen.trials) - len(fit.null)
    if df < 1:
        return []
    ratio = fit.rows.chi_square / df
    false_alarm = lenience * _FALSE_SPREAD * (2 if df < _FEW_DF else 1)
    if ratio < _LEAST_OVERDISPERSION or _chance_of_spread(fit, fit.rows.chi_square, df) > false_alarm:
        text = (
            f"The rows' variance is {words.number(ratio, 2)} times what the family expects, which is no clear excess."
        )
        return [Notice(code="overdispersed", level="passed", title="No excess spread", text=text, plot="residuals")]
    text = (
        f"The variance of {words.quoted(fit.options.outcome or '')} around the fit is "
        f"{words.number(ratio, 2)} times what the "
        f"{fit.family.name} family allows, so intervals should be about {words.number(np.sqrt(ratio), 2)} "
        "times wider, and p-values are too small."
    )
    text += " In a table of counts, this usually means that an interaction is missing." * is_table_of_counts(fit)
    wider = {
        "binomial": {"quasi_binomial": "quasi-binomial"},
        "poisson": {"negative_binomial": "negative binomial", "quasi_poisson": "quasi-Poisson"},
        "exponential": {"gamma": "gamma"},
    }[fit.family.key]
    remedies = tuple(ChangeOptions(f"Use {name}", {"family": key}) for key, name in wider.items())
    return [warning("overdispersed", "Overdispersion", text, "residuals", remedies)]


def curve_checks(fit: GlmFit, influence: Influence, task: Task, lenience: float = 1) -> list[Notice]:
    """A score test of each bend, allowing for any excess spread."""
    bends, shapes = bends_to_try(fit)
    if not bends or fit.df < 4:
        return []
    least = _LEAST_YES_NO_CURVATURE if fit.single_trials else _LEAST_CURVATURE
    false_alarm, curved = lenience * _false_curve(fit), {}
    for bend, found in evidence_for(bends, influence.candidates(lambda span: np.array(shapes(span)), task)).items():
        if found.gain > least * fit.deviance and found.is_clear(*_left_by(fit, found.gain), false_alarm):
            curved[bend] = found.gain / fit.deviance
    return [missed_curve(fit, curved)]


def _false_curve(fit: GlmFit) -> float:
    if not fit.single_trials:
        return _FALSE_CURVE_IN_FEW if fit.df < _FEW_DF else _FALSE_CURVE
    if fit.df >= _FEW_YES_NO_ROWS:
        return _FALSE_YES_NO_CURVE
    seen, slopes = fit.model.seen, fit.problem.basis.rank - fit.design.intercept
    few = min(seen.weights @ seen.y, seen.weights @ (1 - seen.y)) < _EVENTS_A_COEFFICIENT / 2 * slopes
    return _FALSE_CURVE_IN_FEW_EVENTS if few else _FALSE_YES_NO_CURVE_IN_FEW


def _left_by(fit: GlmFit, gain: float) -> tuple[float, float]:
    """The variance of a Pearson residual once a bend has taken its part, and the df that it is known to."""
    left, df = max(fit.rows.chi_square - gain, 0), fit.df - 1
    if fit.family.free_dispersion or (not fit.single_trials and _chance_of_spread(fit, left, df) < _DOUBTFUL_SPREAD):
        return left / df, df
    return 1, np.inf


def first_causes(fit: GlmFit, notices: Sequence[Notice], task: Task) -> list[Notice]:
    def recheck(other: GlmFit) -> list[Notice]:
        if other.optimum.status != "converged" or other.optimum.at_edge or not other.deviance or other.df < 4:
            return []
        influence = other.rows.influence(other.design.matrix, other.dispersion, task)
        curve = curve_checks(other, influence, task, LENIENCE)
        return [*curve, *spread_checks(other, _SPREAD_LENIENCE), _outlier_check(other, influence)]

    return without_side_effects(fit, notices, recheck, task)


def row_checks(fit: GlmFit, influence: Influence, task: Task) -> list[Notice]:
    """Overdispersion has its own warning, and should not make every row look far out or influential."""
    design, spread = fit.design, _spread_of(fit)
    influence = replace(influence, sigma=np.sqrt(spread))
    pulling = largest(influence.cooks_distance, _MOST_REFITS)
    # One step of the fit understates a row's pull, so the search starts well short of what matters. And a row that
    # the fit calls impossible would by itself inflate the spread.
    others = np.delete(fit.rows.pearson, pulling)
    inflation = max(spread / max(float(others @ others) / max(fit.df, 1), fit.dispersion), 1)
    shifts = influence.solution.rank * influence.cooks_distance[pulling] * inflation
    pulling = pulling[shifts > (LEAST_SHIFT / 2) ** 2]
    swaying = np.array([row for row in pulling if _sways(fit, influence, row, task)], int)
    notices = [influence_check(design, influence, swaying)]
    if fit.df >= 4:
        notices.insert(0, _outlier_check(fit, influence))
    return [*notices, *filter(None, [_grouping(fit, influence)])]


def _grouping(fit: GlmFit, influence: Influence) -> Notice | None:
    design = fit.design
    found = clusters_in(design, influence, fit.options.columns_used(), _FALSE_GROUPING)
    if not isinstance(found, Clusters):
        return found
    name = found.column.name
    if found.codes.max() >= min(_MOST_GROUPS, len(design.rows) // _ROWS_A_GROUP):
        return found.notice(f"Consider one row for each {name}, with its totals, and a quasi family.", ())
    steps = ({"step": "set_column", "column": name, "kind": "category"},) * (found.column.kind is not Kind.CATEGORY)
    remedy = ChangeOptions("Add the grouping", {"terms": with_term(design.terms, (name,))}, steps)
    return found.notice(f"As a term, it lets rows be compared within each {name}.", (remedy,))


def _spread_of(fit: GlmFit) -> float:
    return 1 if fit.single_trials else max(fit.dispersion, fit.rows.chi_square / max(fit.df, 1))


def _outlier_check(fit: GlmFit, influence: Influence) -> Notice:
    """Deviance residuals, each against the spread of the other rows."""
    room = np.where(influence.decisive, np.nan, 1 - influence.leverage)
    residuals = fit.rows.deviance_residuals() / np.sqrt(room)
    others = np.maximum(fit.deviance - residuals**2, 0) / (fit.df - 1)
    free = fit.family.free_dispersion
    # In small counts, excess spread shows less in the deviance than in Pearson's statistic.
    pearson = (fit.rows.chi_square - fit.rows.pearson**2) / (fit.df - 1)
    spread = np.maximum(np.maximum(others, np.minimum(pearson, 2 * others)), 1e-300 if free else 1)
    far = outlying(residuals / (1 if fit.single_trials else np.sqrt(spread)), fit.df - 1 if free else np.inf)
    return outlier_check(fit.design.data, fit.design.rows[far], "residuals")


def _sways(fit: GlmFit, influence: Influence, row: int, task: Task) -> bool:
    """Found by refitting without it."""
    design = fit.design
    assert influence.root_weights is not None
    try:
        without = fit.refit(design.on_rows(np.delete(design.rows, row)), task)
    except UserError:  # Nothing can be fitted without it.
        return True
    own, spread = design.frame(design.rows[[row]]), _spread_of(without)
    move = abs(without.predict(own, 1).value[0] - fit.predict(own, 1).value[0])
    shift = move * np.sqrt(influence.root_weights[row] ** 2 / influence.leverage[row] / (spread or np.nan))
    if np.isnan(shift):
        shift = np.sqrt(influence.solution.rank * influence.cooks_distance[row])
    drop = max(fit.deviance - without.deviance, 0) / (spread or 1e-300)
    p = special.fdtrc(1, without.df, drop) if fit.family.free_dispersion else special.chdtrc(1, drop)
    surprising = p < surprise_needed(influence.leverage, np.array([row]))[0]
    # A yes or a no can never be very surprising, so there it is enough that the row lies far out.
    deciding = _decided(fit, without) or (fit.single_trials and influence.leverage[row] > _FAR_OUT)
    return bool(shift > LEAST_SHIFT and (surprising or (shift > _GREAT_SHIFT and deciding)))


def _decided(fit: GlmFit, without: GlmFit) -> bool:
    """Whether a slope that is clear in one of the two fits is open in the other."""
    if fit.design.names != without.design.names:
        return True
    z = np.abs([each.coefficients.each.statistic[int(fit.design.intercept) :] for each in (fit, without)])
    return bool(np.any((z.max(axis=0) > 2) & (z.min(axis=0) < 2) & (z.max(axis=0) > 2 * z.min(axis=0))))
