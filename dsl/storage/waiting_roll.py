"""A waiting roll as JSON, and back. It holds what has happened, so it goes on by being played again."""

from __future__ import annotations

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from attrs import frozen

from ..checker.compiler import DECKS
from ..diagnostics import error
from ..roller.trace import Step
from ..values import Record, Sheet
from . import saved_roll
from .json_data import Damage, parsed, read

FORMAT = 1


class Start(NamedTuple):
    """What a roll was given beside its text."""

    values: Mapping[str, Any]
    goal: str | None


class Past(NamedTuple):
    source: str
    start: Start
    draws: tuple[int, ...]
    choices: tuple[Any, ...]
    trace: tuple[Step, ...]


def _as_result(value: Any) -> Any:
    if isinstance(value, Mapping) and not isinstance(value, Sheet):
        return Record((name, _as_result(item)) for name, item in value.items())
    return tuple(map(_as_result, value)) if isinstance(value, list | tuple) else value


def dump(past: Past, ask: str, remark: str | None) -> str:
    values = dict(past.start.values)
    piles = values.pop(DECKS, {})
    # A saved roll already knows how to hold values, decks, draws and steps.
    so_far = saved_roll.SavedRoll(
        past.source, _as_result([*values.items()]), past.draws, past.trace, (), (), piles, remark
    )
    about = {"waiting": FORMAT, "ask": ask, "goal": past.start.goal, "choices": past.choices}
    return json.dumps(about | {"so_far": json.loads(saved_roll.dump(so_far, None))})


@frozen
class _WaitingForm:
    waiting: int
    ask: str
    goal: str | None
    choices: list[Any]
    so_far: Any


def load(text: str | bytes) -> tuple[Past, str, str | None]:
    """With its question and its remark."""
    with suppress(Damage, TypeError):
        data = parsed(text)
        if isinstance(data, dict) and type(version := data.get("waiting")) is int and version != FORMAT:
            message = f"this waiting roll has format {version}, and this version reads {FORMAT}"
            raise error(message, help="upgrade Dicewright")
        form = read(data, _WaitingForm)
        roll = saved_roll.from_data(form.so_far)
        pairs = roll.result if isinstance(roll.result, tuple) else [None]
        if all(isinstance(pair, tuple) and len(pair) == 2 and type(pair[0]) is str for pair in pairs):
            start = Start(dict(roll.result) | ({DECKS: roll.piles} if roll.piles else {}), form.goal)
            return (
                Past(roll.source, start, roll.draws, tuple(form.choices), roll.trace),
                form.ask,
                roll.remark,
            )
    raise error("this is not a waiting roll, or it is damaged", help="save it with WaitingRoll.to_json()")
