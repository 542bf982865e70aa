"""The methods of summaries, simple comparisons, and searches for structure or for predictions."""

from collections.abc import Iterator

from core import words
from core.report.methods.regression import adjusted
from core.report.methods.settings import Settings

_SIDES = {"greater": "one-sided (higher)", "less": "one-sided (lower)"}
_COUNTED = "Each row stood for as many cases as {} gave."
_ONE_SE = "as the simplest within one standard error of the best in"


def _sides(given: Settings) -> str:
    return _SIDES.get(given["alternative"], "two-sided")


def _by(given: Settings) -> str:
    return "".join(given.said(by=", separately by {}"))


def _scaled(given: Settings) -> str:
    return f"The columns were {'' if given['scale'] else 'not '}standardised first."


def _validation(given: Settings) -> str:
    folds = "leave-one-out" if given["validation"] == "leave_one_out" else f"{given['folds']}-fold"
    return f"{folds} cross-validation" + "".join(given.said(keep_together=", keeping the rows of each {} together"))


def describe(given: Settings) -> Iterator[str]:
    yield f"Descriptive statistics were computed for {given.text('columns')}{_by(given)}."
    yield from given.said(overall="All groups were also taken together.", percentiles="Percentiles were added at {}.")


def frequencies(given: Settings) -> Iterator[str]:
    yield f"The values of {given['column']} were counted{_by(given)}, with Wilson's intervals for the shares."


def correlation(given: Settings) -> Iterator[str]:
    name = f"{given['method'].capitalize()}'s correlation"
    if len(given["columns"]) == 2:
        yield f"{name} was computed between {given.text('columns')}."
    else:
        yield f"{name} was computed for each pair of {given.text('columns')}, on the rows that had both values."
        yield f"The p-values were {adjusted(given['adjust'])}."


def autoregression(given: Settings) -> Iterator[str]:
    order = "an order chosen by AIC" if given["order"] is None else f"order {given['order']}"
    series = given["outcome"] + "".join(given.said(time=" over {}"))
    yield f"An autoregressive model of {series}, with {order}, was fitted by least squares."
    yield from given.said(horizon="The forecast ran to a horizon of {}.")


def t_test(given: Settings) -> Iterator[str]:
    outcome, sides, ranks = given["outcome"], _sides(given), "Wilcoxon signed-rank"
    if given["group"]:
        first, second, ranks = given["first"], given["second"], "Mann-Whitney"
        named = " and ".join(words.quoted(level) for level in (first, second) if level)
        groups = f"two groups of {given['group']}" + f" ({named})" * bool(named)
        yield (
            f"Mean {outcome} was compared between {groups} by a {sides} Welch's t test, which does not assume equal "
            "variances."
        )
    elif given["paired_with"]:
        yield f"The measurements {outcome} and {given['paired_with']} were compared by a {sides} paired t test."
    else:
        yield f"Mean {outcome} was compared with {given.text('null_value')} by a {sides} one-sample t test."
    yield f"The {ranks} test was used as {'the main test' if given['by_rank'] else 'a check'}."


def one_way(given: Settings) -> Iterator[str]:
    # A group with no spread forces the classical test.
    if given["equal_spread"] or any(notice.code == "no_spread" for notice in given.result.findings.notices):
        test, pairs = "a one-way analysis of variance, assuming equal variances", "Tukey's method"
    else:
        test, pairs = "Welch's analysis of variance, which does not assume equal variances", "the Games-Howell method"
    yield f"Mean {given['outcome']} was compared across the levels of {given['group']} by {test}."
    yield f"Pairs of groups were compared by {pairs}."
    yield from given.said(by_rank="The Kruskal-Wallis test, with Dunn's comparisons, was used as the main test.")


def crosstab(given: Settings) -> Iterator[str]:
    test = "McNemar's test of symmetry for paired answers"
    if not given["paired"]:
        test = "Pearson's chi-square test without continuity correction, or Fisher's test where counts were small"
    yield f"A table of {given['rows']} by {given['columns']} was assessed by {test}."
    yield from given.said(count=_COUNTED)


def proportion(given: Settings) -> Iterator[str]:
    if given["level"]:
        yield (
            f"The share of “{given['level']}” in {given['column']} was compared with {given.text('null_value')} by a "
            f"{_sides(given)} exact binomial test, with a Clopper-Pearson interval."
        )
    else:
        shares = f"those expected ({given.text('expected')})" if given["expected"] else "equal shares"
        yield f"The shares of the levels of {given['column']} were compared with {shares} by a goodness-of-fit test."
    yield from given.said(count=_COUNTED)


def components(given: Settings) -> Iterator[str]:
    name = "Unrotated principal components" if given.entry.analysis.key == "pca" else "Independent components (FastICA)"
    yield f"{name} were extracted from {given.text('columns')}."
    yield _scaled(given)


def canonical(given: Settings) -> Iterator[str]:
    yield f"Canonical correlation analysis related one set ({given.text('left')}) to another ({given.text('right')})."


def clusters(given: Settings) -> Iterator[str]:
    method = "k-means, keeping the best of several starts"
    if given["linkage"]:
        method = f"hierarchical clustering (linkage: {given.text('linkage')}; distance: {given.text('distance')})"
    what = "The columns {} were grouped" if given["of"] == "columns" else "Rows were grouped on {}"
    yield f"{what.format(given.text('columns'))} by {method}."
    yield _scaled(given)
    chosen = f"set to {given['clusters']}" if given["clusters"] else "chosen by the average silhouette"
    yield f"The number of clusters was {chosen}."
    yield from given.said(known_groups="The clusters were compared with {}.")


def select_features(given: Settings) -> Iterator[str]:
    how = {"variance": "their variance", "cluster": "clustering them and keeping one from each cluster"}
    by = how.get(given["method"]) or f"their association with {given['outcome']}"
    yield f"Columns were selected from {given.text('columns')} by {by}."
    if given["keep"]:
        yield f"The number kept was set to {given['keep']}."
    elif given["false_discovery_rate"]:
        yield f"The false discovery rate was held at {given.text('false_discovery_rate')}."


def penalized(given: Settings) -> Iterator[str]:
    method = given.text("method") + " regression" + "".join(given.said(mix=" (mix {})"))
    yield f"{method} was used to predict {given['outcome']} from {given.text('terms')}, standardised for the fit."
    if given["penalty"] is not None:
        yield f"The penalty was set to {given.text('penalty')}, and assessed by {_validation(given)}."
    elif given["choose"] == "gcv":
        yield "The penalty was chosen by generalized cross-validation."
    else:
        yield f"The penalty was chosen {_ONE_SE if given['choose'] == 'one_se' else 'by'} {_validation(given)}."


def lars(given: Settings) -> Iterator[str]:
    path = given.text("method").lower()
    yield f"The {path} path was traced for predicting {given['outcome']} from {given.text('terms')}."


def component_regression(given: Settings) -> Iterator[str]:
    method = "Partial least squares" if given["method"] == "pls" else "Principal component"
    yield f"{method} regression was used to predict {given.text('outcomes')} from {given.text('terms')}, standardised."
    if given["components"]:
        yield f"The number of components was set to {given['components']}, and assessed by {_validation(given)}."
    else:
        how = _ONE_SE if given["choose"] == "one_se" else "by"
        yield f"The number of components was chosen {how} {_validation(given)}."


def compare_prediction(given: Settings) -> Iterator[str]:
    what = given.text("models") or f"Several ways to predict {given['outcome']} from {given.text('terms')}"
    yield f"{what} were compared by {_validation(given)}."


def power(given: Settings) -> Iterator[str]:
    """Its finding is already worded for a proposal, and holds every setting."""
    given.skip(*(option.attribute for option in given.entry.options.form()))
    found = {"n": "The sample size", "power": "The power", "effect": "The smallest detectable effect"}[given["find"]]
    yield f"{found} was found by a power analysis."
    yield from given.result.findings.sentences[-1:]


def sensitivity(given: Settings) -> Iterator[str]:
    given.skip("effect")
    yield (
        f"To test how far it could be relied on, an effect in {_model(given)} was estimated again in other ways, "
        "such as by the bootstrap, without the most influential rows and without each other term."
    )


def what_if(given: Settings) -> Iterator[str]:
    yield f"Predictions were made from {_model(given)}, varying one column at a time."
    yield from given.said(values="They were centred on {}.")


def _model(given: Settings) -> str:
    return (
        f"the model {given.text('model')}"
        if given["model"]
        else f"a model of {given['outcome']} on {given.text('terms')}"
    )


def models_tried(given: Settings) -> Iterator[str]:
    given.skip("models")
    yield f"Models of {given['outcome']} were fitted again to the rows that all of them used, and compared by AIC."
    yield "A model that held all of another's terms was also tested against it."


def plot(given: Settings) -> Iterator[str]:
    columns = [text for text in (given.text("y"), given.text("x")) if text]
    looks = given.said(colour=", coloured by {}", shape=", shaped by {}", size=", sized by {}", panels=", for each {}")
    yield f"A plot was drawn of {' against '.join(columns) or 'the data'}{''.join(looks)}."


def unlisted(given: Settings) -> Iterator[str]:
    yield f"The method was {given.entry.analysis.method}."
