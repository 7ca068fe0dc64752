"""The dice that a roll leaves on the table, as an expression that lays them out again."""

from __future__ import annotations

from itertools import groupby
from typing import Any

from ..values import Dice, Die, Faces, Kind, PoolResult, Record, written_face
from .trace_text import MOST_DICE


def dice_left(result: Any) -> PoolResult | None:
    """The pool that a result is, or has in its `dice` field."""
    if isinstance(result, Record):
        result = next((value for name, value in result.items() if name.lower() == "dice"), None)
    return result if isinstance(result, PoolResult) else None


def is_worth_pasting(result: Any) -> bool:
    """Bare dice are just a total, unless they are a game's own or are locked."""
    if not isinstance(result, PoolResult):
        return dice_left(result) is not None
    return any(die.kind.ruleset or die.locked for die in result.dice)


def on_table(result: Any) -> str | None:
    """None if there are no dice, too many to read, or some that no expression can lay out."""
    result = dice_left(result)
    if not result or not 0 < len(result.dice) <= MOST_DICE:
        return None
    kinds = list(dict.fromkeys(die.kind for die in result.dice))
    dice = tuple(sorted(result.dice, key=lambda die: kinds.index(die.kind)))
    if not all(map(_can_be_laid, dice)):
        return None
    locks = Faces.union(_picking(die) for die in dice if die.locked)
    if all(die.locked == locks.matches(die) and not die.kind.symbols for die in dice):
        text = _locked(dice) if locks.edges else _laid(dice)
    else:
        numbered = tuple(die for die in dice if die.locked and not die.symbols)
        symbolic = tuple(die for die in dice if die.locked and die.symbols)
        free = tuple(die for die in dice if not die.locked)
        parts = [_locked(part) for part in (numbered, symbolic) if part]
        text = " + ".join([*parts, _laid(free)] if free else parts)
    sign = "+" if result.modifier > 0 else "-"
    return f"{text} {sign} {abs(result.modifier)}" if result.modifier else text


def _can_be_laid(die: Die) -> bool:
    if die.kind.ruleset.startswith(Kind.IN_A_BLOCK) or die.kind.is_deck:
        # Its name is gone with its block; a card cannot be laid out while it is out of its deck.
        return False
    if die.side:
        return die == die.kind.die(die.side)
    return die.face >= 0 if die.exploded else die.face in die.kind.distinct


def _locked(dice: Dice) -> str:
    return f"lock({_laid(dice)}, {Faces.union(_picking(die) for die in dice if die.locked)})"


def _picking(die: Die) -> Faces:
    return Faces(symbols=frozenset(die.symbols)) if die.symbols else Faces.between(die.face, die.face)


def _laid(dice: Dice) -> str:
    return " + ".join(
        f"{kind.name}({', '.join(written_face(die) + '!' * die.exploded for die in run)})"
        for kind, run in groupby(dice, key=lambda die: die.kind)
    )
