"""The models tried, side by side."""

from typing import Any

import numpy as np

from core import words
from core.analyses.models_tried.rivals import NestedTest, Rival, Rivalry
from core.inference.regression.tables import AIC, BIC, DEGREES, P_VALUE, Columns
from core.options.models import term_set
from core.options.terms import term_label
from core.results.table import Cell, Heading, Table

MOST_COEFFICIENTS = 200


def models_table(rivalry: Rivalry) -> Table:
    rivals, ranked = rivalry.rivals, rivalry.by_aic
    aic = np.array([rival.aic if rival in ranked else np.nan for rival in rivals])
    bic = [rival.measure("bic") + rival.aic - rival.measure("aic") if rival in ranked else np.nan for rival in rivals]
    behind = "How far its AIC is above the lowest. Under 2 is as good as level; over 10 is clearly worse."
    own_rows = Heading("rows_alone", "Own rows", "How many rows it can use when it is fitted by itself.", "count")
    how = Heading("settings", "How it was fitted", "The method, and any setting that is not the usual one.", "text")
    columns: Columns = [
        (Heading("aic_above_best", "Behind best", behind, "statistic"), aic - (ranked[0].aic if ranked else 0)),
        (AIC, aic),
        (BIC, bic),
        (own_rows, [rivalry.own_rows[rival.number] for rival in rivals]),
        (how, [rival.model.settings_in_words(rivalry.data) for rival in rivals]),
    ]
    notes = [f"All are fitted to the same {rivalry.size_in_words}."]
    if any(rival.logged for rival in ranked):
        notes.append("The AIC of a logged outcome is on the outcome's own scale, so that it compares with the others.")
    if any(rival.settings.get("random") for rival in rivals):
        notes.append("Mixed models are fitted by maximum likelihood.")
    if unranked := [rival for rival in rivals if rival not in ranked]:
        notes.append(f"No AIC that compares with the others exists for {numbered(unranked)}.")
    rows = [(str(rival.number), f"{rival.number}. {rival.model.terms_in_words}") for rival in rivals]
    return Table.of("models", "Models", "Model", rows, columns, note=" ".join(notes), unfolded=True)


def numbered(rivals: list[Rival]) -> str:
    return f"model{'s' * (len(rivals) > 1)} {words.listing([str(rival.number) for rival in rivals], most=8)}"


def coefficients_of(rival: Rival) -> dict[tuple[str, str], dict[str, Cell]]:
    """By key and label."""
    table = rival.table("coefficients")
    if table is None:
        return {}
    return dict(zip(zip(table.row_keys, table.row_labels, strict=True), table.as_json().values(), strict=True))


def coefficient_tables(rivals: list[Rival]) -> list[Table]:
    found = {rival: coefficients_of(rival) for rival in rivals}
    found = {rival: own for rival, own in found.items() if any("estimate" in cells for cells in own.values())}
    names = list(dict.fromkeys(name for own in found.values() for name in own))
    columns: Columns = []
    for rival, own in found.items():
        headings = {
            "estimate": Heading(f"estimate_{rival.number}", rival.name, "Empty where it lacks the term.", "estimate"),
            "se": Heading(f"se_{rival.number}", "SE", f"The standard error in model {rival.number}.", "estimate"),
        }
        columns += [
            (heading, [own.get(name, {}).get(key) for name in names[:MOST_COEFFICIENTS]])
            for key, heading in headings.items()
            if key in next(iter(own.values()))
        ]
    notes = ["A coefficient changes its meaning with the terms beside it."]
    if len({rival.coefficient_scale for rival in found}) > 1:
        notes.append("These models are not all on one scale, so only the signs compare.")
    if len(names) > MOST_COEFFICIENTS:
        notes.append(f"These are the first {MOST_COEFFICIENTS} of {words.whole(len(names))}.")
    rows, note = names[:MOST_COEFFICIENTS], " ".join(notes)
    return [Table.of("coefficients", "Coefficients", "Term", rows, columns, note=note, unfolded=True)] * bool(found)


def added_terms(test: NestedTest) -> str:
    kept = term_set(test.smaller.options)
    return words.listing([term_label(t) for t in test.larger.options.terms if tuple(sorted(t)) not in kept], most=3)


def leading_line(test: NestedTest) -> dict[str, Any]:
    """The last, which with robust errors is the robust one."""
    return list(test.table.as_json().values())[-1]


def nested_tables(tests: list[NestedTest]) -> list[Table]:
    rows = [
        (f"{test.larger.number}|{test.smaller.number}", f"{test.larger.number} against {test.smaller.number}")
        for test in tests
    ]
    letters = [next(h.label for h in test.table.headings if h.key == "statistic") for test in tests]
    lines = [leading_line(test) for test in tests]
    kind = Heading("test", "Test", "F for a linear model, and the likelihood ratio χ² for the others.", "text")
    statistic = Heading("statistic", "Statistic", "How much better the larger model fits.", "statistic")
    columns: Columns = [
        (Heading("adds", "Adds", "The terms that only the larger model has.", "text"), [*map(added_terms, tests)]),
        (kind, [letter + " (robust)" * (len(t.table.row_keys) > 1) for letter, t in zip(letters, tests, strict=True)]),
        (statistic, [line["statistic"] for line in lines]),
        (DEGREES, [line["df"] for line in lines]),
        (P_VALUE, [line["p"] for line in lines]),
    ]
    note = "Only a model that has all of another's terms, and is otherwise the same, can be tested against it."
    return [Table.of("nested_tests", "Nested tests", "Models", rows, columns, note=note, unfolded=True)] * bool(tests)
