"""
Eliminating one tier's effects from the cross-products, and the same step backwards.

With A a group's products with itself and B those with all later columns, K = Λ(ΛᵀAΛ + I)⁻¹Λᵀ. The later products
lose BᵀKB, and the criterion gains log|ΛᵀAΛ + I|. A name ending in `_bar` is the criterion's derivative by that thing.
"""

from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Ints
from core.stats.mixed.inverses import stack_inverse, times
from core.stats.mixed.products import Tier
from core.task import Task


@dataclass(frozen=True, eq=False)
class Absorbed:
    tier: Tier
    a: Floats
    b: Floats
    k: Floats
    log_determinant: float


def absorb(tier: Tier, products: Floats, factor: Floats, later: list[Floats], tail: Floats, task: Task) -> Absorbed:
    """Changes `later`, the products of the later tiers, and `tail` in place."""
    width = len(factor)
    a, b = products[:, :width], products[:, width:]
    inverse, log_determinant = stack_inverse(_between(factor.T, a) + np.eye(width)[:, :, None])
    k = _between(factor, inverse)
    kb, start = times(k, b), 0
    for outer, parents in zip(later, tier.parents, strict=True):
        lost = np.einsum("iag,img->amg", b[:, start : start + len(outer)], kb[:, start:])
        outer -= _summed(lost, parents, outer.shape[-1])
        start += len(outer)
    if tier.crossing:
        tier.crossing.subtract(k, tail, task)
    else:
        tail -= sum(left @ right.T for left, right in zip(b[:, start:], kb[:, start:], strict=True))
    return Absorbed(tier, a, b, k, log_determinant)


def reverse(step: Absorbed, later_bars: list[Floats], tail_bar: Floats, task: Task) -> tuple[Floats, Floats]:
    """The derivatives by the tier's products, and by ΛΛᵀ."""
    a, b, k = step.a, step.b, step.k
    # B times the derivative by the later products.
    pulled, start = np.zeros(b.shape), 0
    for outer_bar, parents in zip(later_bars, step.tier.parents, strict=True):
        bar, end = outer_bar.take(parents, axis=-1), start + len(outer_bar)
        pulled[:, start:end] += np.einsum("amg,img->iag", bar, b[:, start:])
        pulled[:, end:] += times(b[:, start:end], bar[:, len(bar) :])
        start = end
    if step.tier.crossing:
        k_bar = -step.tier.crossing.forms(tail_bar, task)
    else:
        pulled[:, start:] += tail_bar @ b[:, start:]
        k_bar = -np.einsum("img,jmg->ijg", pulled, b)
    products_bar = np.concatenate([k - times(times(k, k_bar), k), -times(k, pulled)], axis=1)
    left = np.eye(len(a))[:, :, None] - times(a, k)
    return products_bar, np.einsum("ijg,jkg->ik", left, a) + np.einsum("ijg,kjg->ik", times(left, k_bar), left)


def _between(matrix: Floats, stack: Floats) -> Floats:
    """M S Mᵀ for each S of the stack."""
    return np.einsum("ij,jkg->ikg", matrix, np.einsum("kl,jlg->jkg", matrix, stack))


def _summed(stack: Floats, parents: Ints, count: int) -> Floats:
    sums = [np.bincount(parents, line, count) for line in stack.reshape(-1, len(parents))]
    return np.reshape(sums, (*stack.shape[:2], count))
