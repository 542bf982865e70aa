"""Whether the search found estimates, and whether there are enough events for them."""

from collections.abc import Callable, Sequence

import numpy as np

from core import words
from core.analyses.glm.options import AnyGlm, Glm
from core.arrays import Bools, Floats
from core.design.variable import Variable
from core.inference.checks.collinearity import removal
from core.inference.checks.likelihood_checks import MERGE_OR_REMOVE, SIMPLIFY
from core.inference.effects.plots import effect_plot_key
from core.options.terms import term_label
from core.results.notice import ChangeOptions, Notice, level_for, pack_ids, warning
from core.stats.glm.boundary import AT_BOUNDARY, room

EVENTS_A_COEFFICIENT, _FEWEST_EVENTS_A_COEFFICIENT = 10, 1


def _firth(fit: AnyGlm) -> tuple[ChangeOptions, ...]:
    if fit.options.firth or fit.design.sample or fit.options.family not in ("binomial", "poisson", "multinomial"):
        return ()
    return (ChangeOptions("Use Firth's fit", {"firth": True, "link": None}),)


def _simpler(fit: AnyGlm) -> tuple[ChangeOptions, ...]:
    """Without the last of the terms that need most coefficients."""
    design = fit.design
    return removal(fit, max(reversed(design.terms), key=lambda term: len(design.term_columns[term]), default=None))


def _data_plot(fit: AnyGlm, name: str = "") -> str:
    """The outcome against this column, or against the first."""
    names = [variable.name for variable in fit.predictors]
    return effect_plot_key(name if name in names else names[0]) if names else ""


def settling(fit: AnyGlm, cause: Callable[[Variable], str], certain: Bools | None = None) -> Notice:
    """`cause` says how a column by itself gives the outcome away. `certain` marks the rows told for certain."""
    if fit.optimum.status == "converged":
        text = f"It took {words.count(fit.optimum.steps + 1, 'step')}, and no estimate runs away."
        return Notice(code="not_converged", level="passed", title="The fit settled", text=text)
    if fit.optimum.status == "separated":
        return _separation(fit, cause, certain)
    safest = "logit" if fit.predicts_chances else "log"
    text = "The search for the best fit did not end at one."
    remedies, advice = _simpler(fit), SIMPLIFY
    if (link := fit.scales[0].link).key != safest:
        text = f"With the {link.name} link the search for the best fit did not end at one."
        remedies, advice = (ChangeOptions(f"Use the {safest} link", {"link": safest}),), ""
    return warning("not_converged", "The fit did not settle", text, _data_plot(fit), remedies, advice)


def edge_notice(fit: Glm) -> Notice:
    design, mean, safest = fit.design, fit.rows.mean, "logit" if fit.of_chances else "log"
    stopped = room(fit.model, mean) < AT_BOUNDARY
    rows, limit = design.rows[stopped], "an expected count of zero"
    if fit.of_chances:
        limit = "a chance of " + " or ".join(sorted({"0%" if each < 0.5 else "100%" for each in mean[stopped]}))
    text = (
        f"The fit gives {design.data.name_rows(rows)} {limit}, and the {fit.model.link.name} link would take it "
        "further if it could. The estimates are the best that stay within that limit, but their intervals and "
        f"p-values cannot be trusted. The {safest} link has no such edge."
    )
    return Notice(
        code="not_converged",
        level="warning",
        title="The best fit is at the edge",
        text=text,
        packed_row_ids=pack_ids(design.data.row_ids[rows]),
        plot="residuals",
        remedies=(ChangeOptions(f"Use the {safest} link", {"link": safest}),),
    )


def _separation(fit: AnyGlm, cause: Callable[[Variable], str], certain: Bools | None) -> Notice:
    design, equations = fit.design, [each.coefficients for each in fit.equations]
    lost = np.any([np.isnan(equation.each.value) & equation.kept for equation in equations], axis=0)
    terms = [term for term, columns in design.term_columns.items() if lost[columns].any()] or list(design.terms)
    causes = {name: told for name, v in design.variables.items() if (name,) in terms and (told := cause(v))}
    ids = b"" if certain is None else pack_ids(design.data.row_ids[design.rows[certain]])
    text = " ".join(list(causes.values())[:2]) or (
        f"For some values of {words.quoted_listing(map(term_label, terms))}, one outcome of "
        f"{words.quoted(fit.options.outcome or '')} never occurs."
    )
    text += " The estimates concerned would grow without end, so they are left empty."
    text += " The tests of terms still hold." * (not design.sample)
    culprit = (next(iter(causes)),) if causes else terms[-1]
    remedies = (*_firth(fit), *removal(fit, culprit))
    return Notice(
        code="separation",
        level="warning",
        title="Separation",
        text=text,
        advice="Firth's fit gives finite estimates." if _firth(fit) else MERGE_OR_REMOVE,
        packed_row_ids=ids,
        plot=_data_plot(fit, culprit[0]),
        remedies=remedies,
    )


def missing_category(fit: AnyGlm, variable: Variable) -> str:
    if not variable.is_category:
        return ""
    outcome, levels = fit.outcome, variable.column.levels
    seen = np.zeros((len(variable.counts), len(outcome.counts)), bool)
    seen[variable.values, outcome.values] = True
    for code in variable.codes:
        if never := [outcome.column.levels[each] for each in outcome.codes if not seen[code, each]]:
            where = f"Where {words.quoted(variable.name)} is {words.quoted(levels[code])}"
            return f"{where}, {words.quoted(outcome.name)} is never {words.quoted_listing(never, 'or')}."
    return ""


def separating(fit: Glm, variable: Variable) -> str:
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


def enough_events(fit: AnyGlm, totals: Floats, labels: Sequence[str]) -> list[Notice]:
    slopes, fewest = fit.problem.basis.rank - fit.design.intercept, int(totals.argmin())
    if not slopes:
        return []
    found = (
        f"{words.number(totals[fewest])} cases of {words.quoted(labels[fewest])} for "
        f"{words.count(slopes, 'coefficient')}"
    )
    if totals[fewest] >= EVENTS_A_COEFFICIENT * slopes:
        return [Notice(code="few_events", level="passed", title="Enough events", text=f"There are {found}.")]
    text = f"The data have only {found}, where about {EVENTS_A_COEFFICIENT} for each are wanted. " + (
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


def event_checks(fit: Glm) -> list[Notice]:
    seen = fit.model.seen
    events = seen.totals @ seen.y
    if fit.family.quasi or not fit.family.distribution.discrete:
        return []
    if fit.of_chances:
        return enough_events(fit, np.array([events, seen.totals.sum() - events]), fit.observed.labels)
    return enough_events(fit, np.array([events]), [fit.options.outcome or ""])
