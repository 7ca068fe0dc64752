"""One die's explosions and rerolls, against arithmetic, on both sides of each short cut."""

from fractions import Fraction

import pytest

import dicewright


@pytest.mark.parametrize("limit", [1, 2, 3, 7])
def test_a_limit_stops_a_die_after_exactly_that_many_explosions(limit):
    expected = {6 * n + face: Fraction(1, 6 ** (n + 1)) for n in range(limit + 1) for face in range(1, 6)}
    expected[6 * limit + 6] = Fraction(1, 6 ** (limit + 1))
    assert dicewright.odds(f"explode(1d6, limit = {limit})").outcomes == expected
    assert dicewright.odds(f"total(highest(explode(1d6, limit = {limit}), 9))").outcomes == expected


@pytest.mark.parametrize("limit", [1, 2, 5])
def test_so_does_one_that_explodes_on_several_faces(limit):
    odds = dicewright.odds(f"let p = explode(1d6, 5..6, limit = {limit}); [count(p), count(p, 6)]").outcomes
    assert max(odds) == (limit + 1, limit + 1)
    assert odds[limit + 1, limit + 1] == Fraction(1, 6 ** (limit + 1))
    assert sum(chance for (dice, _), chance in odds.items() if dice > limit) == Fraction(1, 3**limit)


@pytest.mark.parametrize("sides", [44, 45, 46])
def test_a_large_die_that_explodes_twice_has_the_mean_of_its_three_rolls(sides):
    mean = Fraction(sides + 1, 2) * (1 + Fraction(2, sides) + Fraction(2, sides) ** 2)
    assert dicewright.odds(f"explode(1d{sides}, {sides - 1}.., limit = 2)").mean == mean
