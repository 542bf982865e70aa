"""Parts of a methods section that analyses share, as a student would write them up."""

from collections.abc import Iterator

from core import words
from core.analysis.settings import Settings
from core.design.basis import Spline
from core.models.scale import per_unit

_ADJUSTMENTS = {
    "tukey": "Tukey's method",
    "holm": "Holm's method",
    "bonferroni": "Bonferroni's method",
    "bh": "the Benjamini-Hochberg method",
    "by": "the Benjamini-Yekutieli method",
}
TEST_TYPES = {1: "sequential (Type I)", 2: "Type II", 3: "Type III"}
_CODINGS = {"sum": "the average of the levels", "weighted": "the average of the rows"}
_SIDES = {"greater": "one-sided (higher)", "less": "one-sided (lower)"}
COUNTED = "Each row stood for as many cases as {} gave."
ONE_SE = "as the simplest within one standard error of the best in"


def adjusted_by(key: str) -> str:
    if key not in _ADJUSTMENTS:
        return "not adjusted for multiple comparisons"
    return f"adjusted for multiple comparisons by {_ADJUSTMENTS[key]}"


def on_terms(given: Settings) -> str:
    return f" on {given.text('terms')}" if given["terms"] else ""


def of_design(given: Settings) -> Iterator[str]:
    yield from given.said(weights="Rows were weighted by {}.")
    for name in given["bases"] or ():
        if (fit := given.result.fit) and isinstance(basis := fit.design.basis(name), Spline):
            knots = words.long_listing(map(fit.design.data[name].spoken, basis.knots))
            yield (
                f"The model took {name} as a natural cubic spline with {basis.df} degrees of freedom "
                f"(knots at {knots}), which was tested against a straight line by a Wald test."
            )
        elif given["bases"][name] == "log":
            yield f"The model took {name} as its natural logarithm."
    if given["intercept"] is False:
        yield "The model had no intercept."
    if given["coding"] in _CODINGS:
        yield f"The levels of a category were compared with {_CODINGS[given['coding']]}."
    elif (fit := given.result.fit) and given["intercept"] is not False:
        categories = [each for each in fit.design.variables.values() if each.is_category]
        levels = [f"“{each.column.levels[each.model_codes[0]]}” for {each.name}" for each in categories]
        if levels:
            given.skip("references")
            yield f"The reference {'levels were' if len(levels) > 1 else 'level was'} {words.long_listing(levels)}."


def of_exposure(given: Settings) -> Iterator[str]:
    if name := given["exposure"]:
        per = f" {per_unit(fit.design.data[name])}" if (fit := given.result.fit) else ""
        yield f"Counts were modelled as rates{per}, with the logarithm of {name} as an offset."


def of_likelihood_tests(given: Settings, estimates: str) -> str:
    """Pooled imputations have no likelihood, and the passage on imputing names their tests."""
    if given.imputed:
        given.skip("ss")
        return f"{estimates} have Wald intervals."
    order = {None: "", 1: ", in the order given"}.get(given["ss"], ", each after the others")
    if not given.reports("anova"):
        return f"{estimates} have Wald intervals and p-values."
    return f"{estimates} have Wald intervals and p-values; whole terms were assessed by likelihood-ratio tests{order}."


def of_comparisons(given: Settings) -> Iterator[str]:
    if given.imputed:  # None of these is pooled.
        given.skip("comparisons", "means", "within", "adjust", "contrasts", "predict", "compare_with")
        return
    if given["comparisons"]:
        by = f" by {given.text('means')}" if given["means"] else ""
        what = "Rates" if given["exposure"] else "Means"
        yield "".join(
            [f"{what}{by} were estimated from the model", *given.said(within=", separately for each {}"), "."]
        )
    if key := given["adjust"]:
        control = given["comparisons"] == "control"
        how = adjusted_by(key).replace("Tukey", "Dunnett") if control else adjusted_by(key)
        yield f"They were compared {'with the reference level' if control else 'in pairs'}, {how}."
    yield from given.said(predict="Predictions were made for {}.")
    if given["compare_with"] is not None:
        yield f"The model was tested against one with {given.text('compare_with') or 'no terms'}."


def sides(given: Settings) -> str:
    return _SIDES.get(given["alternative"], "two-sided")


def separately_by(given: Settings) -> str:
    return "".join(given.said(by=", separately by {}"))


def scaled_first(given: Settings) -> str:
    return f"The columns were {'' if given['scale'] else 'not '}standardised first."


def cross_validation(given: Settings) -> str:
    folds = "leave-one-out" if given["validation"] == "leave_one_out" else f"{given['folds']}-fold"
    return f"{folds} cross-validation{kept_together(given)}"


def kept_together(given: Settings) -> str:
    unit = given["keep_together"] or getattr(given.result.in_force, "keep_together", None)
    return f", keeping the rows of each {unit} together" if unit else ""


def model_in_words(given: Settings) -> str:
    return (
        f"the model {given.text('model')}"
        if given["model"]
        else f"a model of {given['outcome']} on {given.text('terms')}"
    )


def of_clusters(given: Settings, method: str) -> Iterator[str]:
    what = "The columns {} were grouped" if given["of"] == "columns" else "Rows were grouped on {}"
    yield f"{what.format(given.text('columns'))} by {method}."
    yield scaled_first(given)
    chosen = f"set to {given['clusters']}" if given["clusters"] else "chosen by the average silhouette"
    yield f"The number of clusters was {chosen}."
    yield from given.said(known_groups="The clusters were compared with {}.")
