"""Meta-analysis: one estimate from several studies, and how far they disagree."""

from collections import Counter
from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy import special

from core import words
from core.analyses.meta_analysis import plots
from core.analyses.meta_analysis.options import SOURCES, MetaOptions
from core.analyses.meta_analysis.script import script
from core.analyses.meta_analysis.studies import Studies
from core.analysis import Analysis, Context
from core.analysis.result import Result
from core.analysis.settings import Settings
from core.data.headings import words_in
from core.inference.group_tests.wording import answer
from core.inference.regression.tables import DEGREES, P_VALUE, Columns, estimate_columns, interval_columns
from core.results.findings import Findings, PlotOffer
from core.results.notice import ChangeOptions, Notice
from core.results.table import Heading, Table
from core.stats.estimates import Estimates
from core.task import Task

_FEW, _FEWEST_FOR_FUNNEL, _MOST_OMITTED, _LOPSIDED = 5, 10, 100, 0.1


def run(options: MetaOptions, context: Context) -> Result:
    studies = Studies.of(options, context.data)
    context.task.progress(0.1)
    pool, without = studies.pool, _without_each(studies, context.task.part(0.1, 1))
    (size, interval), (_, low, high) = studies.told(pool.random), studies.shown(pool.prediction)
    p = f"; {words.p_statement(float(pool.random.p))}" * bool(np.isfinite(pool.random.p))
    said = f"Pooled over {len(studies.rows)} studies, the {studies.measure} is {size} ({interval}{p})."
    ends = (
        words.rounded_alike(low, low, high)[1:]
        if not options.is_ratio
        else [words.number(each, 2) for each in (low, high)]
    )
    differ = (
        f"The studies differ (I² = {words.whole(pool.i2(np.array(pool.tau2)))}%): in a new one, the true effect could "
        f"be {ends[0]} to {ends[1]} (prediction interval)."
    )
    if pool.tau2 == 0 or special.chdtrc(pool.df, pool.q()) > _LOPSIDED:
        differ = f"The studies do not clearly differ beyond chance (I² = {words.whole(pool.i2(np.array(pool.tau2)))}%)."
    compared = ("That sets the treated against the controls.",) * (options.source in ("counts", "means"))
    findings = Findings(
        sentences=answer(said, differ),
        context=(*compared, "This is a random-effects model, fitted by REML, with Knapp and Hartung's interval."),
        notices=(*_doubts(studies), _asymmetry(studies), _influence(studies, without), *studies.notices),
        tables=(_pooled(studies), _heterogeneity(studies), _each(studies)),
    )
    offers = [
        PlotOffer("forest", "Forest plot", partial(plots.forest_plot, studies), large=True),
        PlotOffer("funnel", "Funnel plot", partial(plots.funnel_plot, studies)),
    ]
    if without:
        offers.append(PlotOffer("without", "Without each study", partial(plots.omission_plot, studies, without), 1))
    return Result(findings, tuple(offers))


def _without_each(studies: Studies, task: Task) -> Estimates | None:
    if not 2 < (count := len(studies.rows)) <= _MOST_OMITTED:
        return None
    found = [studies.pool.without(study).random for study in task.each(range(count))]
    return Estimates(np.array([each.value for each in found]), np.array([each.se for each in found]), count - 2)


def _columns(studies: Studies, found: Estimates) -> Columns:
    confidence, is_ratio = studies.options.confidence, studies.options.is_ratio
    columns = estimate_columns(found, confidence, "The effect" + ", as a logarithm" * is_ratio + ".")
    if not is_ratio:
        return columns
    value, low, high = studies.shown(found)
    ratio = Heading("ratio", words.capitalised(studies.measure), "The effect as a ratio, where 1 is none.", "loose")
    return [
        (ratio, value),
        *interval_columns(low, high, confidence, "ratio_ci", style="loose"),
        columns[-1],
        *columns[:-1],
    ]


def _pooled(studies: Studies) -> Table:
    pool, confidence = studies.pool, studies.options.confidence
    both = Estimates(
        *(np.array([getattr(each, part) for each in (pool.random, pool.common)]) for part in ("value", "se", "df"))
    )
    (_, low, high), about = studies.shown(pool.prediction), "Where the true effect of a new study is likely to lie."
    ends = interval_columns(np.array([low, np.nan]), np.array([high, np.nan]), confidence, "pi", about, "loose")
    lines = [("random", "Random effects"), ("common", "One common effect")]
    note = "The second holds only if every study has the same true effect."
    note += " Estimates and their SEs are logarithms." * studies.options.is_ratio
    return Table.of(
        "pooled", "Pooled estimate", "Model", lines, _columns(studies, both) + ends, note=note, unfolded=True
    )


def _heterogeneity(studies: Studies) -> Table:
    pool, confidence = studies.pool, studies.options.confidence
    tau2 = np.array([pool.tau2, *pool.tau2_interval(confidence)])
    # REML's estimate can lie just outside the interval from Q.
    tau2[1:] = tau2[:2].min(), tau2[::2].max()
    i2 = pool.i2(tau2)
    columns = [
        (Heading("tau2", "τ²", "The variance of the studies' true effects.", "loose"), tau2[0]),
        *interval_columns(tau2[1], tau2[2], confidence, "tau2_ci", style="loose"),
        (Heading("i2", "I²", "The share of the variation among estimates that is not chance.", "percent"), i2[0]),
        *interval_columns(i2[1], i2[2], confidence, "i2_ci", style="percent"),
        (Heading("q", "Q", "Cochran's test that all studies have the same true effect.", "statistic"), pool.q()),
        (DEGREES, pool.df),
        (P_VALUE, special.chdtrc(pool.df, pool.q())),
        (
            Heading("egger_p", "p of Egger's test", "Whether small studies find other effects than large.", "p"),
            pool.egger().p,
        ),
    ]
    return Table.of("heterogeneity", "Heterogeneity", "Measure", [("model", "Value")], columns, sideways=True)


def _each(studies: Studies) -> Table:
    weight = Heading("weight", "Weight", "The study's share of the pooled estimate.", "percent")
    columns, ids = (
        [(weight, 100 * studies.pool.weights), *_columns(studies, studies.each)],
        studies.data.row_ids[studies.rows],
    )
    lines = zip(studies.names, studies.names, strict=True)
    return Table.of("studies", "Each study", "Study", lines, columns, row_ids=tuple(ids.tolist()))


def _doubts(studies: Studies) -> Iterator[Notice]:
    options, pool = studies.options, studies.pool
    if options.source == "estimates" and {"vi", "var", "variance"} & {*words_in(options.se or "")}:
        text = f"{words.quoted(options.se or '')} is named like a variance. If it is one, use its square root."
        yield Notice(code="variance", level="borderline", title="Variances or standard errors?", text=text)
    if options.source == "intervals":
        y, low, high = (studies.data[name].values[studies.rows] for name in options.inputs)
        with np.errstate(all="ignore"):
            plain, logged = (
                np.median(np.abs(f(high) + f(low) - 2 * f(y)) / (f(high) - f(low))) for f in (np.array, np.log)
            )
        if (plain < logged / 3 and logged > 0.03) if options.ratios else (logged < plain / 3 and plain > 0.03):
            kind = "differences" if options.ratios else "ratios"
            text = f"The estimates lie where those of {kind} would in their intervals."
            remedy = ChangeOptions(f"They are {kind}", {"ratios": not options.ratios})
            yield Notice(
                code="scale", level="warning", title=f"Are they {kind}?", text=text, plot="forest", remedies=(remedy,)
            )
    if twice := [name for name, count in Counter(studies.names).items() if count > 1]:
        text = (
            f"Several rows are named {words.quoted_listing(twice)}. If they share people, the interval is too narrow."
        )
        yield Notice(code="grouped", level="borderline", title="One study in several rows?", text=text)
    if len(studies.rows) < _FEW:
        text = "With so few studies, how much they differ is hardly known, and the prediction interval is rough."
        yield Notice(code="few_studies", level="note", title="Few studies", text=text)
    if np.ptp(pool.random.interval(options.confidence)) < np.ptp(pool.common.interval(options.confidence)):
        text = (
            "The studies agree more closely than chance would have them, which narrows Knapp and Hartung's interval. "
            f"That of one common effect is wider, and safer: {studies.told(pool.common)[1]}."
        )
        yield Notice(code="too_alike", level="note", title="The interval may be too narrow", text=text)


def _asymmetry(studies: Studies) -> Notice:
    p, title = float(studies.pool.egger().p), "An even funnel"
    if len(studies.rows) < _FEWEST_FOR_FUNNEL or np.isnan(p):
        text = f"Egger's test needs {_FEWEST_FOR_FUNNEL} studies or more, of different sizes."
        return Notice(code="asymmetry", level="not_checked", title=title, text=text)
    if p >= _LOPSIDED:
        text = f"Small studies do not clearly differ from large ones (Egger's {words.p_statement(p)})."
        return Notice(code="asymmetry", level="passed", title=title, text=text, plot="funnel")
    text = (
        f"Small studies seem to find other effects than large ones (Egger's {words.p_statement(p)}). Some may have "
        "gone unpublished, or they may differ in kind or quality."
    )
    return Notice(code="asymmetry", level="borderline", title="A lopsided funnel", text=text, plot="funnel")


def _influence(studies: Studies, without: Estimates | None) -> Notice:
    found, title = studies.pool.random, "No study decides it"
    if without is None or not found.se > 0:
        text = f"Each study is left out in turn only if there are from 3 to {_MOST_OMITTED}, and they differ."
        return Notice(code="influential", level="not_checked", title=title, text=text)
    alpha, moves = 1 - studies.options.confidence, np.abs(without.value - found.value) / found.se
    turns = (without.p < alpha) != (found.p < alpha)
    study = int(np.lexsort((moves, turns))[-1])
    size, interval = studies.told(Estimates(without.value[study], without.se[study], without.df))
    text = f"Without {studies.names[study]}, the estimate is {size} ({interval})."
    if not turns.any() and moves.max() < 1:
        return Notice(code="influential", level="passed", title=title, text=f"{text} No other moves it more.")
    return Notice(code="influential", level="borderline", title="One study matters much", text=text, plot="without")


def methods(given: Settings) -> Iterator[str]:
    source, columns = given["source"], [given[name] for name in SOURCES[given["source"]]]
    what = {
        "estimates": "estimates" + " of log ratios" * bool(given["logs"]),
        "intervals": ("log ratios" if given["ratios"] else "estimates") + ", with errors from their 95% intervals",
        "counts": f"{'log ' * (given['measure'] != 'risk_difference')}{given.text('measure').lower()}s",
        "means": "standardised mean differences (Hedges's g)" if given["standardised"] else "mean differences",
    }[source]
    given.skip("study")
    yield (
        f"The studies' {what} (from {words.long_listing(columns)}) were pooled by inverse variance in a random-effects "
        "model, fitted by REML, with Knapp-Hartung intervals."
    )
    if source == "counts":
        dropped = ", and studies with no events in either arm were left out" * (given["measure"] != "risk_difference")
        yield f"A half was added to each cell of a table with an empty one{dropped}."
    yield "Heterogeneity was described by τ², I² and a prediction interval, and small-study effects by Egger's test."


ANALYSIS = Analysis(
    key="meta_analysis",
    question="Combine the results of studies",
    method="meta-analysis",
    other_names="systematic review, forest plot, funnel plot, pooled estimate, heterogeneity, Egger's test, metafor",
    family="Compare groups",
    place=84,
    options=MetaOptions,
    run=run,
    title=lambda options: "Meta-analysis",
    script=script,
    methods=methods,
    sample={"estimate": "y", "se": "z"},
)
