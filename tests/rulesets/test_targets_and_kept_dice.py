"""The odds of six role-playing games, against brute force or icepool written from each game's rules."""

from fractions import Fraction
from itertools import combinations, product
from math import prod

import icepool
import pytest

import dicewright
from support.game_odds import assert_odds, chances

DEGREES = ["critical_failure", "failure", "success", "critical_success"]

# ---- Pathfinder


def degree(natural, bonus, dc):
    total = natural + bonus
    steps = (total > dc - 10) + (total >= dc) + (total >= dc + 10) + (natural == 20) - (natural == 1)
    return min(max(steps, 0), 3)


@pytest.mark.parametrize("bonus", [-15, -10, -1, 0, 9, 18, 19, 29])
def test_pathfinder_degrees(bonus):
    cases = [({"degree": DEGREES[degree(n, bonus, 20)]}, Fraction(1, 20)) for n in range(1, 21)]
    assert_odds("pathfinder2e", f"check({bonus}, 20)", cases)


def test_pathfinder_damage():
    def strike(natural, rolled):
        return max(rolled - 3, 1) * [0, 0, 1, 2][degree(natural, 20 - 8, 18)]

    def save(natural, rolled):
        return [2 * rolled, rolled, rolled // 2, 0][degree(natural, 12, 21)]

    for source, rule in [
        ("strike_damage(strike(20, 18, 4, agile = true), 2, 6, -3)", strike),
        ("basic_save(check(12, 21), total(2d6))", save),
    ]:
        expected = icepool.map(rule, icepool.d20, 2 @ icepool.d6)
        assert dict(dicewright.odds(source, rules="pathfinder2e").outcomes) == dict(chances(expected))


# ---- GURPS

# For each skill, the highest critical success and the lowest critical failure, from the GURPS Wiki.
CRITICALS = {
    3: (4, 13),
    5: (4, 15),
    6: (4, 16),
    7: (4, 17),
    10: (4, 17),
    14: (4, 17),
    15: (5, 17),
    16: (6, 18),
    19: (6, 18),
}


def gurps_outcome(roll, skill):
    best, worst = CRITICALS[skill]
    return DEGREES[3 if roll <= best else 0 if roll >= worst else 2 if roll <= min(skill, 16) else 1]


@pytest.mark.parametrize("skill", CRITICALS)
def test_gurps_success_roll(skill):
    once = 3 @ icepool.d6
    for source, die in [(f"success_roll({skill})", once), (f"luck(success_roll({skill}))", once.lowest(3))]:
        assert_odds("gurps", source, [({"outcome": gurps_outcome(n, skill)}, p) for n, p in chances(die)])


@pytest.mark.parametrize(
    ("ours", "theirs", "rolled"), [(14, 7, (14, 7)), (3, 19, (3, 19)), (20, 16, (14, 10)), (1, 6, (10, 15))]
)
def test_gurps_regular_contest(ours, theirs, rolled):
    a, b = (
        sum(p for n, p in chances(3 @ icepool.d6) if "success" in gurps_outcome(n, skill)) for skill in rolled
    )
    odds = dicewright.odds(f"regular_contest({ours}, {theirs}).outcome", rules="gurps")
    assert odds.outcomes["won"] == a * (1 - b) / (a * (1 - b) + b * (1 - a))


# ---- Daggerheart


@pytest.mark.parametrize(("advantage", "disadvantage"), [*product((False, True), repeat=2)])
def test_daggerheart_action(advantage, disadvantage):
    cases = []
    for hope, fear, extra in product(range(1, 13), range(1, 13), range(1, 7)):
        total = hope + fear + 2 + extra * (advantage - disadvantage)
        words = f"{'success' if total >= 15 else 'failure'}_with_{'hope' if hope > fear else 'fear'}"
        cases.append(
            ({"total": total, "outcome": "critical_success" if hope == fear else words}, Fraction(1, 864))
        )
    assert_odds("daggerheart", f"action_roll(2, 15, {advantage}, {disadvantage})", cases)


# ---- Cortex


def cortex_plays(sizes, faces, keep, difficulty):
    """The total and the effect die for every way to pick the dice of the total."""
    usable = [place for place, face in enumerate(faces) if face > 1]
    for picked in combinations(usable, min(keep, len(usable))):
        total = sum(faces[place] for place in picked)
        effect = max((sizes[place] for place in usable if place not in picked), default=4)
        yield total, min(effect + 2 * max((total - difficulty) // 5, 0), 12)


@pytest.mark.parametrize(("source", "keep"), [("{}", 2), ("plot_point({})", 3)])
def test_cortex_test(source, keep):
    sizes, cases = (4, 6, 6, 10), []
    for faces in product(*(range(1, size + 1) for size in sizes)):
        total, effect = max(cortex_plays(sizes, faces, keep, 7))
        record = {"total": total, "effect": effect, "success": total > 7, "botch": max(faces) == 1}
        cases.append((record, Fraction(1, prod(sizes))))
    assert_odds("cortex", source.format("test(d4 + 2d6 + d10, 7)"), cases)


def test_cortex_playing_for_effect():
    sizes, cases = (4, 6, 6, 10), []
    for faces in product(*(range(1, size + 1) for size in sizes)):
        best = max(effect if total > 7 else 0 for total, effect in cortex_plays(sizes, faces, 2, 7))
        cases.append(({"goal": best}, Fraction(1, prod(sizes))))
    assert_odds("cortex", "test_for_effect(1d4 + 2d6 + 1d10, 7)", cases)


# ---- Legend of the Five Rings


@pytest.mark.parametrize(
    ("arguments", "rolled", "kept", "emphasis"),
    [("3, 2, 25", 5, 3, False), ("2, 3, 15, 2, true, true", 6, 3, True), ("4, 8, 25", 10, 5, False)],
)
def test_l5r_skill_roll(arguments, rolled, kept, emphasis):
    # Past two explosions one die passes the test alone, so cutting there changes nothing.
    exploding = icepool.d10.explode(depth=1)
    first = icepool.d10.reroll([1], depth=1) if emphasis else icepool.d10
    total = first.map(lambda face: 10 + exploding if face == 10 else face).highest(rolled, kept)
    odds = dicewright.odds(f"skill_roll({arguments}).success", rules="l5r")
    assert 0 <= dict(chances(total >= 25))[True] - odds.outcomes[True] <= odds.unresolved


# ---- Chronicles of Darkness


def darkness_die(again_on, rote):
    """The successes of one die, right up to 8 of them."""
    chain = icepool.Die([0])
    for last in [False] * 8 + [True]:
        faces = [int(face >= 8) + (chain if face >= again_on else 0) for face in range(1, 11)]
        chain = icepool.Die(faces)
        if last and rote:
            return icepool.Die([chain] * 7 + faces[7:])
    return chain


@pytest.mark.parametrize(("again_on", "rote"), [(10, False), (8, True), (11, True)])
def test_darkness_action(again_on, rote):
    cases = [
        ({"outcome": "failure" if n == 0 else "success" if n < 5 else "exceptional_success"}, chance)
        for n, chance in chances(6 @ darkness_die(again_on, rote))
    ]
    source = f"{{ outcome = action(3, {again_on}, {rote}, willpower = true).outcome }}"
    assert_odds("chronicles_of_darkness", source, cases)


def test_darkness_extended_action():
    # Stopping early changes nothing about whether four rolls of three dice would be enough.
    expected = dict(chances(12 @ darkness_die(9, False) >= 6))[True]
    odds = dicewright.odds("extended_action(3, 6, 4, 9).success", rules="chronicles_of_darkness")
    assert 0 <= expected - odds.outcomes[True] <= odds.unresolved
