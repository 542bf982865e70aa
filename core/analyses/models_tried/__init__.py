"""The models tried for one outcome, side by side on the same rows."""

from collections.abc import Iterator

import numpy as np

from core import words
from core.analyses.models_tried import plots, tables
from core.analyses.models_tried.options import TriedOptions
from core.analyses.models_tried.rivals import NestedTest, Rival, Rivalry
from core.analyses.models_tried.script import script
from core.analysis import Analysis, Context, TriedModel
from core.analysis.result import Result
from core.analysis.settings import Settings
from core.errors import Incomplete, UserError
from core.options.tried_field import MOST_COMPARED, numbers_compared
from core.results.findings import MOST_HEADLINE_WORDS, Findings
from core.results.notice import Notice, pack_ids

# Differences in AIC, by Burnham and Anderson's rules of thumb.
_LEVEL, _CLEAR = 2, 10
_MOST_TESTS_TOLD, _MOST_WORDS_NAMING = 3, 16


def run(options: TriedOptions, context: Context) -> Result:
    models, outcome = [model for model in context.models if isinstance(model, TriedModel)], options.outcome or ""
    if not models:
        raise Incomplete(
            f"No model of {words.quoted(outcome)} has been tried yet. Build one in another tab; each that you stay "
            "with for a few seconds is kept here."
        )
    numbers = numbers_compared(options.models, len(models))
    if len(numbers) > MOST_COMPARED:
        raise UserError(f"At most {MOST_COMPARED} models can be set side by side. Untick some.")
    rivalry = Rivalry.of({number: models[number - 1] for number in numbers}, context.data, context.task.part(0, 0.6))
    if not rivalry.rivals:
        number, why = next(iter(rivalry.failures.items()))
        raise UserError(f"Model {number} cannot be fitted to the data as it is now. {why}")
    tests = rivalry.nested_tests(context.task.part(0.6, 1))
    ranking, told = _ranking(rivalry, outcome), [*map(_told, tests[-_MOST_TESTS_TOLD:])]
    findings = Findings(
        sentences=(*ranking, *told) if len(rivalry.by_aic) > 1 else (*told, *ranking),
        context=(_how_many(len(models), len(numbers), outcome),),
        advice=("Say so when you report one.",) * (len(models) > 1)
        + ("“Compare for prediction” can rank any models of one outcome.",)
        * (len(rivalry.by_aic) < 2 <= len(rivalry.rivals)),
        notices=(_rows_check(rivalry, context), *(_failure(*each) for each in rivalry.failures.items())),
        tables=(
            tables.models_table(rivalry),
            *tables.nested_tables(tests),
            *tables.coefficient_tables(rivalry.rivals),
        ),
    )
    return Result(findings, tuple(plots.offers(rivalry.rivals)))


def _named(rival: Rival) -> str:
    terms = f" ({rival.model.terms_in_words}{', log outcome' * rival.logged})"
    return f"model {rival.number}{terms * (len(terms.split()) <= _MOST_WORDS_NAMING)}"


def _ranking(rivalry: Rivalry, outcome: str) -> list[str]:
    if len(rivalry.rivals) == 1:
        return [f"There is only {_named(rivalry.rivals[0])} so far. Other models of {outcome} will be set beside it."]
    if len(rivalry.by_aic) < 2:
        return ["These models cannot be ranked by AIC."]
    best, *others = rivalry.by_aic
    said = [f"By AIC, {_named(best)} strikes the best balance of fit and simplicity."]
    verdicts = ((-1, _LEVEL, "about as good"), (_LEVEL, _CLEAR, "somewhat worse"), (_CLEAR, np.inf, "clearly worse"))
    for low, high, verdict in verdicts:
        if alike := sorted((r for r in others if low <= r.aic - best.aic < high), key=lambda rival: rival.number):
            said.append(f"{words.capitalised(tables.numbered(alike))} {'are' if len(alike) > 1 else 'is'} {verdict}.")
    return [" ".join(said)] if len(" ".join(said).split()) <= MOST_HEADLINE_WORDS else said


def _told(test: NestedTest) -> str:
    p, adding = tables.leading_line(test)["p"], f"Adding {tables.added_terms(test)} to model {test.smaller.number}"
    if p is None:
        return f"{adding} cannot be tested on these rows."
    verdict = "improves the fit by more than chance would" if p < 0.05 else "brings no clear improvement"
    return f"{adding} {verdict} ({words.p_statement(p)})."


def _how_many(tried: int, compared: int, outcome: str) -> str:
    if tried == 1:
        return "A model is kept once you have stayed with it for a few seconds."
    shown = f", of which {compared} are compared here" * (1 < compared < tried)
    return (
        f"In all, {tried} models of {outcome} were tried{shown}. The best of several looks better than it is, and its "
        f"p-values come out too small."
    )


def _rows_check(rivalry: Rivalry, context: Context) -> Notice:
    most = max(rivalry.own_rows.values())
    if most == rivalry.rows:
        text = f"Every model uses the same {rivalry.size_in_words}."
        return Notice(code="same_rows", level="passed", title="Same rows", text=text)
    text = (
        f"Models compare only on the same rows, so each was fitted again to the {words.whole(rivalry.rows)} that all "
        f"of them use. By itself one has {words.whole(most)}, so the numbers here can differ from those in its own tab."
    )
    lost = context.data.row_ids[~context.data.filtered_out & ~rivalry.data.in_use]
    return Notice(
        code="same_rows", level="note", title="On the rows in common", text=text, packed_row_ids=pack_ids(lost)
    )


def _failure(number: int, why: str) -> Notice:
    return Notice(code="not_compared", level="note", title=f"Model {number} is left out", text=why)


def methods(given: Settings) -> Iterator[str]:
    given.skip("models")
    yield f"Models of {given['outcome']} were fitted again to the rows that all of them used, and compared by AIC."
    yield "A model that held all of another's terms was also tested against it."


ANALYSIS = Analysis(
    key="models_tried",
    question="Compare the models tried",
    method="AIC, nested tests",
    family="Explain",
    place=95,
    options=TriedOptions,
    run=run,
    title=lambda options: f"Models tried for {options.outcome}" if options.outcome else "Models tried",
    script=script,
    methods=methods,
    weights=("frequency", "sampling"),
    sample={"outcome": "y"},
)
