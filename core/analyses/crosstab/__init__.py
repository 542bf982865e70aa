"""A table of counts for two categories, with tests of association or of change."""

from collections.abc import Iterator

from msgspec.structs import replace

from core.analyses.crosstab.association import association, sampled_association
from core.analyses.crosstab.change import change
from core.analyses.crosstab.counts import counts_of
from core.analyses.crosstab.options import CrosstabOptions
from core.analyses.crosstab.plots import offers
from core.analyses.crosstab.script import script
from core.analyses.crosstab.stratified import against_margin, pooled
from core.analysis import Analysis, Context
from core.analysis.result import Result
from core.analysis.settings import Settings
from core.inference.group_tests.margin import of_margin
from core.inference.group_tests.tally import is_design_based
from core.inference.methods import COUNTED

_PEARSON = "Pearson's chi-square test without continuity correction"
_TESTS = {
    "pearson": _PEARSON,
    "fisher": "Fisher's exact test, since expected counts were small",
    "fisher_simulated": "Fisher's test with a simulated p-value, since expected counts were small",
    "either": f"{_PEARSON}, or Fisher's exact test where counts were small",
}


def run(options: CrosstabOptions, context: Context) -> Result:
    counts = counts_of(options, context.data)
    context.task.progress(0.2)
    if counts.survey:
        found = sampled_association(counts, counts.survey, options.confidence)
    else:
        found = change(counts, options) if options.paired else association(counts, options, context)
    tables = (*counts.count_tables(options.percentages), *found.tables)
    result = Result(
        replace(found, notices=found.notices + counts.cases.notices, tables=tables), offers(counts, options)
    )
    if options.claim != "difference":
        return against_margin(counts, options).leading(result)
    return pooled(counts, options, result) if options.strata and not options.paired else result


def methods(given: Settings) -> Iterator[str]:
    test = "McNemar's test of symmetry for paired answers"
    if is_design_based(given):
        test = "Pearson's chi-square test with Rao and Scott's second-order correction"
    elif given["strata"]:
        test = f"the Mantel-Haenszel method, within strata of {given.text('strata')}"
    elif not given["paired"]:
        test = _TESTS[cited[1] if (cited := given.result.findings.cited) and cited[1] in _TESTS else "either"]
    yield f"A table of {given['rows']} by {given['columns']} was assessed by {test}."
    yield from of_margin(given, "Newcombe's")
    yield from given.said(count=COUNTED)


ANALYSIS = Analysis(
    key="crosstab",
    question="Compare counts between groups",
    method="chi-square, Fisher, McNemar",
    other_names=(
        "chi square, chi squared, chi2, crosstab, contingency table, cross tabulation, independence, odds "
        "ratio, relative risk, two proportions, Fisher's exact test, Mantel-Haenszel, Breslow-Day"
    ),
    family="Compare groups",
    place=60,
    options=CrosstabOptions,
    run=run,
    title=lambda options: f"{options.columns} by {options.rows}" if options.rows and options.columns else "Counts",
    script=script,
    methods=methods,
    sample={"rows": "group", "columns": "arm"},
    weights=("frequency", "sampling"),
)
