"""Mediation: how much of an effect runs through other columns."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from core import words
from core.analyses.mediation.model import Effect, Mediation
from core.analyses.mediation.options import MediationOptions
from core.analyses.mediation.plots import diagram, effects_plot
from core.analyses.mediation.script import script
from core.analyses.mediation.sentences import CAUTION, findings, step
from core.analysis import Analysis, Context
from core.analysis.result import Result
from core.analysis.settings import Settings
from core.inference.checks.borrowed import checks_of
from core.inference.headline import Answer
from core.inference.regression.tables import P_VALUE, STANDARD_ERROR, estimate_columns, interval_columns, rows_used
from core.results.findings import Findings, PlotOffer
from core.results.notice import Notice
from core.results.table import Heading, Table
from core.stats.estimates import Estimates
from core.stats.mediation import MOST_RESAMPLED

_BOOTSTRAP, _MONTE_CARLO = "percentile bootstrap intervals", "Monte Carlo intervals from the sandwich covariance"


def run(options: MediationOptions, context: Context) -> Result:
    model = Mediation.of(options, context)
    effects = [each for own in model.indirect.values() for each in own]
    if options.moderator:
        effects += [*model.indices.values(), *model.direct]
    else:
        effects += [*[model.together] * (len(effects) > 1), *model.direct, model.total(context)]
    notices, evidence = checks_of(list(model.parts.values()), {"robust"})
    rest = Findings(
        sentences=(),
        context=(CAUTION.format(mediator="a mediator" if options.mediators[1:] else model.noun(options.mediators[0])),),
        detail=(
            "Even where the cause was assigned at random, the mediator was not. An indirect effect is a cause only if "
            "the order of the chain is right, nothing left out drives two of its links, and each was measured well.",
        ),
        notices=(*notices, *_two_valued(model), *model.rows.notices),
        tables=(_effects(model, effects), _paths(model), _fit(model)),
    )
    shown = [each for each in effects if each not in model.indices.values()]
    plots = [
        PlotOffer("paths", "Path diagram", partial(diagram, model), int(bool(options.moderator))),
        PlotOffer(
            "effects", "Indirect and direct effects", partial(effects_plot, model, shown), int(not options.moderator)
        ),
    ]
    plots.sort(key=lambda offer: offer.panel)
    return Result(Answer(findings(model, effects[-1])).leading(rest), (*plots, *evidence))


def _two_valued(model: Mediation) -> list[Notice]:
    names = [name for name, part in model.parts.items() if part.fit.outcome.is_binary]
    text = (
        f"With only two values in {words.quoted_listing(names)}, paths to {'it' if len(names) == 1 else 'them'} are "
        "straight lines in a chance. That is rough where the chance is near 0 or 1."
    )
    return [Notice(code="two_values", level="note", title="A yes or no as a number", text=text)] * bool(names)


def _effects(model: Mediation, effects: Sequence[Effect]) -> Table:
    options, cause, outcome = model.options, model.cause, model.design.variables[model.options.outcome or ""]
    keys, labels, *numbers = zip(*effects, strict=True)
    estimate, low, high, se, p = map(np.array, numbers)
    is_amount = not (cause.is_category or cause.is_binary)
    about = f"In standard deviations of the outcome{', for one of the cause' * is_amount}."
    columns = [
        (Heading("estimate", "Estimate", "The difference that it makes to the outcome.", "estimate"), estimate),
        *interval_columns(low, high, options.confidence),
        (STANDARD_ERROR, se),
        (P_VALUE, p),
        (
            Heading("standardized", "Standardised", about, "ratio"),
            estimate * (cause.sd if is_amount else 1) / outcome.sd,
        ),
    ]
    how = _BOOTSTRAP if model.design.cases <= MOST_RESAMPLED else _MONTE_CARLO
    note = (
        f"The difference in {outcome.column.noun} {step(model)}. Indirect effects have {how} "
        f"({words.whole(options.resamples)} draws), and the others t intervals."
    )
    return Table.of("effects", "Effects", "Effect", zip(keys, labels, strict=True), columns, note=note, unfolded=True)


def _paths(model: Mediation) -> Table:
    fits = [part.fit for part in model.parts.values()]
    lines = [
        (f"{fit.outcome.name}|{key}", f"{label} → {fit.outcome.name}")
        for fit in fits
        for key, label in fit.design.names[1:]
    ]
    each = [fit.coefficients.each for fit in fits]
    found = Estimates(*np.hstack([np.array([own.value, own.se, own.known_df])[:, 1:] for own in each]))
    columns = estimate_columns(found, model.options.confidence, "The change for one more of this term, the rest fixed.")
    return Table.of("paths", "Paths", "Path", lines, columns, note=fits[0].errors_note.strip())


def _fit(model: Mediation) -> Table:
    r2 = Heading("r2", "R²", "The share of its variation that its regression accounts for.", "ratio")
    columns = [rows_used(model.design), (r2, [part.fit.r2 for part in model.parts.values()])]
    return Table.of("fit", "Fit", "Regression of", zip(model.parts, model.parts, strict=True), columns)


def methods(given: Settings) -> Iterator[str]:
    how = " in series" if given["in_series"] else " in parallel" * (len(given["mediators"]) > 1)
    yield (
        f"The effect of {given['cause']} on {given['outcome']} through {given.text('mediators')}{how} was estimated "
        f"by least-squares regressions on the same rows{''.join(given.said(covariates=', allowing for {}'))}."
    )
    if given["moderator"]:
        yield (
            f"{words.capitalised(given.text('moderates'))} was moderated by {given['moderator']}, which was tested by "
            "the index of moderated mediation (Hayes, 2015)."
        )
    fit = next((table for table in given.result.findings.tables if table.key == "fit"), None)
    sizes = [float(cell or 0) for cell in fit.columns[0]] if fit else []
    kinds = {_BOOTSTRAP if size <= MOST_RESAMPLED else _MONTE_CARLO for size in sizes} or {_BOOTSTRAP}
    yield (
        f"Indirect effects were products of coefficients, with {' or '.join(sorted(kinds))} "
        f"({words.whole(given['resamples'])} draws)."
    )
    yield from given.said(robust="Other standard errors were heteroscedasticity-consistent (HC3).")


ANALYSIS = Analysis(
    key="mediation",
    question="See what carries an effect",
    method="mediation",
    other_names="mediator, indirect effect, direct effect, PROCESS, Sobel, Baron and Kenny, moderated mediation",
    family="Explain",
    place=60,
    options=MediationOptions,
    run=run,
    title=lambda options: (
        f"{options.cause} to {options.outcome}, through {words.named_or_counted(options.mediators, 'mediators')}"
        if options.cause and options.outcome and options.mediators
        else "Mediation"
    ),
    script=script,
    methods=methods,
    weights=("frequency",),
    sample={"outcome": "y", "cause": "arm", "mediators": ["x", "z"], "covariates": ["group"]},
)
