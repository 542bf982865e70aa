"""MANOVA, and regression with several outcomes."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Annotated, Any

import msgspec
import numpy as np
from scipy import linalg, special

from core import words
from core.analysis import Analysis, Context, analysis_named
from core.analysis.result import Result
from core.analysis.settings import Settings
from core.arrays import Floats
from core.design.design import Design, refuse_constant_outcome
from core.design.groups import Groups
from core.design.model_rows import model_rows
from core.design.rows import Rows
from core.errors import UserError
from core.inference.methods import on_terms
from core.inference.multivariate.options import columns_field
from core.inference.regression.formula import ModelCode, r_variable
from core.inference.regression.options import MORE, Confidence, References
from core.inference.regression.tables import DEGREES, F_RATIO, P_VALUE, coefficient_table
from core.models.linear import LinearFit
from core.options.base import Options
from core.options.fields import PREDICTORS, ChoiceField
from core.options.model_fields import TermsField
from core.options.terms import Term, Terms, columns_in, distinct, term_label, term_rows
from core.results.brevity import first_headline
from core.results.findings import Findings, PlotOffer
from core.results.notice import AddAnalysis, ExcludeRows, Notice, pack_ids, warning
from core.results.plot import Axis, Line, PlotSpec, Points
from core.results.table import Heading, Table
from core.scripting.code import listed
from core.scripting.script import Script
from core.stats.adjust import adjusted
from core.stats.multivariate.discriminant import Discriminant, is_singular
from core.stats.multivariate.manova import TESTS, multivariate_tests
from core.task import Task

_MOST_OUTCOMES, _MOST_CELLS, _MOST_GROUPS = 50, 50_000_000, 200
_DENOMINATOR = Heading("df_denominator", "Error df", "The degrees of freedom of what F is judged against.", "count")


class ManovaOptions(Options, frozen=True, kw_only=True):
    outcomes: Annotated[tuple[str, ...], columns_field("Outcomes", "The numbers to be explained together.", 2)] = ()
    terms: Annotated[
        Terms, TermsField("Explain with", "The groups and numbers that may account for them.", PREDICTORS)
    ] = ()
    references: References = {}
    test: Annotated[
        str, ChoiceField("Test", "Pillai's holds up best when the groups' spreads differ.", TESTS, section=MORE)
    ] = "pillai"
    confidence: Confidence = 0.95

    def design(self, context: Context) -> tuple[Design, Rows]:
        terms = distinct(self.terms)
        first = next((name for name in self.outcomes if name in columns_in(terms)), self.outcomes[0])
        rows = model_rows(context.data, first, terms, None, self.outcomes)
        return Design(context.data, rows.used, terms, references=self.references), rows


@dataclass(frozen=True, eq=False)
class _Fit:
    """Of standardised outcomes."""

    design: Design
    names: tuple[str, ...]
    x: Floats
    y: Floats
    counts: Floats

    @classmethod
    def of(cls, design: Design, names: tuple[str, ...]) -> "_Fit":
        design.check()
        if len(names) > _MOST_OUTCOMES or len(design.rows) * (design.width + len(names)) > _MOST_CELLS:
            raise UserError(
                f"MANOVA takes at most {_MOST_OUTCOMES} outcomes, and {words.whole(_MOST_CELLS)} rows times columns. "
                "Remove some outcomes or terms."
            )
        outcomes = [design.variable(design.data[name]) for name in names]
        for each in outcomes:
            refuse_constant_outcome(each)
        counts = np.ones(len(design.rows)) if design.frequencies is None else design.frequencies
        x = design.model_matrix(design.frame(design.rows), len(design.rows)).T
        x[:, 1:] -= np.average(x[:, 1:], 0, counts)
        x /= np.linalg.norm(x, axis=0).clip(1e-300)
        return cls(
            design, names, x, np.column_stack([(each.values - each.typical) / each.sd for each in outcomes]), counts
        )

    @cached_property
    def _triangle(self) -> Floats:
        whole = np.hstack([self.x, self.y]) * np.sqrt(self.counts)[:, None]
        return linalg.qr(whole, mode="raw", overwrite_a=True)[1]

    def solved(self, terms: Terms) -> tuple[Floats, Floats, int]:
        """The coefficients, the residuals' sums of squares and products, and the rank."""
        x, y = self._triangle[:, np.append(0, self.design.columns_of(terms))], self._triangle[:, self.x.shape[1] :]
        slopes, _, rank, _ = np.linalg.lstsq(x, y, 1e-9)
        return slopes, (y - x @ slopes).T @ (y - x @ slopes), int(rank)


def run(options: ManovaOptions, context: Context) -> Result:
    (design, rows), task = options.design(context), context.task
    fit = _Fit.of(design, tuple(dict.fromkeys(options.outcomes)))
    slopes, error, rank = fit.solved(design.terms)
    if (df := design.cases - rank) <= len(fit.names) + 1 or is_singular(error):
        raise UserError(
            f"There are too few rows for {words.quoted_listing(fit.names)}, or one of them follows from the others and "
            "the terms. Remove an outcome or a term."
        )
    tests, alone = dict[Term, dict[str, Any]](), dict[Term, tuple[Floats, Floats, Floats]]()
    for term, smaller, larger in task.part(0, 0.4).each(design.nested_pairs(2)):
        (_, without, low), (_, within, high) = fit.solved(smaller), fit.solved(larger)
        if high == low:
            raise UserError(f"{words.quoted(term_label(term))} follows from the other terms. Remove one of them.")
        tests[term], gain = (
            multivariate_tests(without - within, error, high - low, df),
            np.diag(without - within).clip(0),
        )
        f = gain / (high - low) / (np.diag(error) / df)
        alone[term] = f, adjusted(special.fdtrc(high - low, df, f), "holm"), gain / (gain + np.diag(error))
    p = {term: float(special.fdtrc(*each[options.test][2:], each[options.test][1])) for term, each in tests.items()}
    each_alone = [_alone(options, name, fit, context, task.part(0.4, 0.4)) for name in fit.names]
    residuals = fit.y - fit.x @ slopes
    distances = np.vecdot(residuals @ np.linalg.inv(error / df), residuals)
    # An interaction that is clear leads, and what it contains is not told apart from it.
    told = [term for term in design.terms if not any(p[other] < 0.05 for other in design.containing(term))]
    told.sort(key=lambda term: p[term])
    findings = Findings(
        sentences=tuple(
            _sentence(fit, term, tests[term][options.test], p[term], alone[term], options) for term in told[:3]
        ),
        context=(
            f"Based on {design.size_in_words}.{' Each term is tested after the others (Type II).' * (len(p) > 1)}",
            *["The table of tests has the other terms."] * (len(told) > 3),
        ),
        notices=(_same_spread(fit, residuals, options), _far_rows(fit, distances), *rows.notices),
        tables=(_tests_table(tests, p, options.test), _alone_table(fit, alone), *each_alone),
    )
    lead, order = told[0], np.argsort(-alone[told[0]][0], stable=True)
    plots = [
        PlotOffer(f"outcome:{name}", f"{name} by {lead[0]}", partial(_picture, context, fit, name, lead))
        for name in (fit.names[place] for place in order)
    ]
    return Result(findings, (*plots, PlotOffer("distances", "Distances (Q-Q)", lambda _: _qq(fit, distances), 1)))


def _on_complete(fit: _Fit, context: Context, task: Task) -> Context:
    wanted = np.zeros(len(context.data), bool)
    wanted[fit.design.rows] = True
    return Context(context.data.using_only(wanted), task, context.seed)


def _alone(options: ManovaOptions, name: str, fit: _Fit, context: Context, task: Task) -> Table:
    own = analysis_named("linear").options(outcome=name, terms=fit.design.terms, references=options.references)
    found: LinearFit = own.fitted(_on_complete(fit, context, task).data, task)[0]
    table = coefficient_table(found, options.confidence, "none", [], "")
    return msgspec.structs.replace(table, key=f"coefficients|{name}", title=f"Coefficients: {name}", unfolded=False)


def _picture(context: Context, fit: _Fit, name: str, term: Term, task: Task) -> PlotSpec:
    plot, others = analysis_named("plot"), [each for each in term if each != term[0]]
    options = plot.options.from_recipe({"x": term[0], "y": name, "colour": others[0] if others else None})
    return plot.run(options, _on_complete(fit, context, task.part(0, 0.3))).plots[0].build(task.part(0.3, 1))


def _sentence(
    fit: _Fit, term: Term, test: Any, p: float, alone: tuple[Floats, Floats, Floats], options: ManovaOptions
) -> str:
    data, (value, f, above, below) = fit.design.data, test
    nouns = [data[name].noun for name in dict.fromkeys(term)]
    degrees = ", ".join(f"{each:.6g}" if each % 1 else f"{each:.0f}" for each in (round(above, 1), round(below, 1)))
    evidence = (
        f"{TESTS[options.test]} = {words.number(value, 2)}, F({degrees}) = {words.fixed(f, 2)}, {words.p_statement(p)}"
    )
    clear, together = "" if p < 0.05 else "do not clearly ", f"Taken together, the {len(fit.names)} outcomes"
    verb = "differ by" if fit.design.variables[term[0]].is_category else "change with"
    said = f"{together} {clear}{verb} {nouns[0]}"
    if len(nouns) > 1:
        said = f"{together} {clear}show an interaction of {words.listing(nouns)}"
    which = [data[fit.names[i]].noun for i in np.argsort(-alone[0], stable=True) if alone[1][i] < 0.05]
    most = f" Singly, that is clear for {words.listing(which, most=3) if which else 'none of them'}." * (p < 0.05)
    return first_headline(f"{said} ({evidence}).{most}", f"{said} ({evidence}).", f"{said} ({words.p_statement(p)}).")


def _tests_table(tests: dict[Term, dict[str, Any]], p: dict[Term, float], chosen: str) -> Table:
    about = "How much of the outcomes' joint variation goes with the term. For Wilks's Λ, smaller is more."
    columns: list[tuple[Heading, list[float]]] = [
        (Heading(key, label, about, "loose"), [each[key][0] for each in tests.values()]) for key, label in TESTS.items()
    ]
    columns += [
        (h, [each[chosen][i] for each in tests.values()]) for i, h in enumerate((F_RATIO, DEGREES, _DENOMINATOR), 1)
    ]
    note = f"F and p are for {TESTS[chosen]}.{' They overstate the evidence.' * (chosen == 'roy')}"
    rows = term_rows(tuple(tests), {})
    return Table.of(
        "tests", "Multivariate tests", "Term", rows, [*columns, (P_VALUE, [*p.values()])], note=note, unfolded=True
    )


def _alone_table(fit: _Fit, alone: dict[Term, tuple[Floats, Floats, Floats]]) -> Table:
    rows = [(f"{':'.join(term)}|{name}", f"{term_label(term)}: {name}") for term in alone for name in fit.names]
    headings = (
        F_RATIO,
        Heading("p_adjusted", "Adjusted p", "Holm's, over the outcomes.", "p"),
        Heading("partial_eta2", "Partial η²", "The term's share of what the other terms leave.", "ratio"),
    )
    columns = zip(headings, np.concatenate([*map(np.array, alone.values())], axis=1), strict=True)
    return Table.of("outcomes", "Each outcome alone", "Term and outcome", rows, columns)


def _same_spread(fit: _Fit, residuals: Floats, options: ManovaOptions) -> Notice:
    design, check = fit.design, partial(Notice, code="unequal_spread", title="Same spread")
    factors = [each for each in design.variables.values() if each.is_category]
    if not factors or np.prod([float(len(each.codes)) for each in factors]) > _MOST_GROUPS:
        return check(level="not_checked", text="This is checked only for up to 200 groups.")
    groups = Groups.of([each.column for each in factors], design.rows, _MOST_GROUPS, "")
    cells = Discriminant.of(residuals, groups.codes, fit.counts, np.ones(len(groups.labels)), False)
    if cells.sizes.min() < len(fit.names) + 2 or np.isnan(p := cells.box_m()):
        return check(level="not_checked", text="Some groups have too few rows to tell.")
    said = f"Box's M, {words.p_statement(p)}"
    if p > 0.05:
        return check(level="passed", text=f"The groups' spreads and correlations look alike ({said}).")
    if p > 0.001 or (cells.sizes.max() < 1.5 * cells.sizes.min() and options.test == "pillai"):
        why = "This may be chance." if p > 0.001 else "With groups so alike in size, Pillai's test holds up."
        return check(level="borderline", title="Unequal spread?", text=f"The groups' spreads differ ({said}). {why}")
    text = f"The groups differ in spread ({said}), which can make these p-values too small."
    robust = {"outcome": fit.names[0], "terms": [*map(list, design.terms)], "robust": True}
    remedy = AddAnalysis("Test one outcome, with robust errors", "anova", robust)
    return warning("unequal_spread", "Unequal spread", text, f"outcome:{fit.names[0]}", (remedy,))


def _far_rows(fit: _Fit, distances: Floats) -> Notice:
    design, check = fit.design, partial(Notice, code="outlier", title="No far rows", plot="distances")
    limit = special.chdtri(len(fit.names), 0.005 / design.cases)
    if design.cases < 2 * limit:
        return check(level="not_checked", text="With so few rows, a far one could hide.")
    if not len(far := design.rows[distances > limit]):
        return check(level="passed", text="No row's outcomes are further from the fit than chance would put them.")
    text = f"The outcomes are much further from the fit than usual in {design.data.name_rows(far)}."
    ids = pack_ids(design.data.row_ids[far])
    return check(
        level="warning",
        title="Far rows",
        text=text,
        advice="Check their values.",
        packed_row_ids=ids,
        remedies=(ExcludeRows("Exclude"),),
    )


def _qq(fit: _Fit, distances: Floats) -> PlotSpec:
    order = np.argsort(distances)
    expected = special.chdtri(len(fit.names), 1 - (np.cumsum(fit.counts[order]) - 0.5) / fit.design.cases)
    layers = (
        Line(expected[[0, -1]], expected[[0, -1]], "guide"),
        Points(expected, distances[order], fit.design.rows[order]),
    )
    axes, caption = (Axis("Expected (χ²)"), Axis("Squared distance")), "Bell-shaped residuals lie along the line."
    return PlotSpec(*axes, layers, fit.design.data.row_ids, caption=caption)


def script(options: ManovaOptions, context: Context) -> Script:
    code = ModelCode(options.design(context)[0], options.outcomes)
    test = {"hotelling": "Hotelling-Lawley"}.get(options.test, options.test.title())
    left = " + ".join(code.names[name] for name in options.outcomes)
    r = (
        f"model <- lm({code.r_formula('cbind(' + ', '.join(map(r_variable, options.outcomes)) + ')')}, data)",
        "found <- car::Manova(model, type = 2)",
        "tests <- t(sapply(found$terms, function(term) {",
        "  roots <- Re(eigen(solve(found$SSPE, found$SSP[[term]]))$values)",
        "  c(pillai = sum(roots / (1 + roots)), wilks = prod(1 / (1 + roots)), hotelling = sum(roots), roy = "
        "max(roots))",
        "}))",
        "tests",
        f'car::Manova(model, type = 2, test.statistic = "{test}")',
        "summary(model)",
    )
    python = (
        *["# statsmodels tests each term after those that contain it too. The R script gives Type II."]
        * any(map(code.design.containing, code.design.terms)),
        "from statsmodels.multivariate.manova import MANOVA",
        f"found = MANOVA.from_formula({code.python_formula(left)}, frame).mv_test()",
        f"names = [{listed(['wilks', 'pillai', 'hotelling', 'roy'])}]",
        'print(pd.DataFrame({term: each["stat"]["Value"].to_numpy(float) for term, each in '
        "found.results.items()}, names).T)",
    )
    return code.frame() + Script(r, python)


def methods(given: Settings) -> Iterator[str]:
    yield (
        f"A multivariate linear model of {given.text('outcomes')}{on_terms(given)} was fitted. Terms were tested by "
        f"{TESTS[given['test']]} (Type II), and then for each outcome by F tests with Holm's correction."
    )


ANALYSIS = Analysis(
    key="manova",
    question="Compare groups on several outcomes at once",
    method="MANOVA",
    other_names="MANCOVA, multivariate regression, Hotelling's T², Pillai, Wilks's lambda",
    family="Compare groups",
    place=38,
    options=ManovaOptions,
    run=run,
    title=lambda options: (
        f"MANOVA of {words.named_or_counted(options.outcomes, 'outcomes')}" if options.outcomes else "MANOVA"
    ),
    script=script,
    methods=methods,
    weights=("frequency",),
    sample={"outcomes": ["x", "y"], "terms": ["group", "z"]},
)
