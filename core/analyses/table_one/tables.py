"""The table as a paper prints it, and its numbers unrounded."""

from collections.abc import Iterator, Sequence

import numpy as np

from core import words
from core.analyses.table_one.options import TableOneOptions
from core.analyses.table_one.traits import Trait
from core.arrays import Floats
from core.inference.group_tests.wording import P
from core.inference.regression.tables import Columns
from core.results.table import Heading, Table

# Spaces that no format collapses.
_INDENT = "\N{NO-BREAK SPACE}" * 4
_FORMS = {"mean": "mean (SD)", "median": "median [IQR]", "count": "n (%)"}
_TESTS = {
    "welch": "Welch's t test",
    "welch_anova": "Welch's ANOVA",
    "mann_whitney": "the Mann-Whitney test",
    "kruskal": "the Kruskal-Wallis test",
    "pearson": "Pearson's chi-square test",
    "fisher": "Fisher's exact test",
    "simulated": "Fisher's exact test by simulation",
}
_YES_NO = {("0", "1"), ("no", "yes"), ("false", "true"), ("n", "y")}


def title_of(trait: Trait) -> str:
    return trait.column.label or trait.column.title


def _with_total(values: Floats) -> Floats:
    return np.concatenate([values, values.sum(axis=-1, keepdims=True)], axis=-1)


def _measured(trait: Trait) -> list[str]:
    """Rounded to show two digits of the spread, and a mean to at least one more than the data have."""
    _, sd, low, _, high = trait.summaries[-1]
    decimals = words.decimals_for(high - low or sd if trait.form == "median" else sd, 2)
    are_whole = not np.any(trait.all.values[:1000] % 1)
    decimals = max(decimals, int(trait.form == "mean" and sd < 100))
    decimals *= not (trait.form == "median" and are_whole and not np.nansum(trait.summaries[:, 2:] % 1))

    def written(own: Floats) -> str:
        mean, sd, low, median, high = (words.fixed(each, decimals) if np.isfinite(each) else "—" for each in own)
        return "" if np.isnan(own[0]) else f"{mean} ({sd})" if trait.form == "mean" else f"{median} [{low} to {high}]"

    return [written(own) for own in trait.summaries]


def _lines(trait: Trait, sizes: Floats) -> Iterator[tuple[str, str, list[str]]]:
    """Each has a key, a label, and a cell for each group and for all."""
    name, title, known = trait.column.name, title_of(trait), _with_total(trait.sizes)
    if trait.form != "count":
        yield name, f"{title}, {_FORMS[trait.form]}", _measured(trait)
    else:
        labels = trait.levels.labels
        cells = [
            [
                f"{words.whole(n)} ({words.fixed(100 * n / of, 1)}%)" if of else ""
                for n, of in zip(line, known, strict=True)
            ]
            for line in _with_total(trait.tally)
        ]
        if tuple(label.casefold() for label in labels) in _YES_NO:
            yield name, f"{title}{f' = {labels[1]}' * labels[1].isdigit()}, n (%)", cells[1]
        else:
            yield name, f"{title}, n (%)", [""] * len(known)
            yield from ((f"{name}|{label}", _INDENT + label, own) for label, own in zip(labels, cells, strict=True))
    if (blanks := sizes - known).any():
        yield f"{name}|(missing)", f"{_INDENT}Missing", [words.whole(each) for each in blanks]


def printed(
    traits: Sequence[Trait],
    names: Sequence[str],
    sizes: Floats,
    tests: Sequence[tuple[str, float]],
    options: TableOneOptions,
) -> Table:
    """`names` are those of the groups."""
    sizes, is_compared = _with_total(sizes), len(names) > 1
    blocks = [list(_lines(trait, sizes)) for trait in traits]
    lines = [line for block in blocks for line in block]

    def on_first_lines(values: Sequence[float]) -> list[float | str | None]:
        shown = ("∞" if np.isinf(each) else each for each in values)
        return [
            cell for value, block in zip(shown, blocks, strict=True) for cell in (value, *[None] * (len(block) - 1))
        ]

    shown = [(i, f"group_{i + 1}", name) for i, name in enumerate(names) if options.group]
    shown += [(-1, "total", "Total")] * (not options.group or (options.total and is_compared))
    columns: Columns = [
        (
            Heading(key, f"{name} (n = {words.whole(sizes[i])})", "Summed up as the line's label says.", "loose"),
            [cells[i] for *_, cells in lines],
        )
        for i, key, name in shown
    ]
    notes = ["IQR: from the first to the third quartile."] * any(trait.form == "median" for trait in traits)
    is_partial = any(trait.form == "count" and trait.sizes.sum() < sizes[-1] for trait in traits)
    notes += ["Percentages are of those not missing."] * is_partial
    if is_compared and options.differences:
        about = "How far apart the groups are, in standard deviations. Under 0.1 is usually taken for balance."
        columns.append(
            (Heading("smd", "SMD", about, "statistic"), on_first_lines([each.difference for each in traits]))
        )
        notes.append(
            f"SMD: the absolute standardised difference{', the largest of any two groups' * (len(names) > 2)}."
        )
    if tests:
        columns.append((P, on_first_lines([p for _, p in tests])))
        notes.append(f"The p-values are from {tests_in_words(traits, tests)}, and are not adjusted for their number.")
    rows = [line[:2] for line in lines]
    return Table.of(
        "characteristics", "Characteristics", "Characteristic", rows, columns, note=" ".join(notes), unfolded=True
    )


def tests_in_words(traits: Sequence[Trait], tests: Sequence[tuple[str, float]]) -> str:
    used: dict[str, list[Trait]] = {}
    for trait, (name, p) in zip(traits, tests, strict=True):
        used.setdefault(name, []).extend([trait] * bool(np.isfinite(p)))
    told = [f"{_TESTS[name]} ({words.listing([*map(title_of, own)], most=8)})" for name, own in used.items() if own]
    return words.listing(told, most=8) or "no test, since no column can be tested"


def in_full(traits: Sequence[Trait], labels: Sequence[str]) -> Table:
    lines: dict[tuple[str, str], list[float]] = {}
    for trait in traits:
        name, title = trait.column.name, title_of(trait)
        for group, label in enumerate(labels):
            n, where = trait.sizes[group], f", {label}" * bool(label)
            if trait.form != "count":
                lines[f"{name}|{label or 'all'}", title + where] = [n, np.nan, *trait.summaries[group]]
                continue
            for level, count in zip(trait.levels.labels, trait.tally[:, group], strict=True):
                own = [count, 100 * count / n if n else np.nan, *[np.nan] * 5]
                lines[f"{name}|{level}|{label or 'all'}", f"{title} = {level}{where}"] = own
    headings = (
        Heading("n", "n", "How many have a value, or have this level.", "count"),
        Heading("percent", "Percent", "Of those in the group that are not missing.", "percent"),
        Heading("mean", "Mean", "The average.", "loose"),
        Heading("sd", "SD", "The standard deviation.", "loose"),
        Heading("q1", "Q1", "A quarter are lower.", "loose"),
        Heading("median", "Median", "Half are lower.", "loose"),
        Heading("q3", "Q3", "A quarter are higher.", "loose"),
    )
    cells = np.array([*lines.values()]).reshape(-1, len(headings)).T
    return Table.of("numbers", "Each number by itself", "Characteristic", lines, zip(headings, cells, strict=True))
