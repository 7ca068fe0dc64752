import subprocess
import sys

import pytest

from dicewright import DiceError
from dicewright.api.assist.completion import cursor_after, suggestions
from dicewright.api.sessions.multiline import entries, pasted
from dicewright.api.sessions.session import LiveSession, new_state
from dicewright.library.shipped import default_scope


@pytest.fixture
def session():
    return LiveSession(new_state())


def value(session, line, *dice):
    return session.run(line, dice).shown[-1].value


def test_changes(session):
    session.run("let mia = { Hope = 5, kit = { rope = 1 }, pool = d6(2) }; let n = 1; let m = 1")
    session.run("mia.hope -= 1 + 1; MIA.kit.rope += 2; mia.pool += d6(3)")
    session.run("n = 4; m = n + 1")
    assert value(session, "[mia.hope, mia.kit.rope, count(mia.pool), n, m]") == (3, 3, 2, 4, 5)
    assert value(session, "n = 7, m = 8") == {"n": 7, "m": 8} and value(session, "n") == 4


def test_a_number_stays_a_number_and_the_dice_are_last(session):
    session.run("let hp = 10")
    session.run("hp += 2d6", [1, 2])
    assert session.kept.values["hp"] == 13 and value(session, "last") == 3


@pytest.mark.parametrize(
    "line",
    [
        "mia.hope = 1; mia.hpoe = 1",
        "max.hope += 1",
        'mia.hope += "x"',
        "rule f() = oops",
        "mia.hope -= 1; 1 / 0",
    ],
)
def test_a_line_that_fails_changes_nothing(session, line):
    session.run("let mia = { hope = 3 }")
    before = session.state
    with pytest.raises(DiceError):
        session.run(line)
    assert session.state is before and value(session, "mia.hope") == 3


def test_reading_last_never_replaces_it(session):
    session.run("{ margin = d6 - 3 > 0, spare = 1 }", [5])
    assert [value(session, line) for line in ("last.spare", "7", "last.margin")] == [1, 7, True]


def test_declarations_last_and_see_what_is_kept(session):
    assert value(session, "let bonus = 2; rule hit() = d20 + bonus; hit()", 10) == 12
    session.run("rule twice() = hit() * 2")
    session.run("bonus += 1")
    assert value(session, "twice()", 10) == 26
    session.run("rule hit() = 1")
    assert value(session, "twice()") == 2
    assert session.run('odds "T" twice() + n for n = 1..2').shown[0][0].odds[2].mean == 4


def test_a_deck_stays_as_it_was_left(session):
    session.run("let n = 3; deck c { 1..n: 1 }")
    session.run("2c", [1, 3])
    session.run("d6")
    with pytest.raises(DiceError):
        session.run("c", [1])
    session.run("shuffle c")
    assert value(session, "c", 1) == 1
    session.run("undo")
    session.run("undo")
    assert session.run("c").shown[0].value == 2
    session.run("n += 1")
    assert session.run("c").shown[0].value == 4


def test_undo_and_the_log(session):
    for line, dice in (("let a = 2d6", [1, 2]), ("a = true", []), ("load fate", []), ("kept", [])):
        session.run(line, dice)
    assert session.run("undo").shown == ["Took back: load fate"]
    session.run("undo")
    assert session.run("log").shown == ["1. let a = 2d6: 1 2 gave 3", "2. (undone) a = true: 3 → true"]
    session.run("undo")
    assert session.kept == new_state().kept
    with pytest.raises(DiceError, match="nothing to undo"):
        session.run("undo")


def test_a_command_yields_to_a_kept_value_and_to_a_call(session):
    session.run("let log = 7; rule undo(n) = n + d1")
    assert value(session, "log") == 7 and value(session, "undo(1)", 1) == 2
    assert session.run(":log 1").shown == ["1. undo(1): 1 gave 2"]


def test_entries_over_several_lines():
    whole = [
        "rule f(a,\n b) =\n if a then 1\n else 2",
        "repeat {\n x = d6\n}\nuntil x > 1",
        "2d6 +",
        "(1",
        "3",
    ]
    assert list(entries("\n".join(whole).split("\n"))) == whole
    assert list(entries(["{", "1"])) == ["{", "1"]
    assert list(pasted("odds (n)d6\n  for n = 1..2\nall")) == ["odds (n)d6\n  for n = 1..2", "all"]


@pytest.mark.parametrize(
    "text", ["action(2d6, 7, d6, 4, grade = ", "action(defense_grade =", "let h = { grade = "]
)
def test_a_choice_offers_its_values_first(text):
    found = suggestions(cursor_after(text), default_scope(), ["last"], lambda _: [])
    assert [one.text for one in found[:3]] == ["plain", "trump", "powerhouse"]


def test_the_core_needs_no_terminal():
    code = """
import sys
sys.modules.update(dict.fromkeys(["click", "prompt_toolkit", "rich.console", "filelock"]))
from dicewright.api.sessions.session import LiveSession, new_state
from dicewright.storage.session_format import dump, load
table = LiveSession(new_state())
table.run("let a = 3d1")
assert LiveSession(load(dump(table.state))).run("a").shown[0].value == 3
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


def test_odds_count_the_cards_that_are_out(session):
    session.run("let n = 4; deck c { 1..n: 1 }")
    session.run("c", [4])
    card, die = session.run("odds c; odds d6").shown[0]
    assert (card.odds.mean, list(die.odds.outcomes)) == (2, [1, 2, 3, 4, 5, 6])
    session.run("shuffle c")
    assert session.run("odds c for n = 7").shown[0][0].odds[7].mean == 4


def test_cards_are_shown_with_their_suits(session):
    session.run("choice suit = cups, coins; deck card { [1..3, suit]: 1 }")
    # The cards are in the order 1 cups, 1 coins, 2 cups, …
    roll = session.run("let a = { dice = 2card }", [3, 6]).shown[-1]
    assert str(roll).endswith("= dice  [2 cups, 3 coins]") and roll.value == {"dice": (2, 3)}
    session.run("let b = 1card", [2])
    kept = session.run("kept").shown
    assert "a = { dice = [2 cups, 3 coins] }" in kept and "b = 1, from [1 coins]" in kept
    assert session.run("log").shown[0].endswith(": 2 cups, 3 coins gave { dice = [2 cups, 3 coins] }")


def test_undo_takes_a_declaration_and_a_ruleset_out_of_scope(session):
    for line in ("rule hit() = 1", "rule hit() = 2", "load pbta", "undo", "undo"):
        session.run(line)
    assert value(session, "hit()") == 1
    with pytest.raises(DiceError, match="move"):
        session.run("move(1)")


def test_a_roll_that_leaves_no_dice_is_still_the_last(session):
    session.run("d6 > 3", [5])
    assert value(session, "last") is True
    session.run("choose(1..2) + 1", choices=[2])
    assert value(session, "last") == 3
