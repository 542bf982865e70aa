"""Whether the conclusion stands, in sentences, notices and tables."""

import numpy as np

from core import words
from core.analyses.sensitivity.effect import Effect, Reading
from core.analyses.sensitivity.overturning import most_removed
from core.analyses.sensitivity.variants import Variant
from core.data.column import Kind
from core.inference.regression.tables import P_VALUE, interval_columns
from core.options.models import outcomes_of
from core.results.notice import Notice, pack_ids
from core.results.table import Heading, Table

SAME, UNCLEAR, CLEAR, REVERSED, UNTOLD = "Same", "No longer clear", "Becomes clear", "Reverses", "No estimate"
_CHANGES = {UNCLEAR: "is no longer clear", CLEAR: "becomes clear", REVERSED: "reverses"}
_OWN_VERDICTS = {"fitted": "", "sign": "Sign reverses"}
# A conclusion that turns on this many rows, or this share of them, is said to rest on very few.
_FEW_ROWS, _SMALL_SHARE = 2, 0.01
_MOST_LISTED = 1000


def verdict(fitted: Reading, other: Reading) -> str:
    if not other.known:
        return UNTOLD
    if other.direction == fitted.direction:
        return SAME
    return UNCLEAR if not other.direction else REVERSED if fitted.direction else CLEAR


def headline(effect: Effect, variants: list[Variant]) -> str:
    tried = [each for each in variants if each.kind in ("errors", "rows", "terms") and each.reading.known]
    changed = [(own, each.phrase) for each in tried if (own := verdict(effect.fitted, each.reading)) != SAME]
    ways, subject = f"{words.count(len(tried), 'other way')} of estimating it", f"the effect of {effect.label}"
    if not tried:
        return f"{words.capitalised(subject)} could not be estimated in any other way."
    if not changed:
        return f"The conclusion holds: {subject} stays {'clear' if effect.fitted.direction else 'open'} in {ways}."
    change, phrase = max(changed, key=lambda each: each[0] == REVERSED)
    return (
        f"The conclusion could change: {subject} {_CHANGES[change]} {phrase}. It changes in {len(changed)} of {ways}."
    )


def sentences(effect: Effect, variants: list[Variant]) -> list[str]:
    fitted = effect.fitted
    conclusion = "Its direction is clear" if fitted.direction else "The data leave its direction open"
    said = [f"As fitted, {effect.statement(fitted)}{effect.contrast.averaging}. {conclusion}."]
    checks = [each for each in variants if each.kind in ("errors", "rows") and each.reading.known]
    terms = [each for each in variants if each.kind == "terms" and each.reading.known]
    same = [each for each in checks if verdict(fitted, each.reading) == SAME]
    stands = "stays clear" if fitted.direction else "stays open"
    changes = _changes(fitted, checks)
    if same:
        said.append(f"It {stands} {words.listing(_fewer(same))}{f', but {changes}' * bool(changes)}.")
    elif changes:
        said.append(f"It {changes}.")
    if changes := _changes(fitted, terms):
        said.append(f"It depends on what is allowed for: it {changes}.{_reversal(effect, terms)}")
    elif terms:
        which = terms[0].phrase if len(terms) == 1 else "whichever other term is left out"
        said.append(f"It {stands} {which}.")
    return [*said, _picked(effect, variants)]


def _fewer(same: list[Variant]) -> list[str]:
    """The check of several rows speaks for that of one."""
    several = any(each.key == "influential_rows" for each in same)
    return [each.phrase for each in same if not (several and each.key == "influential_row")]


def _changes(fitted: Reading, variants: list[Variant]) -> str:
    phrases = {change: [v.phrase for v in variants if verdict(fitted, v.reading) == change] for change in _CHANGES}
    return ", and ".join(f"{_CHANGES[c]} {words.listing(own, 'or', most=4)}" for c, own in phrases.items() if own)


def _reversal(effect: Effect, terms: list[Variant]) -> str:
    opposite = (each for each in terms if each.reading.direction * effect.fitted.value < 0)
    return next((f" {words.capitalised(each.phrase)}, {effect.statement(each.reading)}." for each in opposite), "")


def _goals(effect: Effect) -> dict[str, str]:
    return {"significance": f"make it {'unclear' if effect.fitted.direction else 'clear'}", "sign": "reverse its sign"}


def _picked(effect: Effect, variants: list[Variant]) -> str:
    rows, found = len(effect.fit.design.rows), {each.key: len(each.removed) for each in variants}
    told = [(found[key], goal) for key, goal in _goals(effect).items() if key in found]
    missing = words.listing([goal for key, goal in _goals(effect).items() if key not in found], "or")
    none = f"No set of up to {words.count(most_removed(rows), effect.unit)} was found whose removal would {missing}."
    if not told:
        return none
    (count, goal), *more = told
    also = "".join(f", and removing {words.whole(count)} would {goal}" for count, goal in more)
    first = (
        f"Removing {words.whole(count)} of the {words.whole(rows)} {effect.unit}s ({words.percent(count / rows)}), "
        f"picked to that end, would {goal}"
    )
    return f"{first}{also}.{f' {none}' * bool(missing)}"


def notices(effect: Effect, variants: list[Variant]) -> list[Notice]:
    design, found = effect.fit.design, list[Notice]()
    for each in (each for each in variants if each.kind == "picked"):
        count, goal = len(each.removed), _goals(effect)[each.key]
        rows, those = np.unique(each.removed), "those cases, from " * (effect.unit == "case")
        few = count <= max(_FEW_ROWS, _SMALL_SHARE * len(design.rows)) and each.key == "significance"
        text = f"Refitted without {those}{design.data.name_rows(rows)}, {effect.statement(each.reading)}."
        found.append(
            Notice(
                code=f"overturned_{each.key}",
                level="note",
                title=f"Removing {words.count(count, effect.unit)} would {goal}",
                text=text + " The conclusion rests on very few rows." * few,
                advice="Look for mistakes there, but do not exclude rows for what they do to the result." * (not found),
                packed_row_ids=pack_ids(design.data.row_ids[rows]),
                plot="pulls",
            )
        )
    return found


def tables(effect: Effect, variants: list[Variant], note: str) -> list[Table]:
    scale, design = effect.scale, effect.fit.design
    value, se, low, high, p = np.array([list(vars(each.reading).values()) for each in variants]).T
    about = f"The effect{f' on the {scale.line} scale' * bool(scale.line)}, as each way of estimating it has it."
    columns = [
        (
            Heading("verdict", "Conclusion", "Whether the interval is on the same side of no effect.", "text"),
            [_OWN_VERDICTS.get(each.key, verdict(effect.fitted, each.reading)) for each in variants],
        ),
        (Heading("estimate", "Estimate", about, "estimate"), value),
        *interval_columns(low, high, effect.confidence),
        (Heading("se", "SE", "How much the estimate would vary from sample to sample.", "estimate"), se),
        (P_VALUE, p),
        *[(Heading("ratio", scale.ratio, "The estimate as a multiple.", "ratio"), scale.ratios(value))]
        * bool(scale.ratio),
        (
            Heading("rows", "Rows", "How many rows it uses.", "count"),
            [len(design.rows) - len(v.removed) for v in variants],
        ),
    ]
    lines = [(each.key, each.label) for each in variants]
    found = [
        Table.of("variants", f"The effect of {effect.label}", "Estimated", lines, columns, note=note, unfolded=True)
    ]
    shown = [design.data[name] for name in (*outcomes_of(effect.model.options), *dict.fromkeys(effect.contrast.term))]
    for each in (each for each in variants if each.kind == "picked" or each.key == "influential_rows"):
        rows = np.array([*dict.fromkeys(each.removed[:_MOST_LISTED])])
        cells = [
            (Heading(c.name, c.name, "Its value in this row."), c.values[rows])
            if c.kind is Kind.NUMBER
            else (Heading(c.name, c.name, "Its value in this row.", "text"), [c.cell(row) for row in rows])
            for c in shown
        ]
        goal = _goals(effect).get(each.key)
        found.append(
            Table.of(
                f"{each.key.removesuffix('_rows')}_rows",
                f"Rows whose removal would {goal}" if goal else "The most influential rows",
                "Row",
                [(str(row + 1), design.data.row_name(row)) for row in rows],
                cells,
                note=f"The first {words.whole(_MOST_LISTED)} are listed." * (len(each.removed) > _MOST_LISTED),
                row_ids=tuple(design.data.row_ids[rows].tolist()),
            )
        )
    return found
