import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from dicewright.api.sessions.session import LiveSession
from dicewright.apps.cli.repl import Repl
from dicewright.storage import session_format
from support.command import run

SAMPLE = Path(__file__).with_name("format_1.session").read_text(encoding="utf-8")


def line(text, *options, file="s", status=0):
    return run("roll", text, "--session", file, *options, status=status)


def test_format_1_always_loads():
    session = LiveSession(session_format.load(SAMPLE))

    def value(text, *dice):
        return session.run(text, dice).shown[0].value

    assert value("[mia.name, mia.bag, mia.armed]") == ("Mía", (1, 2), True)
    assert value("mia.grade == trump and 5 in mia.good") is True
    session.run("undo")
    assert value("reroll(last) of g", 2, 3) == 3
    assert value("hit()", 10) == 13
    assert session.run("omen + hand").shown[0].value == 6
    assert [entry.is_undone for entry in session.state.log.since(0)[:3]] == [False, False, True]


def test_format_3_always_loads():
    session = LiveSession(session_format.load(Path(__file__).with_name("format_3.session").read_bytes()))
    assert session.run("share * 3 + n").shown[0].value == 7 + 330
    assert sum(entry.line == "n += 1" for entry in session.state.log.since(0)) == 330


def test_what_is_saved_comes_back_the_same():
    state = LiveSession(session_format.load(SAMPLE)).state
    assert session_format.load(session_format.dump(state)) == state


def test_the_shell_goes_on_from_the_prompt_in_another_folder(write, monkeypatch):
    write("game/house.dice", "deck omen { 1..3: 1 }")
    run("-r", "game/house.dice", input="let hp = 9\nlet hand = omen(1, 2)\nsave game/s\nhp -= 2\n")
    shutil.move("game", "moved")
    monkeypatch.chdir("moved")
    assert json.loads(line("omen + hp", "--json").stdout)["value"] == 10
    assert "omen" in line("omen", status=1).stderr
    line("undo")
    line("shuffle omen; hp += n", "--set", "n=3")
    before = Path("s").read_bytes()
    assert "mean 13.50" in run("odds", "d6 + hp", "--session", "s").stdout
    assert Path("s").read_bytes() == before and "n =" not in line("kept").stdout
    assert "no file" in run("odds", "d6", "--session", "other", status=1).stderr


@pytest.mark.parametrize(
    "text",
    [
        "",
        "rule f() = 1",
        "[]",
        SAMPLE[:900],
        SAMPLE.replace('session": 1', 'session": 4'),
        SAMPLE.replace('"hope": 2', '"hope": 2.5'),
        SAMPLE.replace('"hope": 2', '"hope": 2, "HOPE": 3'),
        SAMPLE.replace('"log"', '"notes": "mine", "log"'),
        SAMPLE.replace('"=": "trump"', '"=": "plain"'),
        SAMPLE.replace('"surge"', '"gone.dice"'),
        SAMPLE.replace("rule hit() =", "rule hit( ="),
    ],
    ids=range(11),
)
def test_a_damaged_file_is_left_alone(write, text):
    write("s", text)
    assert line("let a = 1", status=1).stderr.startswith("error:")
    assert Path("s").read_bytes() == text.encode()


def test_a_file_that_another_has_changed_is_left_alone(write, capsys):
    session = Repl([], [], [], None, "s")
    assert session.run("let a = 1")
    line("let b = 2")
    theirs = Path("s").read_bytes()
    assert not session.run("a += 1") and not session.run("save s") and Path("s").read_bytes() == theirs
    assert "another program" in capsys.readouterr().err
    assert session.run("reload") and session.run("a += b")
    assert line("a").stdout == "= 3\n"
    assert not Repl([], [], [], None).run("save s")


def test_a_failed_save_loses_only_its_line(write, monkeypatch):
    session = Repl([], [], [], None, "s")
    session.run("let a = 1")

    def full(_):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        assert not session.run("a += 10")
    assert session.run("a += 1") and line("a").stdout == "= 2\n"


@pytest.mark.parametrize("seen", [1, 7, 30])
def test_a_kill_loses_nothing_that_was_shown(write, seen):
    line("let n = 0")
    write("lines", "n += 1\n" * 2000)
    command = [sys.executable, "-m", "dicewright", "--session", "s"]
    with open("lines") as lines, subprocess.Popen(command, stdin=lines, stdout=subprocess.PIPE) as child:
        for _ in range(seen):
            child.stdout.readline()
        child.kill()
        shown = seen + len(child.stdout.readlines())
    assert json.loads(line("n", "--json").stdout)["value"] in (shown, shown + 1)
    line("n += 1")


def test_leaving_says_how_to_save(write):
    assert "--session FILE" in run(input="let a = 1\nquit\n").stderr
    assert not run(input="2d6\nquit\n").stderr


def test_a_loaded_roll_brings_its_deck_to_the_prompt(write):
    write("d.dice", "deck c { 1..2: 1 }")
    write("first.json", run("roll", "c", "-r", "d.dice", "--dice", "1", "--json").stdout)
    result = run("-r", "d.dice", "--load", "first.json", input="c\nc\n", status=1)
    assert result.stdout.endswith("= 2\n") and result.stderr.count("error") == 1


def test_a_set_value_reads_what_is_kept_and_is_one_roll_for_the_whole_line(write):
    line("let power = 3")
    assert line("d2 + b", "--set", "b=power", "--dice", "2").stdout.endswith("= 5\n")
    line("let a = x; let b = x + 1", "--set", "x=d100 + power", "--dice", "40")
    assert line("[a, b]").stdout.endswith("= [43, 44]\n")
    assert "mean 4.00" in line("odds choose(1..2) + b", "--set", "b=power", "--goal", "-result").stdout
