"""Characters, sessions and rules from text, as a bot's author uses them."""

import json
from decimal import Decimal
from fractions import Fraction

import pytest

from dicewright import DiceError, InputError, Roll, RuleError, Session, check_text, load, load_text

GAME = load_text("""
choice mood = calm, very_angry
sheet tool { edge: 0..3 = 1 }
sheet hero { luck: 0..9 = 5; brave: bool = false
  mood: mood = calm; hit: roll = d4; tools: list of tool = [] }
rule climb(who: hero) {
  who.luck -= 1
  roll = total(d6)
  may retry if who.luck > 0 { roll = total(d6); who.luck -= 2 }
}
""")


def test_a_sheet_takes_a_database_row_and_gives_plain_data():
    row = {
        "Name": "Kit",
        "LUCK": 3.0,
        "brave": "Yes",
        "mood": "Very angry",
        "hit": "1d8",
        "tools": '[{"name": "Saw"}]',
    }
    data = GAME.sheet("hero", row).to_dict()
    tools = [{"name": "Saw", "edge": 1}]
    assert data == {
        "name": "Kit",
        "luck": 3,
        "brave": True,
        "mood": "very_angry",
        "hit": "1d8",
        "tools": tools,
    }
    kit = GAME.sheet("hero", json.loads(json.dumps(data)))
    assert kit.to_dict() == data and GAME.odds("kit.hit", values={"kit": kit}).mean == Fraction(9, 2)


@pytest.mark.parametrize("empty", [None, "", " ", float("nan"), Decimal("sNaN")])
def test_an_empty_cell_is_the_default(empty):
    assert GAME.sheet("hero", {"name": "Kit", "luck": empty})["luck"] == 5


@pytest.mark.parametrize(
    ("row", "words"),
    [
        ({"luck": 10}, "Kit's luck"),
        ({"luck": 2.5}, "whole number"),
        ({"luck": "1e999999"}, "Kit's luck"),
        ({"lukc": 1}, "did you mean luck"),
        ({"brave": "maybe"}, "true or false"),
        ({"tools": [{"edge": Decimal("7.0")}]}, "edge"),
        ({"hit": "1d"}, "how many sides"),
    ],
)
def test_a_bad_entry_is_named(row, words):
    with pytest.raises(DiceError, match=words):
        GAME.sheet("hero", {"name": "Kit", **row})


def test_a_step_costs_only_the_difference_from_the_sheet_as_it_is_now():
    kit = GAME.sheet("hero", {"name": "Kit"})
    first = Roll.from_json(GAME.roll("climb(kit)", values={"kit": kit}, dice=[1]).to_json())
    assert (kit["luck"], first.changed(kit)["luck"]) == (5, 4)
    healed = GAME.roll("kit.luck += 3", values={"kit": first.changed(kit)}).changed(kit)
    (retry,) = GAME.follow_ups(first, [healed])
    assert [(one.before, one.after) for one in retry.call().roll(dice=[6]).changes] == [(7, 5)]


def test_a_row_with_an_id_is_the_same_character_when_it_is_loaded_again():
    row = {"name": "Kit", "luck": 4}
    first = GAME.roll("climb(kit)", values={"kit": GAME.sheet("hero", row, id=7)}, dice=[1])
    again = GAME.sheet("hero", row | {"luck": 3}, id=7)
    assert GAME.follow_ups(first, [again])[0].call().roll().changed(again)["luck"] == 1
    with pytest.raises(DiceError, match="not the one that rolled"):
        GAME.follow_ups(first, [GAME.sheet("hero", row)])


def played(game, *lines):
    """A line may be a pair with its dice."""
    table = Session(game)
    for line in lines:
        shown = table.run(line) if isinstance(line, str) else table.run(line[0], dice=line[1])
    return table, shown


@pytest.mark.parametrize("who", ["", ", who = z"])
def test_each_taking_of_a_step_costs_its_own_point(who):
    table, (third,) = played("fate", 'let z = character("Z")', (f"action(1{who})", [0] * 4), *["invoke"] * 3)
    assert third.value["total"] == 7 and [one.after - one.before for one in third.changes] == [-1]
    assert table.values["z"]["fate_points"] == (0 if who else 3)


@pytest.mark.parametrize(
    ("game", "lines"),
    [
        ("surge", ['let a = adventurer("A", guile = 6)', ("face_challenge(a, guile, 10)", [2]),
                   "a.guile = 1", "award"]),
        (
            "electric_state",
            ['let m = character("M", wits = 1, gear = [item("A", 1)])', ("test(m, m.wits, m.gear)", [2, 1]),
             "m.wits = 2; m.gear.a.bonus = 0", "push"],
        ),
        (load_text("sheet h { hp: 0..9 }\nrule hurt(it: h) { it.hp -= 5; n = d6; may more { n = d6 } }"),
         ['let j = h("J", 1)', "hurt(j)", "j.hp += 6", "more"]),
    ],
)  # fmt: skip
def test_a_step_never_rewrites_its_roll(game, lines):
    with pytest.raises(InputError, match="changed since that roll"):
        played(game, *lines)


def test_a_sheet_that_is_typed_has_steps_too():
    rule = "rule go(who: h) { n = total(d6); may retry { n = total(d6); who.luck -= 1 } }"
    table, _ = played(None, "sheet h { luck: 0..3 = 1 }", rule, 'let k = h("K")', "go(k)", "retry")
    assert table.values["k"]["luck"] == 0


def test_a_roll_that_went_into_a_sum_offers_no_step():
    with pytest.raises(DiceError, match="not on offer"):
        played("surge", "let n = 0", "n += level_challenge(1, 10).total", "award")


def test_a_waiting_step_is_taken_by_its_name_and_the_sheet_can_be_read():
    game = load_text(
        "sheet h { luck: 0..3 }\nrule go(it: h) { may aim(by: 1..it.luck) { it.luck -= by }; n = d6 }"
    )
    table, (luck, _) = played(game, 'let k = h("K", 3)', "go(k)", "k.luck")
    table.run("aim(2)")
    assert (luck.value, table.values["k"]["luck"]) == (3, 1)


def test_a_function_supplies_the_dice():
    asked = []
    roll = load().roll("1d4 + 1g", dice=lambda die, faces: asked.append((die, list(faces))) or faces[-1])
    assert roll.value == 10 and asked == [("d4", [1, 2, 3, 4]), ("g", [1, 2, 3, 4, 5, 6])]
    with pytest.raises(InputError):
        load().roll("d4", dice=lambda *_: 5)


def test_a_session_keeps_the_books_through_json():
    table = Session(GAME)
    table.run('let kit = hero("Kit"); let party = [kit]')
    table.run("climb(kit)", dice=[1])
    table = Session(GAME, saved=table.to_json())
    table.run("retry", dice=[2])
    assert table.values["kit"]["luck"] == table.values["party"][0]["luck"] == 2
    with pytest.raises(DiceError, match="not on offer"):
        table.run("retry")
    with pytest.raises(RuleError):
        table.run("kit.luck += 5; 1 / (d1 - 1)")
    assert table.values["kit"]["luck"] == 2
    table.run("undo")
    assert table.values["kit"]["luck"] == 4


def test_text_from_a_user_reads_no_file(write):
    secret = write("secret.dice", "let secret = 7")
    with pytest.raises(DiceError, match="cannot use a file"):
        load_text(f'use "{secret}"')
    assert "cannot use a file" in str(check_text(f'use "{secret}"')[0])
    table = Session(GAME, saved=json.dumps({"dicewright_session": 3, "rules": [str(secret)]}))
    for line in ("secret", f"load {secret}"):
        with pytest.raises(DiceError):
            table.run(line)


def test_checking_text_runs_its_examples():
    assert check_text("use pbta\nexample move(0).hit has chance 7/12") == ()
    (problem,) = check_text("example d2 == 1 has chance 1/3", name="mine")
    assert "mine.dice:1" in str(problem) and "1/2" in str(problem)
