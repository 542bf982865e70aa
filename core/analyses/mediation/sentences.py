"""What a mediation says. It speaks of paths in a model, since the data cannot show their direction."""

from core import words
from core.analyses.mediation.model import Effect, Mediation
from core.results.brevity import first_headline

CAUTION = (
    "This cannot show cause. The same numbers would arise if an arrow ran the other way, or if something left out "
    "drove both {mediator} and the outcome."
)
_MOST_ROUTES = 3


def step(model: Mediation) -> str:
    column = model.cause.column
    if model.cause.is_category:
        first, second = map(column.spoken, model.cause.codes)
    elif model.cause.is_binary and model.cause.extent[1] - model.cause.extent[0] == 1:
        first, second = map(column.spoken, model.cause.extent)
    else:
        return f"for each extra unit of {column.noun}"
    return f"where {column.noun} is {second} rather than {first}"


def findings(model: Mediation, total: Effect) -> list[str]:
    def sized(effect: Effect) -> str:
        return "{} ({})".format(*words.estimate_with_interval(*effect[2:5], model.options.confidence))

    cause, outcome = model.cause.column.noun, model.noun(model.options.outcome)
    leading = model.indices or {route: own[0] for route, own in model.indirect.items()}
    route, *others = sorted(leading, key=lambda each: (not leading[each].is_clear, -abs(leading[each].estimate)))
    through, own = model.named(route), model.indirect[route]
    direct = words.listing([sized(each) for each in model.direct])
    if moderator := model.moderator:
        index, noun = leading[route], moderator.column.noun
        claim = f"the indirect effect of {cause} on {outcome} through {through} depends on {noun}"
        claim = words.capitalised("the data leave open whether " * (not index.is_clear) + claim)
        size, interval = words.estimate_with_interval(*index[2:5], model.options.confidence)
        claim += f" (index of moderated mediation {size}, {interval})"
        each = [f"{sized(effect)} at {model.spoken(at)}" for effect, at in zip(own, model.settings, strict=True)]
        told = [
            first_headline(f"{claim}.", f"{words.capitalised(index.label)}: {sized(index)}."),
            f"By {noun}, it is {words.listing(each)}.",
            f"The direct effect is {direct}.",
        ]
        rest = [f"{sized(leading[each])} through {model.named(each)}" for each in others]
        return [*told, *[f"The index is {words.listing(rest, most=_MOST_ROUTES)}."] * bool(rest), _units(model)]
    link = f"{cause} is linked to {outcome} through {through}"
    if others and leading[others[0]].is_clear:
        link = f"{cause} is linked to {outcome} by more than one route, most of all through {through}"
    claim = words.capitalised(link) if own[0].is_clear else f"The data leave open whether {link}"
    if others and not own[0].is_clear:
        claim += ", or by the other route" + "s" * (len(others) > 1)
    amount = f"the indirect effect{f' through {through}' * bool(others and not own[0].is_clear)} is {sized(own[0])}"
    told = [first_headline(f"{claim}: {amount}.", f"Through {through}, the indirect effect is {sized(own[0])}.")]
    if others:
        rest = [f"{sized(leading[each])} through {model.named(each)}" for each in others]
        told.append(f"It is {words.listing(rest, most=_MOST_ROUTES)}, and {sized(model.together)} by all routes.")
    told.append(f"The direct effect, which is what remains, is {direct}, and the total is {sized(total)}.")
    if own[0].is_clear and model.direct[0].is_clear and own[0].estimate * model.direct[0].estimate < 0:
        told.append("The direct and the indirect effect pull in opposite directions.")
    return [*told, _units(model)]


def _units(model: Mediation) -> str:
    others = words.listing([*map(model.noun, model.options.covariates)], most=3)
    allowing = f", allowing for {others}" * bool(others)
    return f"Effects are differences in {model.noun(model.options.outcome)} {step(model)}{allowing}."
