"""The table that a trial reports (CONSORT item 17): each arm at each visit, and its difference from the first arm."""

from collections.abc import Iterator

import numpy as np

from core import words
from core.analyses.repeated_anova.headings import told_apart
from core.analyses.repeated_anova.model import Tested
from core.analyses.repeated_anova.options import RepeatedOptions
from core.inference.group_tests.wording import f_statement
from core.inference.means.adjusted import adjusted_means
from core.inference.means.options import MeansOptions
from core.options.terms import term_label
from core.results.table import Heading, Table
from core.stats.weighted import Weighted
from core.task import Task

_MOST_LINES = 60
_OF_A_DIFFERENCE = ("estimate", "ci_low", "ci_high", "p_adjusted")


def visit_tables(model: Tested, options: RepeatedOptions, task: Task) -> Iterator[Table]:
    sample, design = model.sample, model.fit.design
    if not len(sample.between) == len(sample.within) == 1:
        return
    arm, visit = (design.variables[name] for name in (*sample.between, *sample.within))
    if len(arm.codes) * len(visit.codes) > _MOST_LINES:
        return
    asked = MeansOptions(means=(arm.name,), within=visit.name, comparisons="control", adjust=options.adjust)
    _, gaps = adjusted_means(model.fit, asked, model.fit.scale, options.confidence, np.empty(0, int), task).tables
    measured = Weighted(design.data[sample.outcome].values[design.rows], design.frequencies)
    rows, observed, control = [], [], arm.model_codes[0]
    labels = told_apart([visit.column.levels[when] for when in visit.codes], sample.outcome)
    for when, label in zip(visit.codes, labels, strict=True):
        for code in arm.codes:
            own = measured.take(np.flatnonzero((visit.values == when) & (arm.values == code)))
            names = visit.column.levels[when], arm.column.levels[code]
            rows.append(("|".join(names), f"{label}, {names[1]}"))
            observed.append((own.n, own.mean if own.n else np.nan, own.sd))
    headings = (
        Heading("n", "n", "How many were measured.", "count"),
        Heading("mean", "Mean", "The average of those measured."),
        Heading("sd", "SD", "The standard deviation of those measured."),
    )
    columns = [*zip(headings, np.array(observed).T, strict=True)]
    for heading, cells in zip(gaps.headings, gaps.columns, strict=True):
        if heading.key in _OF_A_DIFFERENCE:
            values = np.full(len(rows), np.nan)
            values[np.tile(arm.codes != control, len(visit.codes))] = np.array(cells, float)
            columns.append((heading, values))
    terms = [term for term, test in model.tests.items() if set(term) <= {arm.name, visit.name} and test.p >= 0]
    tests = "; ".join(
        f"{term_label(term)}, {f_statement(model.tests[term])}, {words.p_statement(model.tests[term].p)}"
        for term in terms
    )
    allowing = f", allowing for {words.listing(sample.covariates)}" * bool(sample.covariates)
    gaps_kept = (
        f"{words.whole(sample.lost)} of {words.whole(sample.counts.sum())} subjects missed some occasions. The model "
        "keeps them, so its changes over time can differ from those observed. "
    )
    analysed = np.bincount(sample.data[arm.name].values[:: sample.values.shape[1]], sample.counts)
    sizes = words.listing([f"{words.whole(analysed[code])} ({arm.column.levels[code]})" for code in arm.codes], most=30)
    note = (
        f"Means and SDs are as observed. Differences from {arm.column.levels[control]} are the model's{allowing}. "
        f"{f'Subjects analysed: {sizes}. {gaps_kept}' * model.is_mixed}"
        f"{gaps.note}{f' Tests: {tests}.' * bool(tests)}"
    )
    corner = words.capitalised(f"{visit.column.noun}, {arm.column.noun}")
    yield Table.of("visits", "Means and differences", corner, rows, columns, note=note, for_paper=True)
