"""A learner's settings, as a paper's methods give them. They are those of `core.stats.learners`."""

from core import words
from core.results.findings import Findings
from core.stats.learners import (
    FEW_ROUNDS,
    INNER_FOLDS,
    LEAF_ALLOWANCE,
    LEAVES,
    MOST_DRAWN,
    ONE_FOLD_WILL_DO,
    RATE,
    SETTINGS,
    TREES,
    least_leaf,
)

# What a method's size counts.
COUNTED = {
    "tree": ("leaf", "leaves"),
    "forest": ("tree", "trees"),
    "boosting": ("round", "rounds"),
    "neighbours": ("neighbour", "neighbours"),
}


def most_rows(findings: Findings) -> int:
    """Of any group, if the analysis is repeated for several."""
    return max(int(line["n"] or 0) for line in findings.table("fit").as_json().values())


def settings_in_words(method: str, size: int | None, rows: int) -> str:
    """Where a setting follows the size of the sample, it is given for a fit to so many `rows`."""
    most = least_leaf(method, MOST_DRAWN)
    leaf = f"at least {most} rows a leaf" + " (or 5% of the rows, if fewer)" * (rows < 40 * most)
    drawn = f" of {words.whole(MOST_DRAWN)} rows" * (rows > MOST_DRAWN)
    how = {
        "tree": f"The tree (CART) was grown best split first, by squared error or Gini impurity, with {leaf}.",
        "forest": f"The random forest had {size or TREES} trees, each grown on a bootstrap sample{drawn}, with {leaf}. "
        "Each split tried a third of the predictors for a numeric outcome, or their square root for a categorical one.",
        "boosting": f"Boosting was histogram-based, with a learning rate of {words.number(RATE)}, trees of up "
        f"to {LEAVES} leaves and {leaf}.",
        "neighbours": "Neighbours were found by Euclidean distance on standardised predictors, with missing values "
        "replaced by the mean, and counted equally.",
    }[method]
    if method == "forest":
        return how
    return f"{how} The number of {COUNTED[method][1]} was {f'set to {size}' if size else _tuning(method, rows)}."


def _tuning(method: str, rows: int) -> str:
    tried = SETTINGS[method]
    among = words.long_listing(map(str, tried)) if method == "neighbours" else f"{tried[0]} to {tried[-1]}"
    many, few = (
        f"{among}, on one of {INNER_FOLDS} inner folds",
        f"{among}, in an inner {INNER_FOLDS}-fold cross-validation",
    )
    if method == "boosting":
        few = f"1 to {FEW_ROUNDS}, on two of {INNER_FOLDS} inner folds"
    way = few if rows < ONE_FOLD_WILL_DO else many
    # A fold's fit has as few as half the rows.
    if ONE_FOLD_WILL_DO <= rows < 2 * ONE_FOLD_WILL_DO:
        way += f"; or with under {words.whole(ONE_FOLD_WILL_DO)} rows, {few}"
    best = f"the fewest within {words.percent(LEAF_ALLOWANCE)} of" if method == "tree" else "that with"
    return f"tuned within each training set, as {best} the least squared error (trying {way})"
