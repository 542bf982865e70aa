"""Made-up studies, sound or with one plain fault. docs/developing/checks.md gives these definitions in words."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import signal, special, stats

from core.data.column import Column, Kind
from core.data.dataset import Dataset
from core.data.kinds import converted
from core.data.study import Role
from core.data.study import Study as Known

SIZES = (30, 100, 1000, 10_000)
# What can be wrong in each family, and the warning that is right for each fault.
FAULTS = {
    "linear": ("curve", "spread", "outlier", "lever", "groups", "pair", "log", "drift", "product"),
    "logistic": ("curve", "lever", "product"),
    "poisson": ("curve", "outlier", "lever", "overdispersion", "product"),
    "mixed": ("curve", "spread", "outlier", "lever", "groups", "log", "product"),
    "ordinal": ("curve", "product"),
    "multinomial": ("curve", "product"),
    "cox": ("curve", "product"),
    "robust": ("curve", "product"),
}
# The others are made as these are.
LIKE = {"mixed": "linear", "robust": "linear", "ordinal": "linear", "cox": "linear", "multinomial": "linear"}
RIGHT = {
    "curve": "nonlinear",
    "spread": "unequal_variance",
    "outlier": "outlier",
    "lever": "influential",
    "overdispersion": "overdispersed",
    "groups": "grouped",
    "pair": "influential",
    "log": "nonlinear",
    "drift": "autocorrelated",
    "product": "interaction",
}
# On the scale of the link: the SD of a weak, a middling and a strong signal; that of a clear curve; a clear slope.
SIGNALS = {"linear": (0.2, 1, 3), "logistic": (0.3, 0.8, 1.5), "poisson": (0.15, 0.4, 0.7)}
CURVE = {"linear": 1, "logistic": 1, "poisson": 0.5}
SLOPE = {"linear": 1, "logistic": 1.5, "poisson": 0.5}


@dataclass(frozen=True)
class Designs:
    numbers: tuple
    bends: tuple
    chances: tuple
    counts: tuple


DESIGNS = {
    "tuning": Designs(
        (stats.norm(), stats.uniform(), stats.lognorm(0.8), stats.randint(1, 8)),
        (np.square, lambda z: np.maximum(z, 0)),
        (0.5, 0.25, 0.05),
        (1, 4, 20),
    ),
    "report": Designs(
        (stats.norm(), stats.uniform(), stats.expon(), stats.lognorm(0.6), stats.beta(2, 5), stats.poisson(6)),
        (np.square, np.abs, lambda z: np.log(z - z.min() + 0.3)),
        (0.5, 0.3, 0.1, 0.02),
        (0.5, 2, 8, 40),
    ),
}


@dataclass(frozen=True)
class Study:
    data: Dataset
    recipe: dict


def _standard(values):
    return (values - values.mean()) / values.std()


def _predictors(rng, rows, designs, numbers=1):
    """A number, and then more numbers and categories, correlated by up to 0.5."""
    shared, common, columns, effects = rng.uniform(0, 0.5), rng.normal(size=rows), [], []
    for place in range(rng.integers(numbers, {30: 4, 100: 5}.get(rows, 7))):
        share = special.ndtr(shared**0.5 * common + (1 - shared) ** 0.5 * rng.normal(size=rows))
        if place >= numbers and rng.random() < 0.4:
            sizes = rng.uniform(1, 2, rng.integers(2, 3 if rows == 30 else 5))
            codes = np.searchsorted(np.cumsum(sizes)[:-1] / sizes.sum(), share).astype(np.int32)
            columns.append(Column(f"x{place}", Kind.CATEGORY, codes, tuple("abcd"[: len(sizes)])))
            effects.append(rng.normal(size=len(sizes))[codes])
        else:
            values = _standard(designs.numbers[rng.integers(len(designs.numbers))].ppf(share))
            columns.append(Column(f"x{place}", Kind.NUMBER, values))
            effects.append(rng.normal() * values)
    return columns, np.array(effects)


def _means(rng, family, linear, designs):
    if family == "linear":
        return 50 + linear
    if family == "poisson":
        rates = np.exp(linear - np.median(linear))
        return rng.choice(designs.counts) * rates / np.mean(np.minimum(rates, 100))
    chance = rng.choice([each for each in designs.chances if each * len(linear) >= 7])
    level = special.logit(chance)
    for _ in range(5):
        level += special.logit(chance) - special.logit(special.expit(level + linear).mean())
    return special.expit(level + linear)


def _outcomes(rng, family, mean, spread, dispersion):
    if family == "linear":
        return mean + spread * rng.normal(size=len(mean))
    if family == "logistic":
        return (rng.random(len(mean)) < mean).astype(float)
    rates = rng.gamma(mean / (dispersion - 1), dispersion - 1) if dispersion > 1 else mean
    return rng.poisson(rates).astype(float)


def study(family, rows, fault, seed, designs="report"):
    """`fault` is one of FAULTS, "sound", or "trivial" for departures too slight to matter."""
    key = [list(DESIGNS).index(designs), list(FAULTS).index(family), rows, sum(fault.encode()), seed]
    rng, designs = np.random.default_rng(key), DESIGNS[designs]
    model, family = family, LIKE.get(family, family)
    columns, effects = _predictors(rng, rows, designs, 1 + (fault == "product"))
    x, row, sign = columns[0].values, rng.integers(rows), rng.choice([-1, 1])
    effects *= rng.choice(SIGNALS[family]) / effects.sum(axis=0).std()
    invented = fault == "lever" and family != "logistic" and rng.random() < 0.5
    if model in ("ordinal", "multinomial", "cox"):
        effects *= min(1.5 / effects.sum(axis=0).std(), 1)
    if fault in ("lever", "pair"):
        effects[0] = 0 if invented else SLOPE[family] * x
    linear, spread = effects.sum(axis=0), 1
    if fault in ("curve", "trivial"):
        bend = designs.bends[rng.integers(len(designs.bends))](x)
        pattern = _standard(bend - np.polyval(np.polyfit(x, bend, 1), x))
        linear = linear + sign * CURVE[family] * (pattern if fault == "curve" else 0.03 * pattern.clip(-5, 5))
    if fault == "product":
        pattern = _standard(x * columns[1].values)
        linear = linear + sign * CURVE[family] * pattern.clip(-5, 5)
    if fault == "log":
        pattern = _standard(special.ndtri(stats.rankdata(x, "ordinal") / (rows + 1)))
        x[:], linear = np.exp(1.5 * pattern), linear - effects[0] + sign * 1.5 * pattern
    if fault == "drift":
        pattern = signal.lfilter([1], [1, -0.8], rng.normal(size=rows))
        linear = linear + pattern
    if fault in ("spread", "trivial"):
        along = stats.rankdata(x if rng.random() < 0.5 else linear) / rows
        spread = 1 + (3 if fault == "spread" else 0.15) * along
    # Every table has a column of groups that the model leaves out. Only with "groups" do they differ.
    sites = rng.integers(max(int(rows**0.5), 6), size=rows)
    if fault == "groups":
        pattern = _standard(rng.normal(size=sites.max() + 1))[sites]
        linear = linear + pattern
    subjects = np.arange(rows) // rng.choice([3, 5, 10] if rows > 30 else [3, 5]) if model == "mixed" else None
    if model == "mixed":
        linear = linear + rng.choice([0.7, 1, 2]) * rng.normal(size=rows)[subjects]
    if family == "poisson" and fault == "curve":
        linear = linear.clip(-6, 6)  # Along a skewed column, a square would give counts in the billions.
    mean = _means(rng, family, linear, designs)
    y = _outcomes(rng, family, mean, spread, {"overdispersion": 3, "trivial": 1.08}.get(fault, 1))
    if fault == "outlier":
        size = rng.uniform(7, 12)
        y[row] = mean[row] + sign * size if family == "linear" else np.rint((mean[row] ** 0.5 + size / 2) ** 2)
    if fault == "lever":
        x[row] = (3 * rows) ** 0.5
        flat = {"linear": np.median(y), "logistic": 0, "poisson": np.rint(np.median(y))}[family]
        y[row] = (y[row] + x[row] if family == "linear" else np.rint(10 * mean[row] + 20)) if invented else flat
    if fault == "pair":
        x[:2], y[:2] = (1.5 * rows) ** 0.5, np.median(y)
    recipe = {"analysis": "linear", "outcome": "y", "terms": [column.name for column in columns]}
    if family != "linear":
        recipe |= {"analysis": "glm", "family": "binomial" if family == "logistic" else "poisson"}
    others = {"y": y, "colour": sites}
    if model != family:
        options, own = _as_model(rng, model, linear - linear.mean(), subjects)
        recipe, others = recipe | options, others | own
    columns += [Column(name, Kind.NUMBER, np.asarray(values, float)) for name, values in others.items()]
    categories = {"colour", "subject"} | ({"y"} if model == "multinomial" else set())
    data = Dataset.of(converted(each, Kind.CATEGORY) if each.name in categories else each for each in columns)
    # Every sound study is in time order too, so that this check's false alarms count.
    roles = (Role("order"),) * (fault in ("sound", "drift") and model != "mixed")
    return Study(replace(data, study=Known(roles)), {key: own for key, own in recipe.items() if own is not None})


def _as_model(rng, model, linear, subjects):
    """The recipe's options, and the columns, that differ from a linear study's."""
    if model == "mixed":
        return {"analysis": model, "random": [{"group": "subject"}]}, {"subject": subjects}
    if model == "robust":
        return {"analysis": "robust_regression"}, {}
    if model == "ordinal":
        return {"analysis": model}, {"y": np.digitize(linear + rng.logistic(size=len(linear)), [-1.2, 0, 1.2])}
    if model == "multinomial":
        return {"analysis": model}, {
            "y": np.argmax(np.outer([0, 1, 0.5], linear) + rng.gumbel(size=(3, len(linear))), axis=0)
        }
    event, end = rng.exponential(np.exp(-0.7 * linear)), rng.exponential(3, len(linear))
    return {"analysis": model, "outcome": None, "time": "y", "status": "dead"}, {
        "y": np.minimum(event, end),
        "dead": event < end,
    }
