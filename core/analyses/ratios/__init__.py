"""A regression as a paper reports it: crude and adjusted ratios side by side, and the effect within subgroups."""

from collections.abc import Iterator

from core import words
from core.analyses.ratios import plots, sentences, tables
from core.analyses.ratios.script import script
from core.analyses.ratios.study import RatiosOptions, Study
from core.analysis import Analysis, Context
from core.analysis.settings import Settings
from core.inference.methods import model_in_words
from core.inference.probing.fields import ProbedResult
from core.results.findings import Findings
from core.results.notice import Notice
from core.stats.one_thread import one_thread


@one_thread()
def run(options: RatiosOptions, context: Context) -> ProbedResult:
    study = Study.of(options, context)
    said, shown = sentences.of_effect(study), [tables.ratio_table(study)]
    if study.risks:
        said, shown = [*sentences.of_risks(study), *said], [tables.risk_table(study), *shown]
    if study.subgroups:
        said, shown = [*sentences.of_subgroups(study), *said], [tables.subgroup_table(study), *shown]
    findings = Findings(sentences=tuple(said), notices=_inherited(study, context), tables=tuple(shown))
    ending = f"This is the model {words.quoted(study.model.title)}."
    return ProbedResult(findings.ending_with(ending), plots.offers(study), choices={"effect": study.choices})


def _inherited(study: Study, context: Context) -> tuple[Notice, ...]:
    """A tidy table must not hide what was found wrong with its model."""
    notices = study.model.result(context.task.part(1, 1)).findings.notices
    faults = [words.uncapitalised(each.title) for each in notices if each.level == "warning"]
    faults += ["each ratio is only an average over its periods"] * study.is_split
    text = f"These estimates share the faults of their model: {'; '.join(faults)}."
    notice = Notice(
        code="model_warnings", level="note", title="The model has warnings", text=text, advice="See its tab."
    )
    return (notice,) * bool(faults)


def methods(given: Settings) -> Iterator[str]:
    given.skip("effect")
    yield (
        f"Adjusted estimates were taken from {model_in_words(given)}, and crude ones from models of the same kind with "
        "one characteristic each, fitted to the same rows. Intervals and tests are Wald's."
    )
    yield from given.said(
        subgroups="The effect was estimated within subgroups of {}, by adding each and its interaction with the effect "
        "to the model in turn. A number with over six values was split at its median.",
        risks="Risk differences and ratios were estimated by marginal standardisation, with delta-method intervals.",
    )


ANALYSIS = Analysis(
    key="ratios",
    question="Tabulate a model for a paper",
    method="crude and adjusted ratios",
    other_names="table of odds ratios, hazard ratios, univariable and multivariable, unadjusted, forest plot, subgroup "
    "analysis, test of interaction, effect modification, adjusted risk difference, marginal standardisation, Table 2",
    family="Explain",
    place=88,
    options=RatiosOptions,
    run=run,
    title=lambda options: "Table of ratios",
    script=script,
    methods=methods,
    weights=("frequency", "sampling"),
    sample={"outcome": "arm", "terms": ["x", "group"], "subgroups": ["z"], "risks": True},
)
