"""Would my conclusion change: one effect of a regression, estimated in other reasonable ways."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated

from core import words
from core.analyses.sensitivity import plots, report
from core.analyses.sensitivity.effect import Effect, chosen
from core.analyses.sensitivity.overturning import Search
from core.analyses.sensitivity.script import variants_script
from core.analyses.sensitivity.variants import Variant, Variants
from core.analysis import Analysis, Context
from core.analysis.settings import Settings
from core.errors import UserError
from core.inference.checks.cases import MOST_CASES, as_cases
from core.inference.methods import model_in_words
from core.inference.probing.fields import Choices, EffectField, EffectName, ProbedResult
from core.inference.probing.model import ProbeOptions, probed
from core.options.terms import term_label
from core.results.findings import Findings
from core.scripting.script import Script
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
    model, named = probed(options, context, task.part(0, 0.1))
    fit, title = named.fit, words.quoted(model.title)
    if not fit.equations:
        raise UserError(f"{title} has no intervals to check. Choose a regression with no penalty.")
    if fit.design.frequencies is not None:
        if fit.design.cases > MOST_CASES or not (cases := as_cases(fit, task.part(0.1, 0.1), counted=False)):
            raise UserError(
                f"This leaves out single cases, and so takes weights of up to {words.whole(MOST_CASES)} in all."
            )
        fit = cases
    effects = list(Effect.each(model, fit))
    effect = chosen(effects, options.effect, title)
    dfbeta, gathered = effect.dfbeta(fit, task.part(0.1, 0.13)), Variants(effect, context.seed)
    gathered.add_errors(dfbeta, task.part(0.13, 0.25))
    gathered.add_influential(dfbeta, task.part(0.25, 0.35))
    gathered.add_terms(task.part(0.35, 0.7))
    variants = [Variant("fitted", "fitted", "As fitted", "as fitted", effect.fitted), *gathered.found]
    for search, part in (
        (Search(effect, "significance"), task.part(0.7, 0.85)),
        (Search(effect, "sign"), task.part(0.85, 1)),
    ):
        if found := search.fewest(dfbeta, part):
            phrase = f"without {words.count(len(found[0]), f'picked {effect.unit}')}"
            variants.append(Variant(search.goal, "picked", words.capitalised(phrase), phrase, found[1], found[0]))
    untold = [each.phrase for each in variants if not each.reading.known]
    findings = Findings(
        sentences=(report.headline(effect, variants), *report.sentences(effect, variants)),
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
    offers = plots.offers(effect, variants, dfbeta.change)
    return SensitivityResult(findings, offers, choices={"effect": choices}, effect=effect, variants=variants)


def script(options: SensitivityOptions, context: Context) -> Script:
    result = run(options, context)
    return variants_script(result.effect, result.variants, context)


def methods(given: Settings) -> Iterator[str]:
    given.skip("effect")
    yield (
        f"To test how far it could be relied on, an effect in {model_in_words(given)} was estimated again in other "
        "ways, such as by the bootstrap, without the most influential rows and without each other term."
    )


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
    methods=methods,
    weights=("frequency",),
    sample={"outcome": "y", "terms": ["x", "group", "z"], "effect": "x"},
)
