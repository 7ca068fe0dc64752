"""The largest set among like dice, in closed form.

The ways for no face to show more than m times are n! times the z^n term of the product, over the
faces, of the sum of (weight · z)^c / c! for c up to m.
"""

from __future__ import annotations

from collections import Counter
from math import comb, factorial

from flint import fmpz_poly

from ..budget import Budget


def largest_set_weights(weights: list[int], dice: int, budget: Budget) -> dict[int, int]:
    """The weight of each size of set, given that of each face."""
    faces, alike = len(weights), Counter(weights)
    sizes: dict[int, int] = {}
    fewer = 0
    for most in range(1, dice // 2 + 1):
        bits = faces * most * most.bit_length() + dice * sum(weights).bit_length()
        budget.spend(10 + len(alike) * (dice + most) * (1 + bits / 64) * 0.4)
        # Each factor is scaled by m! to keep its coefficients whole.
        scale, product = factorial(most), fmpz_poly([1])
        for weight, count in alike.items():
            face = fmpz_poly([weight**times * (scale // factorial(times)) for times in range(most + 1)])
            product = product.mul_low(face.pow_trunc(count, dice + 1), dice + 1)
        ways = int(product[dice]) * factorial(dice) // scale**faces
        sizes[most], fewer = ways - fewer, ways
    # No two faces can each show on more than half of the dice.
    total = sum(weights)
    for size in range(dice // 2 + 1, dice + 1):
        budget.spend(len(alike) * (2 + dice * total.bit_length() / 200))
        ways = sum(count * one**size * (total - one) ** (dice - size) for one, count in alike.items())
        sizes[size] = comb(dice, size) * ways
    return sizes
