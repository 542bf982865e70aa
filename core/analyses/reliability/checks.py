"""Whether the items belong in one score."""

from functools import partial

import numpy as np
from scipy import special

from core import words
from core.analyses.reliability.options import ScaleOptions
from core.analysis import Context
from core.arrays import Floats
from core.inference.multivariate.items import ENOUGH_ROWS, Items
from core.inference.multivariate.matrix import SPREADS
from core.results.notice import AddAnalysis, ChangeOptions, Level, Notice, warning
from core.stats.factors.extraction import Extraction, degrees_of_freedom, parallel_analysis
from core.stats.factors.reliability import against_the_rest, without_each

WEAK, _USELESS, _LEFT_OVER, _UNLIKE_SPREAD = 0.3, 0.15, 0.1, 3

_LONGEST_LISTING = 20


def backwards(items: Items) -> list[str]:
    """Those that clearly fall as the rest rise, once every item points the way of the first component."""
    against = against_the_rest(np.linalg.eigh(items.r)[1][:, -1])
    signs = np.where(against, -1, 1)
    return items.named(against & (without_each(items.r * np.outer(signs, signs))[0] > max(2 / items.n**0.5, 0.1)))


def about_items(options: ScaleOptions, items: Items, turned: list[str], rest: Floats) -> list[Notice]:
    """`rest` are the item-rest correlations."""
    direction = partial(Notice, code="reversed_items", title="Items run the same way", plot="items")
    belonging = partial(Notice, code="weak_items", title="Every item belongs", plot="items")
    if turned:
        text = f"High answers to {words.quoted_listing(turned)} go with low answers to the other items."
        reverse = [name for name in items.names if (name in turned) != (name in options.reverse)]
        named = words.listing(turned, most=3)
        # A button cuts a long label short, which would hide how many there are.
        label = f"these {len(turned)}" if len(turned) > 1 and len(named) > _LONGEST_LISTING else named
        remedy = ChangeOptions(f"Reverse {label}", {"reverse": reverse})
        advice = "If the wording agrees, reverse them. Otherwise they do not belong."
        return [
            warning("reversed_items", "Some items run the other way", text, "items", (remedy,), advice),
            belonging(level="not_checked", text="The items must first run the same way."),
        ]
    found = [direction(level="passed", text="Each item rises with the sum of the rest.")]
    if unclear := not (rest > 2 / items.n**0.5).all():
        found = [direction(level="not_checked", text="Some items are too weakly related to tell from these rows.")]
    if (rest >= WEAK).all() and unclear:
        return [*found, belonging(level="not_checked", text="There are too few rows to tell.")]
    if (rest >= WEAK).all():
        return [*found, belonging(level="passed", text=f"Each correlates at least {words.exact(WEAK)} with the rest.")]
    worst, weak = items.names[int(np.nan_to_num(rest).argmin())], items.named(~(rest >= WEAK))
    text = f"The correlation with the other items is under {words.exact(WEAK)} for {words.quoted_listing(weak)}."
    kept = {key: [name for name in getattr(options, key) if name != worst] for key in ("columns", "reverse")}
    fewest = options.fewest and min(options.fewest, len(rest) - 1)
    remedies = (ChangeOptions(f"Remove {worst}", {**kept, "fewest": fewest}),) * (len(rest) > 2)
    level: Level = "warning" if remedies and rest.min() < _USELESS else "borderline"
    advice = "Keep a published scale whole, unless you say what you removed."
    return [*found, belonging(level=level, title="Weak items", text=text, advice=advice, remedies=remedies)]


def one_dimension(items: Items, one: Extraction | None, context: Context) -> Notice:
    check, p = partial(Notice, code="dimensions", title="One thing is measured"), len(items.r)
    if one is None or p < 4:
        return check(level="not_checked", text="That takes four or more distinct items, and more rows than items.")
    explore = (AddAnalysis("Find the factors", "factor_analysis", {"columns": list(items.names)}),)
    if (count := parallel_analysis(items.r, items.n, context.seed, context.task)) > 1:
        text = f"Parallel analysis finds {count} factors, so one score may blend different things, however high α is."
        return warning("dimensions", "More than one thing is measured", text, "scree", explore)
    left = np.abs(one.residuals(items.r))
    if left.max() > _LEFT_OVER and special.chdtrc(degrees_of_freedom(p, 1), one.bartlett(items.r, items.n)) < 0.01:
        pair = words.quoted_listing(items.named(sorted(divmod(int(left.argmax()), p))))
        text = f"One factor misses the correlation of {pair} by {words.fixed(left.max(), 2)}, so α and ω may be off."
        return check(level="borderline", title="One factor fits loosely", text=text, plot="residuals", remedies=explore)
    if not count or items.n < ENOUGH_ROWS:
        return check(level="not_checked", text="There are too few rows, or the items are too weakly related, to tell.")
    return check(level="passed", text="Parallel analysis finds one factor, and it leaves little over.", plot="scree")


def like_spreads(items: Items) -> list[Notice]:
    sds = items.measures.sds
    if sds.max() < _UNLIKE_SPREAD * sds.min():
        return []
    wide, narrow = (words.quoted(items.names[i]) for i in (sds.argmax(), sds.argmin()))
    text = f"{wide} is {words.number(sds.max() / sds.min(), 2)} times as spread out as {narrow}, so it counts for more."
    advice = "Look for codes such as 99 that mean no answer. Items in different units need z-scores first."
    return [Notice(code="spreads", level="borderline", title="Unlike items", text=text, advice=advice, plot=SPREADS)]
