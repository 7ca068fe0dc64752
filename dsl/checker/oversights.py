"""Warnings about loops and decks that do not do what their text suggests."""

from __future__ import annotations

from ..emitter.context import Context
from ..emitter.typed import Pool, Value
from ..syntax import tree
from . import kinds


def _fields(loop: tree.RepeatLoop) -> list[tree.Name]:
    return [part.name for part in loop.block.statements if isinstance(part, tree.Field)]


def unread_loops(context: Context, block: tree.Block) -> None:
    """In `let r = repeat { x = x + d6 } until …; x`, the last x is the one from before the loop."""
    if tree.RepeatLoop not in [type(getattr(part, "value", None)) for part in block.statements]:
        return
    later = tree.names_in(block.result)
    if isinstance(block, tree.TypedText):
        if not block.has_value and not block.questions:
            return  # The prompt keeps these names for later lines.
        later |= tree.names_in((block.declarations, block.questions))
    elif not block.has_value:
        return
    for part in reversed(block.statements):
        match part:
            case tree.Let(name=name, value=tree.RepeatLoop() as loop) if name.key not in later:
                if stale := next((one.span.brief for one in _fields(loop) if one.key in later), None):
                    message = f"this loop's result is never read: below, {stale} is as it was before the loop"
                    context.warn(name.span, message, f"for its last value, write {name.span.brief}.{stale}")
        later |= tree.names_in(part)


def forgotten_lets(context: Context, loop: tree.RepeatLoop) -> None:
    """In `repeat { let x = x + d6 … }`, each round starts from the x outside."""
    seen = {name.key for name in _fields(loop)}
    for part in loop.block.statements:
        if isinstance(part, tree.Include):
            return  # It may bring any field.
        if isinstance(part, tree.Let):
            if part.name.key not in seen and _reads(part.value, part.name.key):
                name = part.name.span.brief
                message = f"a let lasts one round, so each round starts from the same {name}"
                context.warn(
                    part.name.span, message, f"to carry {name} to the next round, leave out this let"
                )
            seen.add(part.name.key)


def _reads(expr: tree.Expr, key: str) -> bool:
    match expr:
        case tree.Name():
            return expr.key == key
        case tree.Sum() | tree.Product():
            return any(_reads(one, key) for one in (expr.first, *(term.operand for term in expr.terms)))
        case tree.Call():
            return any(_reads(argument.value, key) for argument in expr.arguments)
        case tree.Conditional():
            return any(_reads(one, key) for one in (*(value for _, value in expr.arms), expr.otherwise))
    return False


def counted(context: Context, written: tree.Expr, dice: Value) -> None:
    """`count(bag)` looks like the number of cards that are left."""
    if (
        written.span.source.shipped
        or not isinstance(written, tree.Name)
        or not kinds.is_named(context, written)
    ):
        return
    if isinstance(dice, Pool) and dice.size == 1 and all(kind.is_deck for kind in dice.kinds):
        message = f"{written.span.brief} alone draws one card, so this count is always 1"
        hint = "for the cards that are left, take the number drawn from the size of the deck"
        context.warn(written.span, message, hint)
