"""Each category's adjusted chance, as emmeans gives it: chances averaged equally over the other categories' levels."""

import math

import numpy as np
from scipy import special

from core import words
from core.analyses.glm.options import MultinomialGlm
from core.analyses.glm.tables import CHANCE
from core.arrays import Floats, Ints
from core.design.variable import Variable
from core.errors import UserError
from core.inference.means.comparisons import MOST_COMPARED, Comparisons, compare
from core.inference.means.groups import Factor, Groups
from core.inference.means.report import MeansReport
from core.inference.means.sentences import differences_sentence
from core.inference.regression.tables import STANDARD_ERROR, Columns, interval_columns
from core.models.scale import Scale
from core.results.gap import Gap
from core.results.table import Table
from core.stats.estimates import Estimates
from core.stats.glm.likelihoods import softmax
from core.task import Task

_MOST_LINES, _MOST_CELLS = 2000, 2e7


def adjusted_chances(fit: MultinomialGlm, task: Task) -> MeansReport:
    design, confidence = fit.design, fit.options.confidence
    chosen = [design.variables[name] for name in dict.fromkeys(fit.options.means)]
    others = [variable for variable in fit.predictors if variable.is_category and variable not in chosen]
    groups, each = (math.prod(len(variable.codes) for variable in some) for some in (chosen, others))
    if groups * len(fit.levels) > _MOST_LINES or groups * each * max(design.width, len(fit.levels)) > _MOST_CELLS:
        raise UserError(
            f"Adjusted chances would need {words.whole(groups * each)} combinations of levels, which is too many. "
            "Choose fewer "
            "columns under “Means by”, or merge some levels."
        )
    grids = np.meshgrid(*(variable.codes for variable in (*chosen, *others)), indexing="ij")
    given = {v.name: grid.reshape(groups, each) for v, grid in zip((*chosen, *others), grids, strict=True)}
    found, roots, names = [], [], []
    for group in task.each(range(groups)):
        frame = design.typical_frame(each, {name: codes[group] for name, codes in given.items()})
        mean, root = _averaged(fit, design.model_matrix(frame, each).T)
        found.append(mean)
        roots.append(root)
        levels = [variable.column.spoken(given[variable.name][group, 0]) for variable in chosen]
        names += [("|".join([*levels, level]), f"{', '.join(levels)} · {level}") for level in fit.levels]
    chance = np.concatenate(found)
    se = np.linalg.norm(roots, axis=2).ravel() + 0 * chance
    with np.errstate(divide="ignore", invalid="ignore"):
        low, high = special.expit(
            Estimates(special.logit(chance), se / chance / (1 - chance), fit.logits[0].df).interval(confidence)
        )
    columns: Columns = [(CHANCE, chance), *interval_columns(low, high, confidence), (STANDARD_ERROR, se)]
    heading = f"{', '.join(variable.column.noun for variable in chosen)} · {fit.outcome.column.noun}"
    held = [variable.column.noun for variable in fit.predictors if variable not in chosen]
    note = "Chances run from 0 to 1."
    if held:
        note += f" Adjusted for {words.long_listing(held)}: numbers are at their means, and levels count equally."
    table = Table.of("means", "Adjusted chances", heading, names, columns, note=note, unfolded=True)
    if fit.options.comparisons == "none" or not 1 < groups <= MOST_COMPARED:
        return MeansReport(tables=(table,))
    comparisons = _compared(fit, chosen, np.array(found), np.array(roots), task)
    return MeansReport(
        _told(fit, comparisons), (table, _comparison_table(fit, comparisons)), by=tuple(each.name for each in chosen)
    )


def _compared(fit: MultinomialGlm, chosen: list[Variable], chances: Floats, roots: Floats, task: Task) -> Comparisons:
    """The groups, within each level of the outcome. `chances` is groups × levels, the last column fastest."""
    options, shape = fit.options, [*(len(variable.codes) for variable in chosen), len(fit.levels)]
    order = np.arange(chances.size).reshape(shape).ravel("F")
    chance, root = chances.ravel()[order], roots.reshape(chances.size, -1)[order]
    factors = [Factor(v.name, v.column.noun, tuple(map(v.column.spoken, v.codes))) for v in chosen]
    factors.append(Factor(fit.outcome.name, fit.outcome.column.noun, tuple(fit.levels)))
    means = Estimates(chance, np.linalg.norm(root, axis=1), fit.logits[0].df)
    groups = Groups(tuple(factors), means, Scale(fit.outcome.column), options.confidence, split=True)

    def difference(first: Ints, second: Ints) -> Estimates:
        gap = chance[first] - chance[second]
        return Estimates(gap, np.linalg.norm(root[first] - root[second], axis=1) + 0 * gap, fit.logits[0].df)

    def correlations(first: Ints, second: Ints) -> Floats:
        unit = (root[first] - root[second]) / difference(first, second).se[:, None]
        return unit @ unit.T

    references = [variable.codes.tolist().index(variable.model_codes[0]) for variable in chosen]
    control = int(np.ravel_multi_index(references, shape[:-1], order="F")) if options.comparisons == "control" else None
    return compare(groups, difference, options.adjust, task, control, correlations)


def _comparison_table(fit: MultinomialGlm, comparisons: Comparisons) -> Table:
    groups = comparisons.groups
    rows = [
        (key, f"{groups.label(a)} − {groups.label(b)} · {groups.cells[a][-1]}")
        for (key, _), a, b in zip(comparisons.rows(), comparisons.first, comparisons.second, strict=True)
    ]
    columns = comparisons.columns("The first group's chance of this category, less the second's.")
    heading, note = f"Groups · {fit.outcome.column.noun}", f"Chances run from 0 to 1. {comparisons.note}"
    return Table.of("comparisons", "Comparisons of chances", heading, rows, columns, note=note, unfolded=True)


def _told(fit: MultinomialGlm, comparisons: Comparisons) -> tuple[str, ...]:
    groups, found = comparisons.groups, comparisons.differences

    def told(i: int) -> str:
        gap = Gap.of_shares((found.value[i], comparisons.low[i], comparisons.high[i]), groups.confidence)
        first, second = comparisons.spoken(i)
        event = f"that {fit.outcome.column.noun} is {groups.cells[comparisons.first[i]][-1]}"
        return f"the chance {event} is {gap.size} for {first} {gap.than} for {second} ({gap.interval})"

    sentence, by = differences_sentence(comparisons, told), words.listing([each.noun for each in groups.compared])
    return (f"By {by}, {words.uncapitalised(sentence)}",) if sentence else ()


def _averaged(fit: MultinomialGlm, rows: Floats) -> tuple[Floats, Floats]:
    """Each level's mean chance over the design rows, and a root of their covariance by the delta method."""
    shifted = fit.logits[0].shifted(rows)
    chances = softmax(np.array([shifted @ equation.values for equation in fit.logits]))
    # For each equation, how every level's mean chance moves with its coefficients.
    slopes = [
        (chances * ((np.arange(len(chances)) == own)[:, None] - chances[own])) @ shifted / len(rows)
        for own in range(1, len(chances))
    ]
    root = np.sum([own @ each.root for own, each in zip(slopes, fit.logits, strict=True)], axis=0)
    mean = chances.mean(axis=1)
    if fit.optimum.status == "separated":
        # A chance that separation has driven to a limit is not an estimate.
        mean[(mean < 1e-8) | (mean > 1 - 1e-8)] = np.nan
    return mean + fit.unknown(rows).sum(), root
