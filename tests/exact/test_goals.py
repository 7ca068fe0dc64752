"""Whose goal a choice plays toward."""

from fractions import Fraction
from itertools import product

import pytest

import dicewright
from dicewright import DiceError, odds

SAFE = """rule safe(first: int) {
  let again = choose([false, true])
  kept = if again then total(d6) else first
  cost = count(again)
  goal = kept - cost
}
"""
DUEL = """rule duel() {
  let a = total(d6); let b = total(d6)
  let mine = if choose([false, true]) then total(d6) else a
  damage = mine - (if choose([false, true], goal = -damage, ask = "Again?") then total(d6) else b)
  goal = damage
}
"""


# A new die is worth 3.5 - 1, so safe rolls a 1 or a 2 again.
@pytest.mark.parametrize(
    ("source", "mean"),
    [
        ("safe(total(d6)).cost", Fraction(1, 3)),
        ("rule f() = safe(total(d6)).cost; f()", Fraction(1, 3)),
        ("rule f() { paid = safe(total(d6)).cost; goal = paid }; f().paid", Fraction(1, 3)),
        ("if d2 == 1 then safe(total(d6)).cost else 0", Fraction(1, 6)),
        ("safe(total(d6)).cost + safe(total(d6)).cost + choose(0..1)", Fraction(5, 3)),
        ("total(repeat(3, safe(total(d6)).cost))", 1),
        ("let n = 0; (repeat { n = n + safe(total(d6)).cost } until rounds == 3).n", 1),
        # It ends on a 6: kept in 1/6 of the rounds, and from a second roll in 1/18.
        ("(repeat { r = safe(total(d6)) } until r.kept == 6).r.cost", Fraction(1, 4)),
    ],
)
def test_a_rule_keeps_its_goal_wherever_it_is_called(source, mean):
    assert odds(SAFE + source).mean == mean


def test_the_questions_goal_replaces_that_of_a_rule_but_not_of_a_choice():
    assert odds(SAFE + "safe(total(d6)).cost", goal="result").mean == 1
    # I keep 1 to 3 and they keep 4 to 6.
    assert odds(DUEL + "duel().damage", goal="-result").mean == Fraction(11, 4) - Fraction(17, 4)


def test_two_players_equal_a_search_backwards():
    text = """rule game() {
      let x = choose(1..3); let r = total(d3); let y = choose(1..3, goal = theirs); let z = choose(1..2)
      theirs = (x * y + r * z) % 4
      goal = (x + y * r + z) % 5
    }
    game()"""

    def mine(x, r, y):
        return max(((x + y * r + z) % 5, -z, (x * y + r * z) % 4) for z in (1, 2))

    def after(x, r):
        return max((mine(x, r, y) for y in (1, 2, 3)), key=lambda end: end[2])

    ends = max(
        ([after(x, r) for r in (1, 2, 3)] for x in (1, 2, 3)), key=lambda ends: sum(e[0] for e in ends)
    )
    found = odds(text)
    assert [found[name].mean * 3 for name in ("goal", "theirs")] == [
        sum(e[at] for e in ends) for at in (0, 2)
    ]


@pytest.mark.parametrize(("sticks", "wins"), [(n, n % 3 != 0) for n in range(1, 8)])
def test_an_own_goal_in_a_loop_reads_the_last_round(sticks, wins):
    round = """let rest = left - choose(1..min(left, 2))
      won = rest == 0
      left = if won then 0 else rest - choose(1..min(rest, 2), goal = not won)"""
    assert odds(f"let left = {sticks}; (repeat {{ {round} }} until left == 0).won").outcomes == {wins: 1}


def test_different_goals_in_a_circle_are_refused():
    round = "x = (x + choose(0..1) + choose(0..1, goal = -x) + d2) % 4"
    with pytest.raises(DiceError, match="different goals"):
        odds(f"let x = 0; (repeat {{ {round} }} until d2 == 1).x")


def test_the_goals_are_said_above_the_figures_and_at_each_choice():
    found = odds(DUEL + "duel().damage")
    for text in (
        str(found),
        found.to_markdown().replace("\\", ""),
        found._repr_html_().replace("&#x27;", "'"),
    ):
        assert text.index("-damage at") < text.index("duel's goal (damage)") < text.index("outcome")
    waiting = dicewright.load().start(DUEL + "duel()", dice=[4, 2])
    assert waiting.goal == "duel's goal (damage)" and waiting.best.worth == 4 - Fraction(7, 2)
    theirs = waiting.choose(False)
    assert "-damage" in theirs.goal and [one.worth for one in theirs.options] == [-2, Fraction(-1, 2)]


def test_a_goal_may_be_an_exact_number():
    assert odds("{ c = choose(1..3), goal = 1.0 / (c + d2) }.c").outcomes == {1: 1}


@pytest.mark.parametrize(("before", "power"), list(product([True, False], [5, 7])))
def test_a_small_gain_counts_beside_a_huge_goal(before, power):
    parts = ["let x = total(d6!)", "let p = choose([1, 2])"][:: 1 if before else -1]
    found = odds(f"{{ {'; '.join(parts)}; pick = p, goal = p + {' * '.join('x' * power)} }}.pick")
    assert set(found.outcomes) == {2}


@pytest.mark.parametrize("options", ["[true, false]", "[false, true]"])
def test_a_true_tie_goes_to_the_first_option_though_explosions_are_cut_off(options):
    # An exploding d3 has a mean of 3.
    found = odds(f"{{ again = choose({options}), goal = if again then total(d3!) else 3 }}.again")
    assert set(found.outcomes) == {options.startswith("[true")}


def test_a_gain_that_is_smaller_than_what_is_cut_off_counts():
    goal = f"if again then total(d3!) * {10**14} + 1 else {3 * 10**14}"
    assert set(odds(f"{{ again = choose([false, true]), goal = {goal} }}.again").outcomes) == {True}


@pytest.mark.parametrize("worse", ["3 - 1.0 / 100000000", "3 - 1.0 / 10000"])
def test_an_option_that_is_a_little_worse_is_no_tie(worse):
    for other in ("total(d3!)", "3"):
        source = f"{{ again = choose([false, true]), goal = if again then {other} else {worse} }}.again"
        assert set(odds(source).outcomes) == {True}


def test_cutting_explosions_off_makes_no_tie_of_large_goals():
    # Over the third die's explosions k, it is beaten with chance Σ 3⁻ᵏ(2 × 3⁻ᵏ − 5/9 × 9⁻ᵏ) / 3 = 29/52.
    goal = "if again then 52000000 * count(max(d3!, d3!) > d3!) else 29000000 - count(lowest(3d100) == 100)"
    assert set(odds(f"{{ again = choose([false, true]), goal = {goal} }}.again").outcomes) == {True}
