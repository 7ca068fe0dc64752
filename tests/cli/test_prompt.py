import os
import re
import signal
import sys

import pytest

from dicewright.apps.cli.repl import Repl
from support.command import run

pexpect = pytest.importorskip("pexpect")
needs_terminal = pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")


def results(script, *options, status=0):
    return re.findall(r"^= (.*)", run(*options, input=script, status=status).stdout, re.MULTILINE)


def test_piped_lines_run_one_by_one_and_an_error_loses_nothing():
    script = (
        "\ufefflet n = 2; let m = n + 1\r\n\r\n# a comment\r\noops\r\nlet n = oops\r\nn * m\r\nquit\r\n99"
    )
    assert results(script, status=1) == ["2", "3", "6"]


def test_last_is_the_latest_dice():
    script = "d6(2, 3)\nodds reroll(last) --at-least\nlet n = 9\ntotal(last) + n\nlast\n"
    assert results(script) == ["5", "9", "14", "5"]


def test_a_kept_roll_is_not_rolled_again():
    first, second = results("let x = 9d100\nx\n")
    assert first == second


def test_a_kept_name_comes_before_a_command():
    assert results("let help = 2\nhelp + 1\n") == ["2", "3"]
    assert "leave" in run(input="let help = 2\n:help\n").stdout


def test_odds_side_by_side_and_bad_options():
    assert "d4 and d6" in run(input="odds d4 vs d6  # which?\n").stdout
    assert "--nonsense" in run(input="odds d4 --nonsense\n", status=1).stderr


def test_load_and_reload(write, capsys):
    session = Repl([], [], [], None)
    write("house.dice", "use surge\nlet easy = 7")
    assert session.run("load house.dice") and session.run("let a = easy")
    write("house.dice", "let easy = ")
    assert not session.run("reload")
    assert session.run("let b = easy")
    write("house.dice", "let easy = 8")
    assert session.run("reload") and session.run("[a, b, easy, moderate]")
    assert capsys.readouterr().out.endswith("= [7, 7, 8, 10]\n")


def heed_ctrl_c():
    """A test run started in the background ignores Ctrl-C, and its children would inherit that."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


@pytest.fixture
def start(tmp_path):
    children = []

    def start(*arguments):
        env = os.environ | {
            "TERM": "xterm",
            "XDG_STATE_HOME": str(tmp_path),
            "PROMPT_TOOLKIT_NO_CPR": "1",
            "NO_COLOR": "",
        }
        child = pexpect.spawn(
            sys.executable,
            ["-m", "dicewright", *arguments],
            env=env,
            encoding="utf-8",
            timeout=60,
            preexec_fn=heed_ctrl_c,
        )
        children.append(child)
        return child

    yield start
    for child in children:
        child.close(force=True)


def at_prompt(child):
    # The prompt switches bracketed paste on once it is reading.
    child.expect_exact("\x1b[?2004h")


def enter(child, keys, *expected):
    at_prompt(child)
    child.send(keys + "\r")
    for words in expected:
        child.expect(words)


@needs_terminal
def test_a_push_in_two_steps_in_a_terminal(start):
    child = start()
    enter(child, "check(d6(1, 3) + g(2))", "on the table")
    enter(child, "odds push(last).busted", r"true +16\.67%")
    enter(child, "psuh(last)", "did you mean push")
    at_prompt(child)
    child.send("half a line")
    child.sendintr()
    child.expect("Nothing is lost")
    enter(child, "odds 50d6 --sample 10000000", "rolling")
    child.sendintr()
    child.expect("Nothing is lost")
    enter(child, "push(last)", r"\[1\]", "hope_lost")
    at_prompt(child)
    child.sendeof()
    child.expect(pexpect.EOF)
    child.close()
    assert child.exitstatus == 0


@needs_terminal
def test_completion_highlighting_and_history(start):
    child = start()
    for typed, offered in (
        ("group_c", "group_challenge"),
        ("attempt(3d6, np", "npc = "),
        ("check(2d6).ex", "extra"),
    ):
        at_prompt(child)
        child.send(typed)
        child.expect_exact(offered)
        child.sendintr()
    enter(child, "if true then 6171 * 2 else 0", r"\x1b\[0;35mif", "12342")
    at_prompt(child)
    child.sendeof()
    child.expect(pexpect.EOF)

    child = start()
    at_prompt(child)
    child.send("\x126171")
    child.expect("then")
    child.send("\r\r")
    child.expect("12342")


@needs_terminal
def test_ctrl_c_ends_long_odds_cleanly(start):
    child = start("odds", "count_sets(400d100, 3)", "--budget", "100")
    child.expect("working out the odds")
    child.sendintr()
    child.expect(pexpect.EOF)
    child.close()
    assert child.exitstatus == 130 and "Traceback" not in child.before


@needs_terminal
def test_a_rule_over_several_lines_and_leaving_without_a_file(start, tmp_path):
    child = start()
    enter(child, "rule big() {\r  let x = 6171\r  x * 2\r}", "Declared big")
    enter(child, "let a = { b = \r", "never closed")
    at_prompt(child)
    child.send("action(grade =")
    child.expect("powerhouse")
    child.sendintr()
    enter(child, "quit", "to go on from here")
    (saved,) = tmp_path.glob("dicewright/*.session")
    assert "= 12342" in run("roll", "big()", "--session", str(saved)).stdout
