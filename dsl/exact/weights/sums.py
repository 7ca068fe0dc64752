"""The joint odds of some sums over independent dice, where most combinations of their values occur.

Each combination has a place in one polynomial, as each number has among the digits of a larger one.
"""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from itertools import accumulate, compress
from math import comb, gcd, log2, prod
from operator import mul
from typing import NamedTuple

from ..budget import Budget
from . import powers

# With several sums it is not known beforehand how many places will stay empty.
_MOST_JOINT_PLACES = 20_000
# Up to this, listing them is quicker than the way into FLINT and out.
_HANDFULS_TO_A_PLACE = 3
_FEW, _FEW_DICE = 6, 100
_COUNTLESS = 10**6


class Addends(NamedTuple):
    """So many like `dice`. For each sum there is a column of what one adds to it, by outcome."""

    columns: Sequence[Sequence[int]]
    weights: Sequence[int]
    denominator: int
    dice: int


def joint_sums(
    sorts: Sequence[Addends], spare: Fraction | None, budget: Budget
) -> tuple[list[list[int]], list[int], int] | None:
    """Each sum's values, the weights, and their denominator. None if the values lie too far apart.

    Of a lone sum, the highest values may be left out, with a chance of at most `spare`.
    """
    lows = [list(map(min, sort.columns)) for sort in sorts]
    spans = [[max(column) - min(column) for column in sort.columns] for sort in sorts]
    counts = [sort.dice for sort in sorts]
    sizes = [1 + sum(map(mul, column, counts)) for column in zip(*spans, strict=True)]
    # The first sum changes slowest, so the rows come out in order.
    *strides, places = accumulate(sizes[::-1], mul, initial=1)
    strides.reverse()
    handfuls = prod([_handfuls(sort) for sort in sorts])
    if not _is_dense(sorts, spans, places, handfuls):
        return None
    dice, bases = [], []
    for sort, low, span in zip(sorts, lows, spans, strict=True):
        budget.spend(3 + len(sort.weights) * 0.3 * len(strides))
        spots = [0] * len(sort.weights)
        for column, least, stride in zip(sort.columns, low, strides, strict=True):
            spots = [spot + (value - least) * stride for spot, value in zip(spots, column, strict=True)]
        die, common = [0] * (1 + sum(map(mul, span, strides))), gcd(sort.denominator, *sort.weights)
        for spot, weight in zip(spots, sort.weights, strict=True):
            die[spot] = weight // common
        dice.append(die)
        bases.append(sort.denominator // common)
    words = 1 + sum(map(mul, map(log2, bases), counts)) / 64
    budget.spend(10 + places * (0.5 + words * 0.8) + words**1.6 / 60)
    denominator = prod(map(pow, bases, counts))
    is_small = len(sorts) <= _FEW and all(len(s.weights) <= _FEW and s.dice <= _FEW_DICE for s in sorts)
    if len(dice) == 1 and dice[0].count(1) == len(dice[0]):
        weights = powers.of_even_dice(len(dice[0]), counts[0])
    elif is_small and handfuls <= _HANDFULS_TO_A_PLACE * min(places, _MOST_JOINT_PLACES):
        weights = powers.by_handfuls(dice, counts)
    elif spare and len(sizes) == 1:
        weights = powers.without_tail(dice, counts, denominator * spare.numerator // spare.denominator)
    else:
        weights = powers.first_of_sum(dice, counts, places)
    columns = []
    for leasts, size, stride in zip(zip(*lows, strict=True), sizes, strides, strict=True):
        values = range(first := sum(map(mul, leasts, counts)), first + size)
        block = list(values) if stride == 1 else [each for value in values for each in [value] * stride]
        columns.append(list(compress(block * (places // len(block)), weights)))
    return columns, list(filter(None, weights)), denominator


def _handfuls(sort: Addends) -> int:
    """The ways for its dice to fall, in any order."""
    spare = len(sort.weights) - 1
    return min(comb(sort.dice + spare, spare), _COUNTLESS) if min(sort.dice, spare) < 20 else _COUNTLESS


def _is_dense(sorts: Sequence[Addends], spans: list[list[int]], places: int, handfuls: int) -> bool:
    if len(spans[0]) == 1:
        return all(span <= 8 * len(sort.weights) + 256 for sort, (span,) in zip(sorts, spans, strict=True))
    return places <= min(_MOST_JOINT_PLACES, 16 * handfuls + 64)
