"""Listing rules, calling them with Python values, and main rolls with their follow-ups."""

from fractions import Fraction

import pytest

import dicewright
from dicewright import InputError, LimitError, ParameterInfo, Roll, RuleError, TextError, load

GAME = """
choice pace = slow, fast
let usual = 2
let _price = 3

## Go on.
rule march(
  ## How many walk.
  size: 1..5,
  speed: pace = "FAST", rain: bool = false, guides: ..9 = usual + 1,
  mules: int = size, sides: [4, 6, 10..11] = 6, cap: int = none, extra: pool = 0d6, name: text = "x",
) {
  dice = (size)d(sides) + extra
  sum = total(dice)
  speed = speed
  name = name
}
rule _hidden() = 1
rule hurry(earlier: record, by: 1..) = earlier.sum + by + d2
main march { odds = { far = sum > 3 } }
## Quicker.
followup hurry "Hurry!" {
  after = march
  when = last.speed == slow
  odds = { far = result > 4 }
  cost = { food = _price, water = 0 }
}
"""


@pytest.fixture
def game(write):
    return load(write("game.dice", GAME))


def test_rules_are_listed_with_their_parameters_and_fields(game):
    assert list(game.rules) == ["march", "hurry"]
    march = game.rules["march"]
    assert (march.ruleset, march.help, march.fields) == ("game", "Go on.", ("dice", "sum", "speed", "name"))

    def optional(name, type, **more):
        return ParameterInfo(name=name, help="", type=type, required=False, **more)

    assert march.parameters == (
        ParameterInfo(name="size", help="How many walk.", type="int", required=True, minimum=1, maximum=5),
        optional("speed", "choice", default="fast", choices=("slow", "fast")),
        optional("rain", "bool", default=False),
        optional("guides", "int", default=3, maximum=9),
        optional("mules", "int"),
        optional("sides", "int", default=6, minimum=4, maximum=11, choices=(4, 6, 10, 11)),
        optional("cap", "int"),
        optional("extra", "pool"),
        optional("name", "text", default="x"),
    )


def test_a_call_is_written_as_a_player_would_type_it(game):
    call = game.call("MARCH", 1, "Slow", rain=True, cap=None, guides=-2, extra=game.compile("1d8 # more"))
    assert call.source == "march(size = 1, speed = slow, rain = true, guides = -2, extra = 1d8)"
    assert call.roll(dice=[8, 2]).value["sum"] == 10


def test_text_stays_text(game):
    words = '"), {size} \\ \n'
    assert game.call("march", 1, name=words).roll().value["name"] == words


def test_rolls_and_ranges_are_arguments():
    vampire = load("vampire")
    first = vampire.roll("d10(10, 7) + h(1)")
    assert vampire.call("willpower", first, faces=range(7, 10)).roll(dice=[2]).value["dice"] == (10, 2, 1)
    both = load().call("contest", dicewright.roll("d6(3)"), dicewright.roll("d6(1)"))
    assert both.roll().value["margin"] == 2


@pytest.mark.parametrize(
    ("kind", "words", "arguments"),
    [
        (InputError, "needs a value for size", {}),
        (InputError, "did you mean size", {"sise": 1}),
        (InputError, "given twice", {"size": 1, "SIZE": 1}),
        (InputError, "whole number, not str", {"size": "1"}),
        (InputError, "whole number, not bool", {"size": True}),
        (RuleError, "from 1 to 5", {"size": 6}),
        (RuleError, "slow or fast", {"size": 1, "speed": 'x"'}),
        (LimitError, "too large", {"size": 10**5000}),
    ],
)
def test_wrong_arguments(game, kind, words, arguments):
    for call in (lambda **given: game.call("march", **given), game.main_rolls[0].preview):
        with pytest.raises(kind, match=words):
            call(**arguments)


def test_a_shared_name_says_whose_it_is():
    both = load(["blades", "fate"])
    assert {"blades.action", "fate.action", "resist"} <= set(both.rules)
    with pytest.raises(InputError, match=r"blades\.action or fate\.action"):
        both.call("action", 1)
    assert [one.name for one in both.follow_ups(both.call("fate.action", 1).roll())] == [
        "invoke",
        "invoke_reroll",
    ]


def test_a_main_roll_and_its_follow_up(game):
    (march,) = game.main_rolls
    assert (march.label, march.help, march.cost(1), march.preview(1)) == ("March", "Go on.", None, "far 50%")
    assert "extra" not in [one.name for one in march.parameters]
    assert game.follow_ups(march.call(1).roll()) == ()
    (hurry,) = game.follow_ups(Roll.from_json(march.call(1, "slow").roll(dice=[2]).to_json()))
    assert (hurry.label, hurry.help, [one.name for one in hurry.parameters]) == ("Hurry!", "Quicker.", ["by"])
    assert hurry.odds(by=1)["far"].outcomes[True] == Fraction(1, 2)
    assert hurry.preview(2) == "far 100%; costs 3 food"
    assert game.follow_ups(done := hurry.call(1).roll(dice=[2])) == () and done.value == 5


@pytest.mark.parametrize(
    ("source", "offers"),
    [
        ("check(d6(2))", 1),
        ("let n = 2; (electric_state.check(d6(n)))", 1),
        ("check(d6(1, 6))", 0),
        ("check(d6(2)).success", 0),
        ("push(d6(1))", 0),
        ("rule check(p: pool) { dice = p }; check(d6(2))", 0),
    ],
)
def test_typed_rolls_have_follow_ups(source, offers):
    assert len(load().follow_ups(dicewright.roll(source))) == offers


def test_a_house_rule_takes_over_the_mark_of_the_rule_that_it_replaces(write):
    text = """use electric_state
    rule weapon_attack() { success = true; damage = 9; hope_lost = 0; gear_lost = 0 }
    main attribute_roll "Mine"
    """
    mine, quick, *_ = load(write("house.dice", text)).main_rolls
    assert (mine.label, quick.label, quick.call().roll().value["damage"]) == ("Mine", "Quick attack", 9)


def test_the_words_of_marks_stay_free_as_names(write):
    text = "let main = 1\nrule followup(after: int) {\nwhen = after\nmain = main +\nmain\n}"
    assert load(write("names.dice", text)).roll("followup(main)").value == {"when": 1, "main": 2}


@pytest.mark.parametrize(
    ("mark", "words"),
    [
        ("main marsh", "did you mean march"),
        ('main "March"', "needs the name of a rule"),
        ("main rule walk() = d6", "apart from the rule"),
        ("main usual", "is a constant"),
        ("main _hidden", "private"),
        ("main march", "already marked"),
        ("main hurry", "cannot fill in hurry's earlier"),
        ("main other { ods = 1 }", "did you mean odds"),
        ("main other { when = true }", "no setting called when"),
        ("main other { let x = 1; odds = x }", "does not belong"),
        ("main other { odds = 1 + 1 }", "needs a name"),
        ("main other { odds = luck }", "no name called luck"),
        ("main other { cost = { luck = total(d6) } }", "cannot roll dice"),
        ("followup more", "must say what it follows"),
        ("followup more { after = 3 }", "names of rules"),
        ("followup other { after = march }", "must take the roll"),
        ("followup more { after = other }", "must be a record"),
        ("followup more { after = march; when = last.luck }", "no field called luck"),
        ("followup more { after = march; when = last.sum }", "true or false"),
    ],
)
def test_mistakes_in_marks(write, mark, words):
    with pytest.raises(TextError, match=words):
        load(write("bad.dice", f"{GAME}\nrule other() = d6\nrule more(r: record) = r.sum\n{mark}"))
