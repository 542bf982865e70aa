"""A table of counts for two categories, with tests of association or of change."""

from msgspec.structs import replace

from core.analyses.crosstab.association import association
from core.analyses.crosstab.change import change
from core.analyses.crosstab.counts import counts_of
from core.analyses.crosstab.options import CrosstabOptions
from core.analyses.crosstab.plots import offers
from core.analyses.crosstab.script import script
from core.analysis import Analysis, Context
from core.results.result import Result


def run(options: CrosstabOptions, context: Context) -> Result:
    counts = counts_of(options, context.data)
    context.task.progress(0.2)
    found = change(counts, options) if options.paired else association(counts, options, context)
    tables = (*counts.count_tables(options.percentages), *found.tables)
    return Result(replace(found, notices=found.notices + counts.cases.notices, tables=tables), offers(counts, options))


ANALYSIS = Analysis(
    key="crosstab",
    question="Compare counts between groups",
    method="chi-square, Fisher, McNemar",
    family="Compare groups",
    place=60,
    options=CrosstabOptions,
    run=run,
    title=lambda options: f"{options.columns} by {options.rows}" if options.rows and options.columns else "Counts",
    script=script,
    sample={"rows": "group", "columns": "arm"},
)
