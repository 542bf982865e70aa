"""A regression's answer with its blanks filled in many times over, beside its answer from complete rows."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import msgspec
import numpy as np
from scipy import stats

from core import words
from core.analysis import Context
from core.analysis.result import Result
from core.arrays import Array, Floats, Ints
from core.data.column import Column
from core.data.dataset import Dataset
from core.design.rows import left_out
from core.errors import UserError
from core.inference.effects.curves import prediction_offers
from core.inference.effects.plots import coefficient_offers
from core.inference.effects.sentences import closing_sentences
from core.inference.headline import answer_of
from core.inference.regression.tables import DEGREES, F_RATIO, P_VALUE, coefficient_table, interval_columns
from core.models.base import Model
from core.models.pooled import Pooled, PooledCoefficients
from core.models.scale import RatioScale
from core.options.terms import columns_in, term_rows
from core.results.findings import Findings
from core.results.notice import Notice
from core.results.table import Heading, Table
from core.scripting.code import indented, listed
from core.scripting.script import Script
from core.stats.imputation import DONORS, ROUNDS, imputed
from core.stats.one_thread import one_thread
from core.steps.scope import Scope
from core.task import Task

_MOST_LEVELS, _MOST_LINES, _MOST_CELLS = 50, 300, 400_000_000
_FEW_VALUES = 12
_WAY_OUT = "Turn off “Fill in blanks”."


def why_not(fit: Model | None) -> str:
    if not fit or not fit.equations or not fit.has_wald_intervals or not fit.converged:
        return "Imputation needs one regression whose coefficients have standard errors."
    if fit.random_effects or fit.design.clusters or fit.design.serial:
        return "Imputation here takes the rows to be unrelated. A mixed model already keeps those who miss a visit."
    if fit.design.data.study.weight or fit.weight_columns:
        return "Imputation cannot be combined with weights."
    return ""


def fillable(fit: Model, options: Any, scope: Scope) -> list[str]:
    """A time to an event, a count out of something and the columns of the design are never made up."""
    is_plain = fit.outcome_kind != "time" and fit.trials is None and not getattr(options, "strata", ())
    return list(dict.fromkeys([*[options.outcome] * is_plain, *columns_in(fit.design.terms), *scope.impute_with]))


def _prepared(column: Column, rows: Ints, is_log: bool) -> tuple[Array, int, float]:
    """Its standardised values or codes, the number of its levels, and its SD."""
    values, known = column.values[rows], ~column.blank[rows]
    if not known.any():
        raise UserError(f"{words.quoted(column.name)} is blank in every row, so it cannot help. Remove it.")
    if column.is_measured:
        values = np.log(values) if is_log else values
        sd = float(np.nanstd(values)) or 1
        return (values - np.nanmean(values)) / sd, 0, sd
    present = np.unique(values[known])
    return np.where(known, np.searchsorted(present, values), -1), len(present), 0


def _tables(
    fit: Model, options: Any, scope: Scope, data: Dataset, rows: Ints, seed: int, task: Task
) -> Iterator[Dataset]:
    filled, outcome, terms = fillable(fit, options, scope), options.outcome, fit.design.terms
    columns, levels, sds, logged = {}, {}, {}, set()
    for name in dict.fromkeys([*filled, *options.columns_used()]):
        is_log = fit.design.bases.get(name) == "log" or (name == outcome and fit.predicts_median)
        if is_log and np.nanmin(data[name].values[rows]) > 0:
            logged.add(name)
        own, count, sd = _prepared(data[name], rows, name in logged)
        # An outcome may have bounds that its model relies on.
        if sd and name != outcome and len(np.unique(own)) > _FEW_VALUES:
            sds[name] = sd
        if count > _MOST_LEVELS and name in filled:
            raise UserError(f"{words.quoted(name)} has over {_MOST_LEVELS} levels, too many to impute with. {_WAY_OUT}")
        if count <= _MOST_LEVELS:
            columns[name], levels[name] = own, count
    if fit.outcome_kind == "time":  # A time's rank stands in for the cumulative hazard (White and Royston 2009).
        columns[""], levels[""] = -np.log1p(-stats.rankdata(columns[outcome]) / (len(rows) + 1)) - 1, 0
    lines = sum(max(count - 1, 1) for count in levels.values()) + fit.design.width
    if lines > _MOST_LINES or lines * len(rows) * scope.imputations > _MOST_CELLS:
        raise UserError(f"This model is too large to impute. Use fewer imputations or columns, or: {_WAY_OUT}")

    def products(name: str) -> Sequence[Sequence[str]]:
        """An interaction that holds the column shows, seen from it, as one with the outcome (Tilling et al. 2016)."""
        crossed = [term for term in terms if len(term) > 1]
        own = [(outcome, *(other for other in term if other != name)) for term in crossed if name in term]
        return [term for term in (*(term for term in crossed if name not in term), *own) if len(term) > 1]

    random = np.random.default_rng(seed)
    for _ in range(scope.imputations):
        table = data
        for name, (donors, shift) in imputed(columns, levels, sds, products, random, task).items():
            values = data[name].values.copy()
            drawn = values[rows[donors]]
            if shift is not None:
                drawn = drawn * np.exp(sds[name] * shift) if name in logged else drawn + sds[name] * shift
            values[rows[data[name].blank[rows]]] = drawn
            table = table.with_column(data[name].changed(values=values))
        yield table


def _coefficients(pooled: Pooled, complete: Model, confidence: float) -> Iterator[Table]:
    for place, equation in enumerate(pooled.equations):
        own, names = equation.coefficients, [key for key, _ in equation.design.names]
        assert isinstance(own, PooledCoefficients)
        beside, others = np.full((3, len(names)), np.nan), [key for key, _ in complete.design.names]
        if len(complete.equations) == len(pooled.equations):
            each = complete.equations[place].coefficients.each
            found = dict(zip(others, np.array([each.value, *each.interval(confidence)]).T, strict=True))
            beside = np.array([found.get(name, beside[:, 0]) for name in names]).T
        extra: list[tuple[Heading, Floats]] = [
            (
                Heading(
                    "missing_share", "Due to blanks", "The share of its variance that the blanks cause.", "percent"
                ),
                100 * own.missing_share(np.eye(len(names))),
            ),
            (
                Heading("complete", "Complete rows", "The estimate without the rows that have blanks.", "estimate"),
                beside[0],
            ),
            *interval_columns(beside[1], beside[2], confidence, "complete_ci"),
        ]
        if equation.scale.ratio:
            ratio, low, high = map(equation.scale.ratios, (own.each.value, *own.each.interval(confidence)))
            heading = Heading("ratio", equation.scale.ratio, "The estimate as a ratio.", "loose")
            extra = [(heading, ratio), *interval_columns(low, high, confidence, "ratio_ci", style="loose"), *extra]
        table = coefficient_table(equation, confidence, "none", extra, "Pooled by Rubin's rules.")
        if isinstance(equation.scale, RatioScale):  # It has no intercept.
            cut = {"row_keys": table.row_keys[1:], "row_labels": table.row_labels[1:]}
            table = msgspec.structs.replace(table, **cut, columns=tuple(cells[1:] for cells in table.columns))
        if equation.versus:
            level, base = (equation.outcome.column.spoken(code) for code in equation.versus)
            table = msgspec.structs.replace(
                table, key=f"coefficients|{level}", title=f"Coefficients: {level} against {base}"
            )
        yield table


def _term_tests(pooled: Pooled) -> Iterator[Table]:
    design = pooled.design
    terms = [term for term in design.terms if not design.containing(term)]
    if terms:
        tests = [pooled.term_test(design.term_columns[term]) for term in terms]
        columns = zip((F_RATIO, DEGREES, P_VALUE), zip(*tests, strict=True), strict=True)
        note = "Pooled Wald tests, of the terms that no interaction contains."
        yield Table.of("anova", "Tests of terms", "Term", term_rows(tuple(terms), design.bases), columns, note=note)


@one_thread()
def with_imputation(complete: Result, options: Any, scope: Scope, context: Context) -> Result:
    fit, task = complete.fit, context.task
    if reason := why_not(fit) or "A split follow-up cannot be pooled." * bool(getattr(options, "split_at", ())):
        raise UserError(f"{reason} {_WAY_OUT}")
    assert fit
    data, filled = fit.design.data, fillable(fit, options, scope)
    fixed = [data[name].blank for name in options.columns_used() if name not in filled]
    usable = (
        data.in_use
        & ~np.any(fixed, axis=0)
        & ~np.all([data[name].blank for name in {*filled, options.outcome}], axis=0)
    )
    rows = np.flatnonzero(usable)
    if len(rows) <= len(fit.design.rows):
        return replace(
            complete, findings=complete.findings.ending_with("There were no blanks that could be filled in.")
        )
    fits = []
    for done, table in enumerate(_tables(fit, options, scope, data, rows, context.seed, task)):
        fits.append(fit.refit_filled(replace(fit.design, data=table, rows=rows), task.share(done, scope.imputations)))
    if any(not each.converged or own.coefficients.separation is not None for each in fits for own in each.equations):
        raise UserError(
            f"With the blanks filled in, some fits have no finite estimates. Simplify the model, or: {_WAY_OUT}"
        )
    pooled, confidence, old = Pooled(fits), options.confidence, complete.findings
    tables = (*_coefficients(pooled, fit, confidence), *_term_tests(pooled))
    answer, lost = answer_of(pooled, options, tables), np.flatnonzero(data.in_use & ~usable)
    about = Notice(
        code="imputed",
        level="note",
        title="Blanks filled in",
        text=(
            f"Blanks in {words.count(len(rows) - len(fit.design.rows), 'row')} were imputed {scope.imputations} times. "
            "This supposes that why a value is blank depends only on the other columns used. The checks are of "
            "the complete rows."
        ),
    )
    findings = Findings(
        sentences=(
            f"From the {words.count(len(fit.design.rows), 'complete row')} alone: {words.uncapitalised(old.headline)}",
        ),
        context=(f"Based on {words.count(len(rows), 'row')}, with multiple imputation.", *closing_sentences(None)),
        notices=(
            about,
            *(each for each in old.notices if each.code != "rows_dropped"),
            *([left_out(data, lost, "for blanks that cannot be imputed")] if len(lost) else []),
        ),
        tables=tables,
    )
    plots = [
        *prediction_offers(pooled, confidence, answer.view),
        *coefficient_offers(pooled.equations[0], confidence)[: len(pooled.equations) == 1],
    ]
    evidence = {each.plot for each in findings.notices} - {each.key for each in plots}
    plots += [replace(each, title=f"{each.title} (complete rows)") for each in complete.plots if each.key in evidence]
    answer = replace(answer, sentences=answer.sentences[:1], detail=(*answer.sentences[1:], *answer.detail))
    return Result(answer.leading(findings), tuple(plots), (), pooled, complete.in_force)


def in_methods(scope: Scope) -> str:
    return (
        f"Missing values were imputed {scope.imputations} times by chained equations ({ROUNDS} rounds; Bayesian "
        "regression with observed residuals for continuous predictors, discriminant analysis for three or more "
        f"categories, and otherwise predictive mean matching with {DONORS} donors), from the model's "
        f"variables{f' and {words.long_listing(scope.impute_with)}' * bool(scope.impute_with)}. Estimates were "
        "pooled by Rubin's rules, with Barnard and Rubin's degrees of freedom, and terms were assessed by pooled "
        "Wald F tests. Assumptions were checked on the complete rows."
    )


def imputing_script(plain: Script, options: Any, scope: Scope, seed: int) -> Script:
    """After the lines for complete rows, which find the table in `with_blanks`."""
    if not plain.fitting:
        return plain
    names = listed([*options.columns_used(), *scope.impute_with])
    r = (
        "# Multiple imputation. mice draws other values, so its answer differs by chance.",
        f"some <- with_blanks[c({names})]",
        'plain <- setNames(some, paste0("v", seq_along(some)))',
        f"filled <- mice::mice(plain, m = {scope.imputations}, maxit = {ROUNDS}, seed = {seed}, printFlag = FALSE)",
        f"each <- lapply(1:{scope.imputations}, function(i) {{",
        "  data <- setNames(mice::complete(filled, i), names(some))",
        *indented(plain.fitting.lines.r, 2),
        "  b <- coef(model)",
        "  list(b = c(t(b)), v = if (is.null(names(b))) diag(vcov(model)) else diag(vcov(model))[names(b)])",
        "})",
        'b <- sapply(each, `[[`, "b")',
        'within <- rowMeans(sapply(each, `[[`, "v"))',
        "cbind(estimate = rowMeans(b), se = sqrt(within + (1 + 1 / ncol(b)) * apply(b, 1, var)))",
    )
    only_r = ("# These are the complete rows. The R script also gives the multiple imputation.",)
    return Script(("with_blanks <- data",), ()) + plain + Script(r, only_r)
