"""Warnings about text that another popular roller reads differently."""

from __future__ import annotations

import re

from ..emitter.context import Context
from ..emitter.typed import Pool, Value
from ..names import fold
from ..syntax import tree
from ..values import Faces, Kind


def _opens_the_line(expr: tree.Expr) -> bool:
    before = expr.span.source.text[max(expr.span.start - 20, 0) : expr.span.start]
    return not expr.span.source.path and bool(re.fullmatch(r"\s*(/\w+\s*)?", before))


def typed(context: Context, whole: tree.Expr) -> None:
    source, end = whole.span.source, whole.span.end
    if whole.span.text.isdigit() and (rest := re.match(r"#([0-9]*d[0-9].*)", source.text[end : end + 80])):
        message = "# starts a comment, so nothing is rolled; some chat bots read it as a repeat"
        context.warn(whole.span, message, f"to repeat it, write repeat({whole.span.text}, {rest[1]})")


def negated(context: Context, expr: tree.Unary) -> None:
    match expr.operand:
        case tree.DiceRoll(count=None, die=tree.StandardDie(number=int()) as die) if _opens_the_line(expr):
            text = die.span.text
            message = f"this is a {text} taken from 0; some chat bots read it as disadvantage"
            context.warn(expr.span, message, f"for disadvantage, write 2{text}kl1; to subtract, -1{text}")


def listed(context: Context, expr: tree.ListOf) -> None:
    match expr.items:
        case [tree.ListOf(items=[inner])] if expr.span.text.startswith("[[") and not context.settling:
            if not isinstance(inner, tree.ListOf | tree.Name | tree.Number):
                message = "this is a list inside a list; in Roll20, [[ ]] is a roll inside text"
                context.warn(expr.span, message, f"for its number, leave out the brackets: {inner.span.text}")


def labelled(context: Context, expr: tree.Labelled) -> None:
    label = fold(expr.label)
    if not isinstance(roll := expr.inner, tree.DiceRoll) or not isinstance(roll.die, tree.StandardDie):
        return
    if expr.span.source.shipped:
        return
    for die in (die for ruleset in context.scope.rulesets for die in ruleset.dice):
        # A die with a short name is known by how its help begins, as in "Stress dice…".
        is_named = label == die.name.key or re.match(
            rf"(an? |the )?{re.escape(label)} di(e|ce)\b", fold(die.doc)
        )
        if is_named and fold(die.faces.span.text).lstrip("1") == fold(roll.die.span.text):
            message = f"[{expr.label}] is only a label, so the rules take these for plain dice"
            count = roll.count.span.text if roll.count else ""
            context.warn(expr.span, message, f"for {expr.label} dice, write {count or 1}{die.name.text}")
            return


def suffixed(context: Context, expr: tree.BuiltinCall, dice: Value) -> None:
    if not isinstance(dice, Pool) or len(dice.kinds) != 1:
        return
    (kind,), suffix = dice.kinds, expr.suffix
    if fold(suffix.text).startswith("cs") and dice.size == 1 and len(kind.faces) >= 20:
        message = "cs counts successes, so this is 1 or 0; in Roll20 it marks criticals, and keeps the number"
        context.warn(suffix, message, f"for the number on the die, leave out {suffix.text}")
        return
    strict = re.fullmatch(r"(.*[<>])([0-9]+)", suffix.text)
    if strict and len(kind.faces) > 3 and _is_one_end(kind, strict[1][-1], int(strict[2])):
        message = f"here {suffix.text} leaves out the {strict[2]}; Roll20 takes it in"
        context.warn(suffix, message, f"to take it in, write {strict[1]}={strict[2]}")


def _is_one_end(kind: Kind, sign: str, number: int) -> bool:
    """Whoever means just the 1s writes 1, so `<2` was most likely copied."""
    return number == (kind.ends[0] + 1 if sign == "<" else kind.ends[1] - 1)


def compared(context: Context, expr: tree.Comparison, dice: Pool) -> None:
    left, right, sign = expr.left, expr.right, expr.operator
    if isinstance(left, tree.Block) and not left.statements and sign[0] in "<>" and " " not in expr.span.text:
        message = "this compares the total; in Roll20 it counts the dice in { } that pass"
        context.warn(expr.span, message, "to count dice, use count(…); for the total, use ( ) or spaces")
    if context.frame or not isinstance(left, tree.DiceRoll) or not isinstance(right, tree.Number):
        return
    if not (dice.shows or Faces()).has(right.value) or dice.size == 1 or sign in ("in", "!="):
        return
    space = "" if isinstance(left.die, tree.StandardDie | tree.SizedDie) else " "
    hint = f"to count the dice, write {left.span.brief}{space}cs{sign.replace('==', '')}{right.value}"
    if " " in expr.span.text or sign == "==":
        context.run.hints.append(f"{expr.span.brief} compares the total; {hint}")
    else:
        # Roll20's > and < take the number in.
        hint = f"to count as Roll20 does, write {left.span.brief}{space}cs{sign[0]}={right.value}"
        message = "this compares the total; in Roll20 it counts the dice that pass"
        context.warn(expr.span, message, f"{hint}; for the total, put spaces around the {sign}")
