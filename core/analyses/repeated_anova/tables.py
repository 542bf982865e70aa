"""The tests of terms, sphericity, trends and simple effects."""

from collections.abc import Iterator
from itertools import islice, permutations

import numpy as np

from core import words
from core.analyses.repeated_anova.headings import places_of
from core.analyses.repeated_anova.model import Tested
from core.analyses.repeated_anova.options import CORRECTIONS
from core.inference.regression.tables import DEGREES, F_RATIO, P_VALUE, Columns
from core.models.repeated import RepeatedFit
from core.options.terms import term_key, term_label, term_rows
from core.results.table import Heading, Table
from core.stats.significance.one_way import Test
from core.task import Task

ERROR_DF = Heading("df_denominator", "Error df", "How much independent data the test rests on.", "count")
_TRENDS, _MOST_LINES = ("linear", "quadratic", "cubic"), 100


def f_columns(tests: list[Test]) -> Columns:
    parts = ((F_RATIO, "statistic"), (DEGREES, "df"), (ERROR_DF, "df_denominator"), (P_VALUE, "p"))
    return [(heading, [getattr(each, part) for each in tests]) for heading, part in parts]


def mixed_table(model: Tested) -> Table:
    errors = "unstructured errors (MMRM)" if model.is_unstructured else "a random intercept and AR(1) errors"
    note = f"The model had {errors} and was fitted by REML. Type III F tests used Satterthwaite's degrees of freedom"
    note += ", with Hotelling's small-sample scaling." if model.is_unstructured else "."
    columns = f_columns([*model.tests.values()])
    return Table.of("mixed_tests", "Tests of terms", "Term", term_rows(model.tests), columns, note=note, unfolded=True)


def anova_tables(model: Tested, leads: bool) -> Iterator[Table]:
    assert isinstance(model.fit, RepeatedFit)
    parts, total = model.parts.values(), np.trace(model.fit.error)
    squares, errors = np.array([(each.squares, np.trace(each.error)) for each in parts]).T
    columns = f_columns([each.test() for each in parts])
    p = {"none": (Heading("p", "p, uncorrected", "The p-value if sphericity holds.", "p"), columns.pop()[1])}
    for key in ("greenhouse_geisser", "huynh_feldt"):
        heading = Heading(f"p_{key}", f"p, {CORRECTIONS[key]}", "The p-value with both df multiplied by ε.", "p")
        p[key] = heading, [each.test(getattr(each, key)).p for each in parts]
    partial = "The share that it accounts for, of the variation that its own error leaves."
    generalized = "Its share with all differences between subjects counted in, which compares across designs."
    columns += [
        p.pop(model.correction),
        (Heading("partial_eta2", "Partial η²", partial, "ratio"), squares / (squares + errors)),
        (Heading("generalized_eta2", "Generalized η²", generalized, "ratio"), squares / (squares + total)),
        *p.values(),
        (Heading("ss", "Sum of squares", "The variation that goes with the term."), squares),
        (Heading("ss_error", "Error sum of squares", "The variation that it is tested against."), errors),
    ]
    title = "Tests of terms" if leads else "ANOVA of the subjects with no gaps"
    note = "Type III tests. The df are uncorrected: those under Sphericity go with the corrected p."
    note += " Covariates are held at their means." * bool(model.sample.amounts)
    yield Table.of("anova", title, "Term", term_rows(model.parts), columns, note=note, unfolded=leads)
    if not (several := {term: each for term, each in model.parts.items() if len(each.error) > 1}):
        return
    tests, used = [each.mauchly() for each in several.values()], [model.tests[term] for term in several]
    about = "1 where sphericity holds, and less the further it is from holding."
    columns = [
        (Heading("statistic", "Mauchly's W", about, "ratio"), [each.statistic for each in tests]),
        (P_VALUE, [each.p for each in tests]),
        (Heading("epsilon", "Greenhouse-Geisser ε", about, "ratio"), [e.greenhouse_geisser for e in several.values()]),
        (Heading("epsilon_huynh_feldt", "Huynh-Feldt ε", about, "ratio"), [e.huynh_feldt for e in several.values()]),
        (Heading("df", "Corrected df", DEGREES.help, "count"), [each.df for each in used]),
        (Heading("df_denominator", "Corrected error df", ERROR_DF.help, "count"), [e.df_denominator for e in used]),
    ]
    note = "Mauchly's test needs more subjects than occasions." * any(np.isnan(each.p) for each in tests)
    yield Table.of("sphericity", "Sphericity", "Term", term_rows(several), columns, note=note)


def trend_tables(model: Tested, task: Task) -> Iterator[Table]:
    sample, tests, notes = model.sample, {}, ["They mean something only if the levels have an order."]
    for name in sample.within:
        variable = model.fit.design.variables[name]
        levels = [variable.column.levels[code] for code in variable.codes]
        if len(levels) < 3:
            continue
        places = np.array((given := places_of(levels)) or range(len(levels)), float)
        spacing = f"at {words.listing([words.number(each, 6) for each in given])}" if given else "evenly spaced"
        notes.append(f"The levels of {name} are taken to be {spacing}.")
        powers = np.vander((places - places.mean()) / places.std(), min(len(levels), 4), increasing=True)
        for trend, line in zip(_TRENDS, np.linalg.qr(powers)[0].T[1:], strict=False):
            for term in ((*between, name) for between in ((), *sample.between_terms)):
                task.check()
                tests[f"{term_key(term)}|{trend}", f"{term_label(term)}, {trend}"] = model.test(
                    term, {name: line[None]}
                )
    if tests:
        yield Table.of(
            "trends", "Polynomial trends", "Trend", tests, f_columns([*tests.values()]), note=" ".join(notes)
        )


def simple_effect_tables(model: Tested, task: Task) -> Iterator[Table]:
    variables, tests = model.fit.design.variables, {}
    wanted = (
        (variables[name], variables[other], place, variables[other].column.levels[code])
        for name, other in permutations((*model.sample.between, *model.sample.within), 2)
        for place, code in enumerate(variables[other].codes)
    )
    for one, other, place, level in islice(wanted, _MOST_LINES):
        task.check()
        row = f"{one.name}|{other.name}|{level}", f"{one.column.noun}, when {other.column.noun} is {level}"
        tests[row] = model.test((one.name, other.name), {other.name: np.eye(1, len(other.codes), place)})
    note = f"From the {model.name}. Each is averaged over any other factors. The p-values are not adjusted."
    note += f" Only the first {_MOST_LINES} are given." * (next(wanted, None) is not None)
    if tests:
        yield Table.of("simple_effects", "Simple effects", "Effect of", tests, f_columns([*tests.values()]), note=note)
