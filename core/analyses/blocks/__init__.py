"""Regression in blocks: what each planned set of columns adds to those before it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import msgspec
import numpy as np

from core import words
from core.analyses.blocks.options import BlocksOptions
from core.analyses.blocks.script import script
from core.analysis import Analysis, Context
from core.analysis.result import Result
from core.analysis.settings import Settings
from core.design.model_rows import model_rows
from core.errors import UserError
from core.inference.checks.borrowed import Part, checks_of
from core.inference.headline import Answer
from core.inference.regression.tables import DEGREES, P_VALUE, RESIDUAL_DF, coding_note
from core.models.linear import FTest
from core.options.terms import term_label
from core.results.brevity import first_headline
from core.results.findings import Findings, PlotOffer
from core.results.plot import Axis, Bars, Labels, PlotSpec
from core.results.table import Cell, Heading, Table
from core.task import Task

_OF_BLOCKS = (
    Heading("r2", "R²", "The share of the variation that this block and the earlier ones account for.", "ratio"),
    Heading("r2_change", "ΔR²", "The further share that this block accounts for.", "ratio"),
    Heading("f_change", "F change", "What the block adds, as a multiple of what chance alone would.", "statistic"),
    DEGREES,
    RESIDUAL_DF,
    P_VALUE,
    Heading("standardized", "β", "The coefficient, with the outcome and the columns standardised.", "ratio"),
)
_OF_TERMS = ("estimate", "ci_low", "ci_high", "se")


@dataclass(frozen=True, eq=False)
class _Step:
    number: int
    part: Part
    added: list[str]
    gain: float
    test: FTest

    @property
    def named(self) -> str:
        return f"block {self.number} ({words.listing(self.added, most=2)})"

    @property
    def numbers(self) -> str:
        test, df = self.test, words.exact(self.part.fit.coefficients.df)
        f = f", F({test.df}, {df}) = {words.fixed(test.statistic, 2)}, {words.p_statement(test.p)}"
        return f"ΔR² = {words.fixed(self.gain, 3)}{f * bool(np.isfinite(test.statistic))}"


def run(options: BlocksOptions, context: Context) -> Result:
    models, data, steps = options.models, context.data, list[_Step]()
    rows = model_rows(data, options.outcome or "", [*models.values()][-1], None)
    data = data.keeping(np.bincount(rows.used, minlength=len(data)) > 0)
    for done, (number, terms) in enumerate(models.items()):
        before, task = steps[-1].part.fit if steps else None, context.task.share(done, len(models))
        if not (added := terms[len(before.design.terms) if before else 0 :]):
            raise UserError(f"All that is in block {number} is in an earlier block too. Take it out of one.")
        settings = {"outcome": options.outcome, "terms": terms, "robust": options.robust}
        part = Part.of(replace(context, data=data, task=task), **settings, confidence=options.confidence)
        test = part.fit.test(part.fit.design.columns_of(added), np.empty(0, int), task.part(1, 1), options.robust)
        gain = max(part.fit.r2 - (before.r2 if before else 0), 0)
        steps.append(_Step(number, part, [*map(term_label, added)], gain, test))
    last = steps[-1].part
    notices, evidence = checks_of([last], {"robust"})
    findings = Findings(
        sentences=(),
        context=(
            f"Every block is fitted to the same {last.fit.design.size_in_words}. What two blocks share is credited to "
            "the earlier one. Without random assignment, this shows association and not cause.",
        ),
        detail=(f"In the last model: {words.uncapitalised(last.result.findings.headline)}",),
        notices=(*notices, *rows.notices),
        tables=(
            _table(steps),
            msgspec.structs.replace(last.result.findings.table("fit"), title="Fit of the last model"),
        ),
    )
    offers = {offer.key: replace(offer, panel=max(offer.panel, 1)) for offer in (*last.result.plots, *evidence)}
    plots = PlotOffer("blocks", "What each block adds", partial(_plot, steps)), *offers.values()
    return Result(Answer(_sentences(steps, options.confidence)).leading(findings), plots, last.result.columns)


def _sentences(steps: Sequence[_Step], confidence: float) -> list[str]:
    def told(step: _Step, name: str) -> str:
        share = f"{words.percent(step.gain)} of the variation in {noun}"
        if not step.test.df:
            return f"{words.capitalised(name)} only repeats earlier columns, and adds nothing."
        if step.test.p >= 1 - confidence:
            return f"The data leave open whether {name} adds anything ({step.numbers})."
        return (
            f"{words.capitalised(name)} accounts for {'a further ' * (step is not steps[0])}{share} ({step.numbers})."
        )

    *earlier, last = steps
    noun, before = last.part.fit.outcome.column.noun, [name for step in earlier for name in step.added]
    full = f"Beyond {words.listing(before, most=2)}, {words.uncapitalised(told(last, last.named))}"
    return [
        first_headline(full, told(last, last.named), told(last, f"block {last.number}")),
        *(told(step, step.named) for step in earlier),
        f"Together they account for {words.percent(last.part.fit.r2)}.",
    ]


def _table(steps: Sequence[_Step]) -> Table:
    """A line for each block, and under it the coefficients of the model so far."""
    names, lines = [], list[dict[str, Cell]]()
    for step in steps:
        fit, own, test = step.part.fit, step.part.result.findings.table("coefficients"), step.test
        names += [(f"block {step.number}", f"Block {step.number}")]
        names += [(f"block {step.number}|{key}", f"\N{EM SPACE}{label}") for key, label in fit.design.names]
        numbers = fit.r2, step.gain, test.statistic, test.df, fit.coefficients.df, test.p
        lines += [dict(zip((each.key for each in _OF_BLOCKS), numbers, strict=False)), *own.as_json().values()]
    headings = (*_OF_BLOCKS, *(each for each in own.headings if each.key in _OF_TERMS))
    columns = [(each, [line.get(each.key) for line in lines]) for each in headings]
    note = f"Under each block are the coefficients of the model so far. {coding_note(fit)}".strip() + fit.errors_note
    return Table.of("blocks", "Blocks", "Term", names, columns, note=note, unfolded=True)


def _plot(steps: Sequence[_Step], task: Task) -> PlotSpec:
    at, gains = np.arange(float(len(steps))), 100 * np.array([step.gain for step in steps])
    ends, names = np.cumsum(gains), tuple(f"Block {step.number}" for step in steps)
    tips = tuple(f"{words.capitalised(step.named)}\n{step.numbers}" for step in steps)
    layers = (
        Bars(at - 0.3, at + 0.3, np.zeros(len(at)), ends - gains, group=1),
        Bars(at - 0.3, at + 0.3, ends - gains, ends, tips=tips, group=0),
        Labels(at, ends, tuple(f"+{words.percent(step.gain)}" for step in steps), "above"),
    )
    y = Axis(f"Variation in {steps[0].part.fit.outcome.column.noun} (%)")
    legend = "Added by this block (ΔR²)", "By earlier blocks"
    return PlotSpec(Axis("", names), y, layers, legend=legend, caption="Each whole bar is the R² of the model so far.")


def methods(given: Settings) -> Iterator[str]:
    blocks = [text for number in range(1, 6) if (text := given.text(f"block_{number}"))]
    yield (
        f"A hierarchical linear regression of {given['outcome']} was fitted by least squares, on the rows complete "
        f"for every block. The blocks were entered in this order: {'; '.join(blocks)}."
    )
    yield "Each block was assessed by the change in R², with an F test against the model before it."
    yield from given.said(robust="Standard errors and tests were heteroscedasticity-consistent (HC3).")


ANALYSIS = Analysis(
    key="blocks",
    question="See what each set of columns adds",
    method="regression in blocks",
    other_names="hierarchical regression, sequential regression, R squared change, F change, incremental validity",
    family="Explain",
    place=55,
    options=BlocksOptions,
    run=run,
    title=lambda options: f"{options.outcome} in blocks" if options.outcome else "Regression in blocks",
    script=script,
    methods=methods,
    weights=("frequency",),
    sample={"outcome": "y", "block_1": ["group"], "block_2": ["x", "z"]},
)
