"""Errors have kinds, and only the command line's help names its flags."""

import pickle
import re

import pytest

from dicewright import (
    DiceError,
    InputError,
    LimitError,
    Limits,
    OddsLimitError,
    Roll,
    RuleError,
    TextError,
    odds,
    odds_table,
    roll,
)
from support.command import run

CASES = [
    (TextError, lambda: roll("2d6 +")),
    (TextError, lambda: roll("bonus")),
    (TextError, lambda: roll("last")),
    (TextError, lambda: roll("move(1)")),
    (TextError, lambda: roll("nothing_like_it(1)")),
    (TextError, lambda: roll("1d20 + @{strength}")),
    (TextError, lambda: roll("use surge")),
    (RuleError, lambda: roll("level(21)")),
    (RuleError, lambda: roll("push(2d8)")),
    (RuleError, lambda: roll("1 / (d2 - 1)", dice=[1])),
    (RuleError, lambda: odds("1 / (d2 - 1)")),
    (RuleError, lambda: odds_table("level(n)", over={"n": [21]})),
    (InputError, lambda: roll("d6", dice=[7])),
    (InputError, lambda: roll("d6", dice=[])),
    (InputError, lambda: roll("d6", dice=[1, 2])),
    (InputError, lambda: roll("x", values={"x": 1.5})),
    (InputError, lambda: roll("d6", rules="missing.dice")),
    (InputError, lambda: Roll.from_json("{")),
    (LimitError, lambda: roll("9d6", limits=Limits(dice=8))),
    (LimitError, lambda: roll("d6!", dice=[6, 6, 1], limits=Limits(dice=2))),
    (LimitError, lambda: roll("d20", limits=Limits(sides=8))),
    (LimitError, lambda: roll("die big = [1..9]; 1big", limits=Limits(sides=8))),
    (LimitError, lambda: roll("99", limits=Limits(number=8))),
    (LimitError, lambda: roll("x", values={"x": 99}, limits=Limits(number=8))),
    (LimitError, lambda: odds_table("d6 + n", over={"n": range(20_000)})),
    (LimitError, lambda: roll("1 + 1", limits=Limits(source_bytes=3))),
    (LimitError, lambda: roll("(((1)))", limits=Limits(nesting=2))),
    (OddsLimitError, lambda: odds("20d6kh7", limits=Limits(odds_work=5))),
]


@pytest.mark.parametrize(("kind", "cause"), CASES)
def test_each_error_has_its_kind_and_names_no_flag(kind, cause):
    with pytest.raises(DiceError) as caught:
        cause()
    assert type(caught.value) is kind
    assert not re.search(r"--[a-z]| -r ", str(caught.value))
    copy = pickle.loads(pickle.dumps(caught.value))
    assert (type(copy), str(copy)) == (kind, str(caught.value))


@pytest.mark.parametrize(
    ("source", "flag"), [("bonus", "--set bonus=3"), ("last", "--load"), ("move(1)", "-r pbta")]
)
def test_the_command_line_names_its_flags(source, flag):
    assert flag in run("roll", source, status=1).stderr
