"""A line that waits at a choice."""

from pathlib import Path

import pytest

from dicewright import DiceError, WaitingRoll
from dicewright.api.inputs import parse_part
from dicewright.api.sessions.session import LiveSession, new_state
from dicewright.limits import DEFAULT_LIMITS
from dicewright.storage import session_format
from support.games_of_choice import AGAIN, PIG


@pytest.fixture
def session():
    return LiveSession(new_state())


def test_a_line_changes_nothing_until_it_is_answered(session):
    session.run("let gold = 10")
    shown = session.run("gold -= d4; gold += choose(d6 + d6, 1)", [3, 2, 5]).shown
    assert shown[0].value == 3 and isinstance(shown[-1], WaitingRoll)
    assert session.kept.values["gold"] == 10
    session.run("5")
    assert session.kept.values["gold"] == 12 and session.waiting is None


def test_a_wrong_answer_a_question_and_a_comment_lose_nothing(session):
    session.run(AGAIN, [2])
    with pytest.raises(DiceError, match="answer no or yes; or take the roll back with undo"):
        session.run("2d6")
    session.run("odds d4")
    session.run("# hm")
    assert session.run("no").shown[-1].value == 2


def test_undo_takes_back_an_answer_and_then_the_roll(session):
    session.run(PIG, [5])
    reply = session.choose(False, [6])
    assert [step.dice[0].face for step in reply.shown[0].trace[reply.steps_seen :] if step.dice] == [6]
    assert session.run("undo").shown[-1].draws == (5,)
    session.run("undo")
    assert session.waiting is None and [one.is_undone for one in session.state.log.since(0)] == [
        True,
        True,
    ]


def test_an_option_comes_before_a_command(session):
    session.run('choose(["reload", "fire"])')
    assert session.run("reload").shown[-1].value == "reload"


def test_cards_stay_out_across_a_choice(session):
    session.run("deck c = [1, 2, 3]")
    session.run("let a = 1c; a + choose(0..1) * total(1c)", [2])
    with pytest.raises(DiceError):
        session.choose(1, [2])
    session.choose(1, [3])
    assert session.run("1c").shown[-1].value == 1


def test_it_waits_in_the_file(session):
    lent = {"bonus": parse_part("d4", DEFAULT_LIMITS), "base": 10}
    session.run("base + bonus + choose(1..2)", [3], lent=lent, goal="-result")
    later = LiveSession(session_format.load(session_format.dump(session.state)))
    assert later.run("best").shown[-1].value == 14
    assert LiveSession(session_format.load(session_format.dump(later.state))).run("undo").shown[-1].draws == (
        3,
    )


def test_format_2_loads():
    session = LiveSession(session_format.load((Path(__file__).parent / "format_2.session").read_bytes()))
    assert session.choose(True).shown[-1].value == 11
    session.run("undo")
    assert session.run("undo").shown[-1].draws == (5,)


def test_rules_that_change_under_it(write):
    session = LiveSession(new_state([write("a.dice", 'rule f() = d6 + choose(1..2, ask = "A")')]))
    session.run("f()")
    write("a.dice", "rule f() = d6")
    session.run("reload")
    with pytest.raises(DiceError, match="no longer fits"):
        session.run("1")
    session.run("undo")
    assert session.run("f()", [4]).shown[-1].value == 4


@pytest.mark.parametrize(("line", "times"), [("let a = f(); let b = f(); let c = f()", 1), ("f()", 3)])
def test_each_roll_of_a_line_is_shown_once_and_its_dice_before_its_choice(session, line, times):
    session.run("rule f() = d6 + choose(0..1)")
    session.run(line, [4], times)
    replies = [session.choose(0, [5]), session.choose(1, [1]), session.choose(1)]
    assert [reply.shown[0].value for reply in replies] == [4, 6, 2]
    assert [len(reply.shown) for reply in replies] == [2, 2, 1]
    new_steps = [reply.shown[1].trace[reply.steps_seen :] for reply in replies[:2]]
    assert [steps[0].dice[0].face for steps in new_steps] == [5, 1]


def test_a_waiting_roll_whose_question_has_changed_is_not_answered(write):
    rule = 'rule f() = d6 + choose(1..2, ask = "{}")'
    session = LiveSession(new_state([write("a.dice", rule.format("Add?"))]))
    session.run("f()", [3])
    write("a.dice", rule.format("Pay?"))
    with pytest.raises(DiceError, match="does not come to the same choice"):
        LiveSession(session.state).run("2")
