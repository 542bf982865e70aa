"""The methods of regression models, as a student would write them up."""

from collections.abc import Iterator

from core import words
from core.report.methods.settings import Settings

_ADJUSTMENTS = {
    "tukey": "Tukey's method",
    "holm": "Holm's method",
    "bonferroni": "Bonferroni's method",
    "bh": "the Benjamini-Hochberg method",
    "by": "the Benjamini-Yekutieli method",
}
_SQUARES = {1: "sequential (Type I)", 2: "Type II", 3: "Type III"}
_CODINGS = {"sum": "the average of the levels", "weighted": "the average of the rows"}
_LOGARITHMS = {"is_ln": "a natural logarithm", "is_log10": "a logarithm to base 10", "is_log2": "a logarithm to base 2"}


def adjusted(key: str) -> str:
    if key not in _ADJUSTMENTS:
        return "not adjusted for multiple comparisons"
    return f"adjusted for multiple comparisons by {_ADJUSTMENTS[key]}"


def linear(given: Settings) -> Iterator[str]:
    outcome = "the natural logarithm of " * (given["log"] == "take") + given["outcome"]
    kind = "weighted" if given["weights"] else "ordinary"
    model = "An analysis of variance" if given.entry.analysis.key == "anova" else "A linear regression"
    yield f"{model} of {outcome}{_on_terms(given)} was fitted by {kind} least squares."
    if given["log"] in _LOGARITHMS:
        yield f"The outcome was already {_LOGARITHMS[given['log']]}."
    yield from _design(given)
    yield from given.said(robust="Standard errors were heteroscedasticity-consistent (HC3).")
    if given["terms"]:
        yield f"Terms were assessed by {_SQUARES[given['ss']]} F tests."
    if (adjustment := given["adjust_coefficients"]) != "none":
        yield f"The coefficients' p-values were {adjusted(adjustment)}."
    yield from _comparisons(given)


def generalized(given: Settings) -> Iterator[str]:
    # These bring in SciPy, which the window starts without.
    from core.analyses.glm.families import FAMILIES, MULTINOMIAL
    from core.analyses.glm.fit import GlmFit

    how = "Firth's penalised likelihood" if given["firth"] else "maximum likelihood"
    fit, family = given.result.fit, given["family"]
    # An analysis that is repeated for several groups has no one fit to ask.
    family = fit.family.key if isinstance(fit, GlmFit) else MULTINOMIAL if fit else family
    model = "A multinomial logistic regression" if family == MULTINOMIAL else "A generalized linear model"
    detail = ""
    if family in FAMILIES:
        chosen, link = FAMILIES[family], FAMILIES[family].link(given["link"])
        link = fit.model.link if isinstance(fit, GlmFit) else link
        model = "A logistic regression" if (family, link.key) == ("binomial", "logit") else model
        how = "quasi-likelihood" if chosen.quasi else how
        detail = f", with the {chosen.name} family and the {link.name} link"
    yield f"{model} of {given['outcome']}{_on_terms(given)} was fitted by {how}{detail}."
    if isinstance(fit, GlmFit) and fit.single_trials:
        yield f"The event modelled was “{given['event'] or fit.observed.labels[0]}”."
    yield from given.said(
        trials="The outcome was counted out of {}.",
        exposure="Counts were modelled as rates per unit of {}.",
        baseline="The baseline category was “{}”.",
    )
    yield from _design(given)
    if given["terms"]:
        order = "in the order given" if given["ss"] == 1 else "each after the others"
        yield f"Coefficients have Wald intervals, and terms were assessed by likelihood-ratio tests, {order}."
    yield from _comparisons(given)


def mixed(given: Settings) -> Iterator[str]:
    how = "restricted maximum likelihood (REML)" if given["method"] == "reml" else "maximum likelihood"
    outcome = given["outcome"] or f"the repeated measures {given.text('occasions')}"
    groups = f"with {given.text('random')}" if given["random"] else ""
    groups = "with all rows taken as independent" if given["independent"] and not groups else groups
    yield f"A linear mixed model of {outcome}{_on_terms(given)} was fitted by {how}{f', {groups}' * bool(groups)}."
    yield from _design(given)
    if given["terms"] or given["occasions"]:
        also = ", and by likelihood-ratio tests" * given["likelihood_tests"]
        yield f"Terms were assessed by {_SQUARES[given['ss']]} F tests with Satterthwaite's degrees of freedom{also}."
    yield from _comparisons(given)


def _on_terms(given: Settings) -> str:
    return f" on {given.text('terms')}" if given["terms"] else ""


def _design(given: Settings) -> Iterator[str]:
    yield from given.said(weights="Rows were weighted by {}.")
    if not given["intercept"]:
        yield "The model had no intercept."
    if given["coding"] in _CODINGS:
        yield f"The levels of a category were compared with {_CODINGS[given['coding']]}."
    elif (fit := given.result.fit) and given["intercept"]:
        categories = [each for each in fit.design.variables.values() if each.is_category and each is not fit.outcome]
        levels = [f"“{each.column.levels[each.model_codes[0]]}” for {each.name}" for each in categories]
        if levels:
            given.skip("references")
            yield f"The reference {'levels were' if len(levels) > 1 else 'level was'} {words.long_listing(levels)}."


def _comparisons(given: Settings) -> Iterator[str]:
    if given["comparisons"]:
        by = f" by {given.text('means')}" if given["means"] else ""
        yield "".join([f"Means{by} were estimated from the model", *given.said(within=", separately for each {}"), "."])
    if key := given["adjust"]:
        control = given["comparisons"] == "control"
        how = adjusted(key).replace("Tukey", "Dunnett") if control else adjusted(key)
        yield f"They were compared {'with the reference level' if control else 'in pairs'}, {how}."
    yield from given.said(predict="Predictions were made for {}.")
    if given["compare_with"] is not None:
        yield f"The model was tested against one with {given.text('compare_with') or 'no terms'}."
