"""What the best play is toward."""

from __future__ import annotations

from functools import partial, reduce
from typing import NamedTuple

from ..diagnostics import Span
from ..emitter import convert
from ..emitter.context import Context
from ..emitter.typed import Basic, Fields, Pool, Scalar, Value
from ..program import primitives
from ..program.operations import Node

_OWN = "the rule's goal"


class Goal(NamedTuple):
    node: Node | None = None
    text: str | None = None
    is_chance: bool = False


def as_goal(context: Context, value: Value, span: Span, text: str | None = None) -> Goal:
    is_truth = isinstance(value, Scalar) and value.type is Basic.BOOL
    node = convert.truth(context, value, span) if is_truth else convert.number(context, value, span)
    return Goal(node, text or span.text.strip(), is_truth)


def own_goal(context: Context, result: Value, span: Span) -> Goal:
    """The `goal` field of the result or of the records that it reads; else the result, if it can be one."""
    if isinstance(result, Fields) and "goal" in result.fields:
        return as_goal(context, result.fields["goal"][1], span, _OWN)
    if fields := [as_goal(context, value, span, _OWN) for value in context.run.goals.values()]:
        nodes = (field.node for field in fields if field.node)
        total = reduce(partial(context.emit, span, primitives.ADD), nodes)
        return Goal(total, _OWN, len(fields) == 1 and fields[0].is_chance)
    is_number = isinstance(result, Pool) and not any(kind.is_symbolic for kind in result.kinds)
    is_plain = isinstance(result, Scalar) and result.type in (Basic.INT, Basic.BOOL)
    return as_goal(context, result, span, "the result") if is_number or is_plain else Goal()
