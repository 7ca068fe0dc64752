"""Rolls and their dice, laid out for the page to draw."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from attrs import asdict

from ...api.rules import Rules, scope_of
from ...api.waiting import WaitingRoll
from ...diagnostics import DiceError, one_line, printable, shorten
from ...names import fold
from ...report.roll import Roll, value_shown
from ...report.sheet_text import changes_text
from ...report.trace_text import ending, face_text, fields_shown, woven
from ...roller.explanation import Reason
from ...roller.trace import Step, TracedDie, traced_dice
from ...syntax.tree import DieDeclaration
from ...values import Kind, spell
from .problems import Data

_MOST_DICE = 60
_MOST_STEPS = 60
_MOST_KEYS = 60


def _sides(kind: str, rules: Rules) -> int:
    """0 for what is no die of these rules, such as a result of `repeat`."""
    with suppress(DiceError):
        return int(rules.roll(f"sides(1{kind})").value)
    return 0


def keys(kind: Kind, rules: Rules) -> Data:
    faces = sorted(kind.distinct) if len(kind.distinct) <= _MOST_KEYS else []
    dice = traced_dice(tuple(map(kind.die, faces)))
    draws = {face_text(die.face): face for die, face in zip(dice, faces, strict=True)}
    keys = [{"draw": draw, "face": face} for face, draw in draws.items()]
    declared = (one.declaration for one in scope_of(rules).find(fold(kind.name)))
    about = next((one.doc for one in declared if isinstance(one, DieDeclaration)), "")
    return {
        "kind": kind.name,
        "help": printable(shorten(one_line(about), 200)),
        "isCard": kind.is_deck,
        "sides": _sides(kind.name, rules),
        "keys": keys,
    }


def finished(roll: Roll, rules: Rules) -> Data:
    value = value_shown(roll)
    fields = fields_shown(value, bool(roll.on_table)) if isinstance(value, dict) else {"": value}
    shown = [[name, printable(shorten(spell(item), 500))] for name, item in fields.items()]
    if changes := changes_text(roll.changes):
        shown.append(["changes", printable(shorten(changes, 500))])
    return _tray(roll.source, woven(roll.trace, roll.explanation), (), rules) | {"fields": shown}


def so_far(waiting: WaitingRoll, rules: Rules) -> Data:
    return _tray(waiting.source, list(waiting.trace), waiting.dice or (), rules) | {"fields": []}


def choice(waiting: WaitingRoll) -> Data:
    """Too many dice to tap are left out, and the answer is then typed."""
    dice = waiting.dice if waiting.dice and len(waiting.dice) <= _MOST_DICE else ()
    return {"ask": printable(shorten(waiting.ask, 200)), "dice": [_die(one) for one in dice]}


def _tray(source: str, entries: list[Step | Reason], more: Sequence[TracedDie], rules: Rules) -> Data:
    if (skipped := len(entries) - _MOST_STEPS) > 0:
        entries[_MOST_STEPS // 2 : -_MOST_STEPS // 2] = [Step("more", f"… {skipped:,} more steps")]
    dice = [*(die for one in entries if isinstance(one, Step) for die in one.dice), *more]
    return {
        "source": printable(shorten(source, 200)),
        "sides": {kind: _sides(kind, rules) for kind in dict.fromkeys(die.kind for die in dice)},
        "steps": [
            _step(one)
            if isinstance(one, Step)
            else {"title": one.name, "dice": [], "text": printable(one.working) + _outcome(one)}
            for one in entries
        ],
    }


def _die(die: TracedDie) -> Data:
    return asdict(die) | {"face": face_text(die.face), "history": [face_text(face) for face in die.history]}


def _outcome(reason: Reason) -> str:
    return (sign := ending(reason)) and sign + printable(spell(reason.value))


def _step(step: Step) -> Data:
    dice = [_die(die) for die in step.dice[:_MOST_DICE]]
    words = [
        f"… and {len(step.dice) - _MOST_DICE:,} more" * (len(step.dice) > _MOST_DICE),
        printable(step.note or ""),
        f"{step.modifier:+}" * bool(step.modifier),
        f"= {step.result}" * (step.result is not None),
    ]
    title = f"{step.label}: " * bool(step.label) + step.title
    return {"title": printable(title), "dice": dice, "text": " ".join(filter(None, words))}
