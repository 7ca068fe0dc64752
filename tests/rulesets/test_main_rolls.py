"""Every game can be played from its main rolls and follow-ups alone."""

from fractions import Fraction

import pytest

from dicewright import Roll, load
from dicewright.api import forms
from dicewright.library import shipped

SHEETS = {
    "electric_state": ['character("Mia", hope = 3, gear = [item("Axe", 2, 1)])'],
    "surge": ['adventurer("Kit")'],
    "pulp_city": [
        'supreme("Ace", [trait("Mind", 5)], [card_action("Zap", false, [effect("Stun")])], granted = 1)'
    ],
    "forbidden_lands": ['character("Ada")'],
    "mutant_year_zero": ['character("Ada")'],
    "ironsworn": ['character("Kaya", momentum = 9)'],
}
# Rolls after which the rarer ones are on offer.
RARE = {
    "vampire": [("pool_test(2, 1)", [10, 10])],
    "cthulhu": [('skill_roll(50, who = character("Harvey", 50))', [60, 0])],
    "electric_state": [("check(d6(2))", [])],
    "pulp_city": [
        (
            'let it = supreme("A", []); let mind = trait("Mind", 5); '
            'strike(it, card_action("Zap", menu = [effect("Stun")]), mind, it, mind)',
            [6, 1],
        )
    ],
    "warhammer_40k": [('attack(1, 3, 4, 4, 3, who = army("Blue", 2))', dice) for dice in ([1], [3, 1])],
    "poker": [("deal(2)", None)],
}


def filled(action, game, kept):
    given = {}
    for one in (one for one in action.parameters if one.required or (action.is_step and one.default is None)):
        names = list(forms.picks(one, kept, game)) if forms.is_picked(one) else one.choices
        given[one.name] = names[0] if names else "2d8 + d6" if one.type == "pool" else 3
    return forms.arguments(action, given, kept, game)


@pytest.mark.parametrize("name", shipped.names())
def test_every_step_and_follow_up_is_reached_and_can_be_taken(name):
    game, taken, ruleset = load(name), set(), shipped.ruleset(name)
    kept = [game.roll(source).value for source in SHEETS.get(name, ())]
    wanted = {mark.rule.text for mark in ruleset.marks if mark.after} | ruleset.steps
    calls = [main.call(**filled(main, game, kept)) for main in game.main_rolls]
    rolls = [call.roll(seed=seed, best=True) for call in calls for seed in range(8 if wanted else 2)]
    rolls += [game.roll(source, dice=dice) for source, dice in RARE.get(name, ())]
    for main in game.main_rolls:
        assert len(main.parameters) == len(game.rules[main.name].parameters)
        assert all(one.help for one in main.parameters)
        assert len(main.preview(**filled(main, game, kept))) < 80
    for roll in rolls:
        for action in game.follow_ups(Roll.from_json(roll.to_json())):
            game.follow_ups(action.call(**filled(action, game, kept)).roll(seed=1))
            if action.name not in taken:
                assert 0 < len(action.preview(**filled(action, game, kept))) < 80
            taken.add(action.name)
    assert calls and taken == wanted


def test_a_command_reroll_is_asked_for_in_mid_roll_and_only_once():
    game = load("warhammer_40k")
    waiting = game.start('attack(2, 3, 4, 4, 3, who = army("Blue", 2))', dice=[1, 3, 3, 1, 1])
    assert waiting.ask == "Command Re-roll a miss?"
    done = waiting.choose(True)
    assert (done.value["hits"], done.value["wounds"], [one.after for one in done.changes]) == (2, 0, [1])


@pytest.mark.parametrize(
    ("name", "source", "dice", "field", "chance"),
    [
        # Two dice are rolled again.
        ("electric_state", "attribute_roll(2, 1)", [1, 3, 4], "success", 1 - Fraction(5, 6) ** 2),
        # The base die and the new stress die; a lone stress die panics too mildly to fail.
        ("alien", "skill_roll(1)", [2], "success", 1 - Fraction(5, 6) ** 2),
        ("surge", "level_challenge(1, 5)", [2], "success", Fraction(4, 6)),
        ("cthulhu", "skill_roll(60, hard)", [50, 0], "success", Fraction(30, 100)),
        ("savage_worlds", "trait_test(8)", [2, 3], "success", 1 - Fraction(3, 8) * Fraction(3, 6)),
        ("vampire", "pool_test(3, 1, 2)", [7, 3, 1], "win", Fraction(1, 2)),
    ],
)
def test_the_odds_of_a_follow_up(name, source, dice, field, chance):
    game = load(name)
    odds = game.follow_ups(game.roll(source, dice=dice))[0].odds()[field]
    assert 0 <= chance - odds.outcomes[True] <= odds.unresolved


@pytest.mark.parametrize(
    ("name", "source", "dice"),
    [
        ("alien", "skill_roll(1, 1)", [2, 1, 3]),
        ("cthulhu", "skill_roll(40)", [90, 7]),
        ("dnd5e", "attack(0, 15)", [3]),
        ("ironsworn", "action_roll(2, momentum = 5)", [1, 5, 8]),
        ("savage_worlds", "trait_test(8)", [1, 1]),
        ("shadowrun", "edge_test(1, 1)", [2, 3]),
        ("vampire", "pool_test(2, hunger = 1)", [7, 2]),
    ],
)
def test_nothing_is_offered_that_the_rules_forbid(name, source, dice):
    game = load(name)
    assert game.follow_ups(game.roll(source, dice=dice)) == ()
