"""Repeated-measures and mixed ANOVA. Where it would lose subjects who have gaps, a mixed model leads."""

from collections.abc import Iterator
from functools import partial
from types import SimpleNamespace
from typing import Any

import numpy as np
from msgspec.structs import replace

from core import words
from core.analyses.repeated_anova import plots, tables
from core.analyses.repeated_anova.checks import Checks, gap_notices
from core.analyses.repeated_anova.headings import measure_in
from core.analyses.repeated_anova.model import Tested, models_of
from core.analyses.repeated_anova.options import CORRECTIONS, RepeatedOptions
from core.analyses.repeated_anova.ranks import Ranked
from core.analyses.repeated_anova.sample import sample_of
from core.analyses.repeated_anova.script import script
from core.analyses.repeated_anova.visits import visit_tables
from core.analysis import Analysis, Context
from core.analysis.result import Result
from core.analysis.settings import Settings
from core.inference.group_tests.wording import f_statement
from core.inference.headline import Answer, answer_of
from core.inference.means.adjusted import adjusted_means
from core.inference.means.comparisons import PAIR_ADJUSTMENTS
from core.inference.means.options import MeansOptions
from core.inference.means.report import MeansReport
from core.inference.regression.tables import P_VALUE
from core.options.terms import Term, term_key, term_label, term_rows
from core.results.findings import Findings, PlotOffer
from core.results.table import Table
from core.task import Task

_LONGEST_NAMES = 30


def run(options: RepeatedOptions, context: Context) -> Result:
    task, confidence, sample = context.task, options.confidence, sample_of(options, context.data)
    model, anova = models_of(sample, options, task.part(0, 0.6))
    is_mixed = model.is_mixed
    ranked = Ranked(sample, options.adjust, confidence) if sample.has_one_factor and anova else None
    notices = (*gap_notices(sample, options, is_mixed), *sample.notices)
    subjects = PlotOffer("subjects", "Each subject", partial(plots.subjects_plot, sample), panel=1)
    of_anova = tuple(tables.anova_tables(anova, not is_mixed)) if anova and not sample.answers else ()
    if ranked and (options.by_rank or sample.answers):
        findings = Findings(
            sentences=ranked.sentences(),
            context=(f"Based on {words.count(sample.counts[sample.complete].sum(), 'subject')}.",),
            notices=notices,
            tables=(*ranked.tables(True), *(replace(each, unfolded=False) for each in of_anova)),
        )
        first = PlotOffer("centres", words.capitalised(ranked.centre), partial(plots.centres_plot, ranked))
        return Result(findings, (first, subjects))

    factors, checks = (*sample.within, *sample.between), Checks(model, options, context.seed)
    means = _means(model, options, task.part(0.6, 0.7), factors, comparisons="pairs" if len(factors) == 1 else "none")
    answer = _answer(model, options, means)
    along, *by = (each.name for each in (answer.view.variable, *answer.view.by)) if answer.view else factors
    lead = next(term for term in model.tests if set(term) == {along, *by})
    shown = [*([tables.mixed_table(model)] if is_mixed else of_anova[:1]), *means.tables]
    shown += _pair_tables(model, options, lead, task.part(0.7, 0.9)) if len(factors) > 1 else []
    shown += [*tables.simple_effect_tables(model, task), *tables.trend_tables(model, task), *of_anova[not is_mixed :]]
    shown += visit_tables(model, options, task)
    findings = Findings(
        sentences=(),
        context=tuple(_evidence(model, lead)),
        notices=(*checks.notices(), *notices),
        tables=(*shown, *(ranked.tables(False) if ranked else ())),
    )
    views = [(along, by)] * (along in factors) + [(name, sample.between) for name in sample.within]
    offers = (
        PlotOffer(
            "means" + f":{place}" * bool(place),
            f"Means by {words.listing([name, *others])}",
            partial(plots.means_plot, model, name, others, confidence),
        )
        for place, (name, others) in enumerate(dict.fromkeys((name, tuple(others)) for name, others in views))
    )
    residuals = PlotOffer("residuals", "Normal Q-Q", partial(plots.residual_plot, checks), panel=2)
    findings = answer.leading(findings).citing("mixed_tests" if is_mixed else "anova", term_key(answer.term or lead))
    return Result(findings, (*offers, subjects, residuals))


def _means(model: Tested, options: RepeatedOptions, task: Task, names: Term, **more: Any) -> MeansReport:
    asked = MeansOptions(means=names, adjust=options.adjust, **more)
    return adjusted_means(model.fit, asked, model.fit.scale, options.confidence, np.empty(0, int), task)


def _answer(model: Tested, options: RepeatedOptions, means: MeansReport) -> Answer:
    """What is asked is how the groups change, so an interaction of groups alone leads only if it is clear."""
    sample = model.sample
    p = {
        term: test.p
        for term, test in model.tests.items()
        if len(term) == 1 or term[-1] in sample.within or test.p < 1 - options.confidence
    }
    asking = SimpleNamespace(confidence=options.confidence, of_interest=None)
    if sample.covariates:
        asking.of_interest = (*sample.between, *sample.within)[0]
    tests = Table.of("anova", "", "", term_rows(p), [(P_VALUE, [*p.values()])])
    return answer_of(model.fit, asking, [tests], means if sample.has_one_factor else None)


def _evidence(model: Tested, lead: Term) -> Iterator[str]:
    sample, test = model.sample, model.tests[lead]
    is_mixed, size = model.is_mixed, ""
    if not is_mixed:
        part = model.parts[lead]
        size = f", partial η² = {words.fixed(part.squares / (part.squares + np.trace(part.error)), 2)}"
    if not np.isnan(test.p):
        yield f"For {term_label(lead)}, {f_statement(test)}{size} ({model.name})."
    subjects = words.count(sample.counts.sum() - sample.lost * (not is_mixed), "subject")
    if is_mixed:
        yield f"It uses all {subjects}, where an ANOVA would lose the {words.whole(sample.lost)} with gaps."
    else:
        yield f"Based on {subjects}, each measured {words.whole(sample.values.shape[1])} times."


def _pair_tables(model: Tested, options: RepeatedOptions, lead: Term, task: Task) -> Iterator[Table]:
    """Each factor's pairs: at each level of another, if the two interact or are in the headline."""
    factors, tests = (*model.sample.between, *model.sample.within), model.tests
    crossed = [term for term in tests if len(term) == 2 and set(term) <= set(factors)]
    crossed = [term for term in crossed if set(term) <= set(lead) or tests[term].p < 1 - options.confidence]
    for place, name in enumerate(factors):
        term = min((term for term in crossed if name in term), key=lambda term: tests[term].p, default=())
        partner = next((other for other in term if other != name), None)
        for table in _means(model, options, task, (name,), within=partner).tables[1:]:
            title = f"Pairs of {name}" + f", for each {partner}" * bool(partner)
            yield replace(table, key="comparisons" + f":{name}" * bool(place), title=title, unfolded=not place)


def title(options: RepeatedOptions) -> str:
    what = options.outcome
    if options.occasions:
        measure = options.measure or measure_in(options.occasions)
        what = f"{measure} on {words.count(len(options.occasions), 'occasion')}"
        named = words.named_or_counted(options.occasions, "occasions")
        what = what if measure and (len(options.occasions) > 2 or len(named) > _LONGEST_NAMES) else named
    by = words.named_or_counted([*options.within * (not options.occasions), *options.between], "factors")
    return f"{what}{f' by {by}' * bool(by)}" if what else "Repeated-measures ANOVA"


def methods(given: Settings) -> Iterator[str]:
    found = {table.key: table for table in given.result.findings.tables}
    given.skip("measure", "factors", "dropouts", "by_rank", "subject", "correction")
    what = f"The repeated measures {given.text('occasions')} were" if given["occasions"] else f"{given['outcome']} was"
    design = given.said(within="{} within subjects", between="{} between subjects", covariates="adjustment for {}")
    analysed = f"{what} analysed{f', with {words.listing(design)},' * bool(design)} by"
    adjusted = "not adjusted" if given["adjust"] == "none" else "adjusted by the {} method"
    if "centres" in found:
        pairs = "exact McNemar tests" if "cochran" in found["tests"].row_keys else "Conover's tests"
        method = PAIR_ADJUSTMENTS[given["adjust"].replace("tukey", "holm")]
        yield f"{analysed} {found['tests'].title}. Pairs were compared by {pairs}, {adjusted.format(method)}."
    else:
        if "mixed_tests" in found:
            yield f"{analysed} a linear mixed model, since some were missing; these were taken as missing at random."
            yield found["mixed_tests"].note
        else:
            yield f"{analysed} repeated-measures analysis of variance, with Type III sums of squares."
            if "sphericity" in found:
                used = "no" if given["correction"] == "none" else f"the {CORRECTIONS[given['correction']]}"
                yield f"Sphericity was assessed by Mauchly's test, and {used} correction was applied."
        if given["covariates"]:
            yield "The effect of each covariate was allowed to differ between occasions."
        adjusted = adjusted.format(given.text("adjust"))
        if given.reports("comparisons"):
            yield f"Pairs of estimated marginal means were compared, {adjusted}."
            if given["adjust"] != "none" and sum(key.startswith("comparisons") for key in found) > 1:
                yield "Pairs that are given for each level of another factor are not adjusted across those levels."
        elif given.reports("visits"):
            are_several = len({key.rpartition("|")[2] for key in found["visits"].row_keys}) > 2
            yield (
                f"Estimated marginal means were compared between groups at each occasion{f', {adjusted}' * are_several}"
                ", with no adjustment across occasions."
            )
    if any(notice.code == "subjects_dropped" for notice in given.result.findings.notices):
        yield "Subjects with a missing measurement were left out."


ANALYSIS = Analysis(
    key="repeated_anova",
    question="Compare the same subjects over visits or conditions",
    method="repeated-measures ANOVA",
    other_names=(
        "mixed ANOVA, repeated measures ANOVA, within subjects, RM ANOVA, Mauchly, sphericity, Greenhouse-Geisser, "
        "Huynh-Feldt, Friedman, Cochran's Q, polynomial trend, MMRM, dropouts"
    ),
    family="Compare groups",
    place=35,
    options=RepeatedOptions,
    run=run,
    title=title,
    script=script,
    methods=methods,
    weights=("frequency",),
    sample={"outcome": "y", "subject": "count", "within": ["group"]},
)
