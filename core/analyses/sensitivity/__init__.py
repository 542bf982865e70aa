"""Would my conclusion change: one effect of a regression, estimated in other reasonable ways."""

from dataclasses import dataclass
from typing import Annotated

from core import words
from core.analyses.sensitivity import plots, report
from core.analyses.sensitivity.effect import Effect, chosen
from core.analyses.sensitivity.overturning import Search
from core.analyses.sensitivity.script import variants_script
from core.analyses.sensitivity.variants import Variant, Variants
from core.analysis import Analysis, Context, Script
from core.design.terms import term_label
from core.errors import UserError
from core.probing.fields import Choices, EffectField, EffectName, ProbedResult
from core.probing.model import ProbeOptions, probed
from core.regression.fit import Fit
from core.results.result import Findings
from core.stats.one_thread import one_thread


class SensitivityOptions(ProbeOptions, frozen=True, kw_only=True):
    effect: Annotated[EffectName | None, EffectField("Effect", "The finding to put to the test.")] = None


@dataclass(frozen=True, eq=False, kw_only=True)
class SensitivityResult(ProbedResult):
    effect: Effect
    variants: list[Variant]


@one_thread()
def run(options: SensitivityOptions, context: Context) -> SensitivityResult:
    task = context.task
    model, forecaster = probed(options, context, task.part(0, 0.1))
    fit, title = forecaster.fit, words.quoted(model.title)
    if not isinstance(fit, Fit):
        raise UserError(f"{title} has no intervals to check. Choose a linear, generalized or mixed model.")
    effects = list(Effect.each(model, fit))
    effect = chosen(effects, options.effect, title)
    pulls, gathered = effect.pulls(fit, task.part(0.1, 0.13)), Variants(effect, context.seed)
    gathered.add_errors(pulls, task.part(0.13, 0.25))
    gathered.add_influential(pulls, task.part(0.25, 0.35))
    gathered.add_terms(task.part(0.35, 0.7))
    variants = [Variant("fitted", "fitted", "As fitted", "as fitted", effect.fitted), *gathered.found]
    for search, part in (
        (Search(effect, "significance"), task.part(0.7, 0.85)),
        (Search(effect, "sign"), task.part(0.85, 1)),
    ):
        if found := search.fewest(pulls, part):
            phrase = f"without {words.count(len(found[0]), 'picked row')}"
            variants.append(Variant(search.goal, "picked", words.capitalised(phrase), phrase, found[1], found[0]))
    untold = [each.phrase for each in variants if not each.reading.known]
    findings = Findings(
        sentences=tuple(report.sentences(effect, variants)),
        context=(
            f"This is the model {title}. “Clear” means that the {words.percent(effect.confidence, 6)} interval "
            "lies wholly on one side of no effect.",
            *gathered.omissions,
            *[f"There is no estimate {words.listing(untold, 'or')}."] * bool(untold),
            "Enough picked rows will overturn any finding; it is a worry when very few do.",
        ),
        notices=tuple(report.notices(effect, variants)),
        tables=tuple(report.tables(effect, variants, " ".join(gathered.methods))),
    )
    choices = Choices(
        tuple(each.label for each in effects), tuple(each.name for each in effects), effects.index(effect)
    )
    offers = plots.offers(effect, variants, pulls.change)
    return SensitivityResult(findings, offers, choices={"effect": choices}, effect=effect, variants=variants)


def script(options: SensitivityOptions, context: Context) -> Script:
    result = run(options, context)
    return variants_script(result.effect, result.variants, context)


ANALYSIS = Analysis(
    key="sensitivity",
    question="Would my conclusion change?",
    method="sensitivity analysis",
    family="Explain",
    place=90,
    options=SensitivityOptions,
    run=run,
    title=lambda options: f"Would it change? {term_label(options.effect.term) if options.effect else ''}".strip(),
    script=script,
    sample={"outcome": "y", "terms": ["x", "group", "z"], "effect": "x"},
)
