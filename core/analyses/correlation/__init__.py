"""Correlations between every pair of some columns."""

from collections.abc import Iterator
from dataclasses import replace

from core import words
from core.analyses.correlation import plots, sentences
from core.analyses.correlation.checks import Checks, why_undefined
from core.analyses.correlation.options import CorrelationOptions
from core.analyses.correlation.pairs import Pairs
from core.analyses.correlation.related import as_changes
from core.analyses.correlation.script import script
from core.analyses.correlation.tables import tables
from core.analysis import Analysis, Context
from core.analysis.result import Result
from core.analysis.settings import Settings
from core.design.blanks import blank_notices
from core.design.rows import complete_rows
from core.errors import UserError
from core.inference.methods import adjusted_by
from core.results.findings import Findings

MOST_COLUMNS = 1000


def run(options: CorrelationOptions, context: Context) -> Result:
    data, names = context.data, list(dict.fromkeys(options.columns))
    if len(names) > MOST_COLUMNS:
        raise UserError(
            f"Up to {words.whole(MOST_COLUMNS)} columns can be correlated at once, and there are "
            f"{words.whole(len(names))}. Remove some."
        )
    if both := {options.within, options.time if options.changes else None, *options.allowing_for} & set(names):
        raise UserError(f"{words.quoted(str(both.pop()))} cannot also be correlated. Take it out of one of its places.")
    if options.allowing_for and (options.within or options.changes or options.method == "kendall"):
        raise UserError(
            "Partial correlations are Pearson's or Spearman's, of the rows as they are. Empty “Allowing for”, or do "
            "without Kendall's method, “Within each” and changes over time."
        )
    data = as_changes(data, options) if options.changes else data
    others = [options.within] if options.within else options.allowing_for
    rows = complete_rows(data, [*names, *others] if others else [])
    pairs = Pairs.of(data, rows.used, options, context.task.part(0, 0.8))
    if not len(pairs.strongest):
        raise UserError(f"There is no correlation to measure. {why_undefined(pairs)}")
    checks = Checks.of(pairs, rows.used, replace(context, data=data))
    cautions = checks.cautions()
    findings = Findings(
        sentences=tuple(sentences.findings(pairs, cautions)),
        context=(sentences.context(pairs),),
        notices=(
            *checks.notices(),
            *blank_notices(data, rows.used, names, "Each pair uses the rows that have both of its values."),
            *rows.notices,
        ),
        tables=tables(pairs, cautions, rows.used),
    )
    named = [*checks.decided[:1].tolist(), checks.worst_drift]
    return Result(findings, plots.offers(data, pairs, checks.curved.tolist(), named, rows.used))


def methods(given: Settings) -> Iterator[str]:
    name = f"{given['method'].capitalize()}'s {'partial ' * bool(given['allowing_for'])}correlation"
    if len(given["columns"]) == 2:
        yield f"{name} was computed between {given.text('columns')}."
    else:
        yield f"{name} was computed for each pair of {given.text('columns')}, on the rows that had both values."
        yield f"The p-values were {adjusted_by(given['adjust'])}."
    yield from given.said(
        allowing_for="The effects of {} were first removed by least squares, on the rows complete in every column.",
        changes="The changes from each time to the next were used.",
        within="Values were centred within each {} (Bland and Altman, 1995), or averaged if one never varied there.",
    )


ANALYSIS = Analysis(
    key="correlation",
    question="See which numbers go together",
    method="correlation",
    other_names="Pearson, Spearman, Kendall, correlation matrix, partial correlation, controlling for, relationship",
    family="Describe and explore",
    place=30,
    options=CorrelationOptions,
    run=run,
    title=lambda options: "Correlation" + (f" of {words.named_or_counted(options.columns)}" if options.columns else ""),
    script=script,
    methods=methods,
    sample={"columns": ["y", "x", "z"]},
    weights=("frequency",),
)
