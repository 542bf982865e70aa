"""The size of a trial with repeated measures, clusters, a time to an event or a margin."""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np

from core import words
from core.analyses.power.trial import COMPARISONS, DESIGNS, TrialOptions
from core.analysis import Analysis, Context
from core.analysis.result import Result
from core.analysis.settings import Settings
from core.results.findings import Findings, PlotOffer
from core.results.plot import Axis, Line, PlotSpec, Rule
from core.results.table import Heading, Table
from core.scripting.script import Script
from core.task import Task


def _assumed(plan: TrialOptions) -> str:
    shares = f"success in {words.percent(plan.share or 0, 6)} and {words.percent(plan.other_share or 0, 6)}"
    gap, sd, margin = (words.exact(each or 0) for each in (plan.difference, plan.sd, plan.margin))
    if plan.design == "survival":
        ratio, share = words.exact(plan.hazard_ratio or 1), words.percent(plan.event_share or 0, 6)
        return (
            f"to detect a hazard ratio of {ratio} by a log-rank test, if {share} have the event (Schoenfeld's formula)"
        )
    if plan.design == "non_inferiority":
        expected = shares if plan.of_shares else f"a true advantage of {gap} and an SD of {sd}"
        return f"to show non-inferiority within a margin of {margin}{' points' * plan.of_shares}, assuming {expected}"
    effect = (
        f"to detect the difference between {shares}" if plan.of_shares else f"to detect a difference of {gap} (SD {sd})"
    )
    if plan.design == "clusters":
        return (
            f"{effect}, with {words.exact(plan.cluster_size or 1)} people in a cluster and an ICC of "
            f"{words.exact(plan.icc or 0)} (design effect {words.number(plan.design_effect)})"
        )
    return (
        f"{effect} over {words.count(plan.visits, 'visit')} with a correlation of {words.exact(plan.correlation)}, by "
        f"{words.uncapitalised(COMPARISONS[plan.comparison])}"
    )


def _curve(plan: TrialOptions, task: Task) -> PlotSpec:
    n, study, effect = plan.n, plan.study, plan.effect
    sizes = np.unique(np.rint(np.linspace(2, 2 * n + 4, 80)))
    layers = (Rule(n, upright=True), Line(sizes, np.array([100 * study.power(size, effect) for size in sizes])))
    x = Axis(f"{'Clusters' if plan.design == 'clusters' else 'People'} in each arm", whole=True)
    return PlotSpec(x, Axis("Power (%)", limits=(0, 103)), layers, caption="The dashed line is the plan.")


def run(plan: TrialOptions, context: Context) -> Result:
    n, study, in_clusters = plan.n, plan.study, plan.design == "clusters"
    people = math.ceil(n * (plan.cluster_size or 1) - 1e-9 if in_clusters else n / (1 - plan.dropout) - 1e-9)
    events = math.ceil(2 * n * (plan.event_share or 0) - 1e-9) if plan.design == "survival" else None
    each = f"{words.count(n, 'cluster') if in_clusters else words.count(n, 'person', 'people')} in each arm"
    needed = each if in_clusters else f"{words.whole(people)} people in each arm"
    needed += f" ({words.whole(2 * people)} people in all)"
    needed += ", allowing for dropout" * bool(plan.dropout and not in_clusters)
    needed += f", to see about {words.count(events, 'event')}" if events else ""
    proposal = (
        f"A sample of {each} gives at least {words.percent(plan.power, 6)} power {_assumed(plan)}, at the "
        f"{'one' if study.one_sided else 'two'}-sided {words.percent(study.alpha, 4)} level."
    )
    if plan.dropout and not in_clusters:
        proposal += (
            f" Allowing for {words.percent(plan.dropout, 6)} dropout, {words.whole(people)} will be recruited to each."
        )
    columns = [
        (Heading("n", "In each arm", "Clusters, or people, that are analysed.", "count"), n),
        (Heading("total", "People in all", "To be recruited.", "count"), 2 * people),
        *[(Heading("events", "Events", "Expected in both arms together.", "count"), events)] * bool(events),
        (Heading("power", "Power", "At this size, which is rounded up.", "loose"), study.power(n, plan.effect)),
    ]
    table = Table.of("result", "The plan", "", [("plan", "Plan")], columns, unfolded=True, sideways=True)
    findings = Findings(sentences=(f"You need {needed}.", proposal), tables=(table,))
    return Result(findings, (PlotOffer("by_n", "Power by sample size", partial(_curve, plan)),))


def script(plan: TrialOptions, context: Context) -> Script:
    study, effect = plan.study, f"{plan.effect:.12g}"
    in_r, in_python = ("t", "TTestIndPower") if study.test == "two_sample" else ("2p", "NormalIndPower")
    given = f"{effect}, power={plan.power}, alpha={study.alpha}, alternative="
    sides = ("greater", "larger") if study.one_sided else ("two.sided", "two-sided")
    return Script.saying("The effect is over the standard deviation that the design leaves: see the help.") + Script(
        (
            f"plan <- pwr::pwr.{in_r}.test({'d' if in_r == 't' else 'h'} = {effect}, power = {plan.power}, "
            f'sig.level = {study.alpha}, alternative = "{sides[0]}")',
            "c(n = ceiling(plan$n))",
        ),
        (
            f"from statsmodels.stats.power import {in_python}",
            f'print("n =", np.ceil({in_python}().solve_power({given}"{sides[1]}")))',
        ),
    )


def methods(given: Settings) -> Iterator[str]:
    given.skip(*(option.attribute for option in TrialOptions.form()))
    yield from given.result.findings.sentences[1:]


ANALYSIS = Analysis(
    key="trial_size",
    question="Plan a trial",
    method="visits, clusters, survival or a margin",
    other_names="sample size, cluster-randomised, design effect, number of events, non-inferiority sample size",
    family="Plan",
    place=60,
    options=TrialOptions,
    run=run,
    title=lambda plan: f"Size of a trial: {words.uncapitalised(DESIGNS.get(plan.design, ''))}",
    script=script,
    methods=methods,
    sample={"difference": 5, "sd": 10},
    needs_data=False,
)
