"""Planning a study: its sample size, its power, or the smallest effect that it can detect."""

from collections.abc import Iterator

from core.analyses.power.curves import offers
from core.analyses.power.options import FINDS, SUBJECTS, PowerOptions
from core.analyses.power.plan import plan_of
from core.analyses.power.report import findings
from core.analyses.power.script import script
from core.analysis import Analysis, Context
from core.analysis.result import Result
from core.analysis.settings import Settings


def run(options: PowerOptions, context: Context) -> Result:
    plan = plan_of(options)
    return Result(findings(plan), offers(plan))


def title(options: PowerOptions) -> str:
    return f"{FINDS.get(options.find, 'Power')} for {SUBJECTS.get(options.test, 'a study')}"


def methods(given: Settings) -> Iterator[str]:
    """Its finding is already worded for a proposal, and holds every setting."""
    given.skip(*(option.attribute for option in PowerOptions.form()))
    found = {"n": "The sample size", "power": "The power", "effect": "The smallest detectable effect"}[given["find"]]
    yield f"{found} was found by a power analysis."
    yield from given.result.findings.sentences[-1:]


ANALYSIS = Analysis(
    key="power",
    question="Plan a study",
    method="sample size and power",
    other_names="sample size, power, power analysis, detectable effect",
    family="Plan",
    options=PowerOptions,
    run=run,
    title=title,
    script=script,
    methods=methods,
    sample={"test": "two_sample", "difference": 5, "sd": 10, "power": 0.8},
    needs_data=False,
)
