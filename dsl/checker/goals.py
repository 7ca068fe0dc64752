"""What each choice plays toward.

A goal is an `Aim` node, which lists its choices. As each block, loop or rule ends, the choices made in it
that have no goal yet take its `goal` field, so the innermost wins. What is left at the end takes the result.
A choice's own goal may name later fields, so it waits for the end of the block that sets them.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import NamedTuple

from attrs import evolve

from ..diagnostics import Fix, Span, one_line, shorten
from ..ir import operations as ops
from ..syntax import tree
from .emit import convert, ratios
from .emit.context import Checking, Context, OwnGoal, Reach, Run
from .emit.typed_values import ONE, Basic, Fields, Partial, Pool, Ratio, Scalar, Value

RESULT_IN_WORDS = "the result"


class Position(NamedTuple):
    """How many nodes there were as a part of the text began, and how many goals were waiting."""

    nodes: int = 0
    waiting: int = 0


def start(context: Context) -> Position:
    return Position(len(context.nodes), len(context.run.goals.waiting))


def unclaimed(context: Context, since: int = 0) -> list[ops.Operation]:
    made = (node.op for node in ops.with_bodies(context.nodes[since:]))
    return [
        op
        for op in made
        if isinstance(op, ops.ChooseDice) or (isinstance(op, ops.Choose) and not op.offer)
        if op not in context.run.goals.claimed
    ]


def aim(context: Context, choices: Sequence[ops.Operation], value: Value, span: Span, words: str) -> None:
    is_chance = isinstance(value, Scalar) and value.type is Basic.BOOL
    if isinstance(value, Scalar) and value.type is Basic.TEXT:
        fixes = [Fix("to play toward that", span, span.text[1:-1])] * (span.text[0] in '"“”')
        context.fail(span, "a goal is a number or a test, and not text", fixes=fixes)
        return
    goal = (
        Ratio(convert.truth(context, value, span), ONE, ONE)
        if is_chance
        else ratios.exact(context, value, span)
    )
    context.run.goals.claimed.update(choices)
    if choices:
        context.emit(span, ops.Aim(frozenset(choices), words, is_chance), goal.numerator, goal.denominator)


def claim(context: Context, since: Position, result: Value, expr: tree.Expr) -> None:
    """`result` is what `expr` gives."""
    if not isinstance(result, Fields) or "goal" not in result.fields or context.run.goals.are_replaced:
        return
    value = result.fields["goal"][1]
    if isinstance(value, Partial) or not (choices := unclaimed(context, since.nodes)):
        return
    block = expr.block if isinstance(expr, tree.RepeatLoop) else expr
    fields = [one for one in getattr(block, "statements", ()) if isinstance(one, tree.Field)]
    span = next((one.value.span for one in fields if one.name.key == "goal"), None)
    whose = f"{context.frame.name}'s goal" if context.frame else "the goal"
    aim(context, choices, value, span or expr.span, whose + (f" ({_words(span)})" if span else ""))


def claim_rest(context: Context, result: Value, expr: tree.Expr) -> None:
    """A choice that is still without a goal can be made, though it has no best play."""
    claim(context, Position(), result, expr)
    is_number = isinstance(result, Pool) and not any(kind.is_symbolic for kind in result.kinds)
    is_plain = isinstance(result, Scalar) and result.type in (Basic.INT, Basic.BOOL)
    if (is_number or is_plain or isinstance(result, Ratio)) and (choices := unclaimed(context)):
        aim(context, choices, result, expr.span, RESULT_IN_WORDS)


def _words(span: Span) -> str:
    return shorten(one_line(span.text), 120)


def wait(context: Context, since: Position, expr: tree.Expr, ask: tree.Expr | None) -> None:
    choices = unclaimed(context, since.nodes)
    context.run.goals.claimed.update(choices)
    context.run.goals.waiting.append(OwnGoal(choices, expr, context.frame, _words(ask.span) if ask else ""))


def seeing(context: Context, result: Value) -> Context:
    """Where a record's fields can be named, and the whole as `result`."""
    fields = {key: value for key, (_, value) in result.fields.items()} if isinstance(result, Fields) else {}
    return evolve(context, locals=context.locals.new_child({"result": result, **fields}))


def settle(context: Context, since: Position, names: Collection[str] | None = None) -> Checking[None]:
    """At the end of a block or loop that sets these `names`, or with None at the end of a rule."""
    waiting = context.run.goals.waiting
    for goal in [one for one in waiting[since.waiting :] if one.frame is context.frame]:
        if names is not None:
            trial = evolve(
                context,
                run=Run(context.run.limits, context.run.generic, root=context.run.root),
                reach=Reach.NEVER,
            )
            if not tree.names_in(goal.expr).intersection(names):
                continue
            yield goal.expr, trial
            context.spend(trial.run.operations, goal.expr.span)
            if trial.run.problems:
                continue
        waiting.remove(goal)
        before, span = len(context.nodes), goal.expr.span
        value = yield goal.expr, context
        if any(node.op.draws or ops.has_choice([node]) for node in context.nodes[before:]):
            context.fail(
                span, "a goal only reads the roll, so it cannot roll dice or choose", "name them first"
            )
        aim(
            context,
            goal.choices,
            value,
            span,
            f"{_words(span)} at {goal.ask or 'a choice with its own goal'}",
        )
