"""Text with values in it, and an author's own lines of the trace."""

from __future__ import annotations

from ..diagnostics import Span
from ..ir import operations as ops, primitives
from ..ir.operations import Node, constant
from ..syntax import tree
from .emit import convert
from .emit.context import Checking, Context
from .emit.typed_values import Basic, Items, Ratio, Scalar, SheetRef, Value


def text(expr: tree.Text, context: Context) -> Checking[Value]:
    parts = yield from _parts(expr, context)
    node = parts[0] if len(parts) == 1 else context.emit(expr.span, primitives.TEXT, *parts)
    return Scalar(node, Basic.TEXT)


def say(statement: tree.Saying, context: Context) -> Checking[None]:
    """The parts are joined only for a reader, so that they cost the odds nothing."""
    if written := statement.condition:
        holds = convert.truth(context, (yield written, context), written.span)
        context = context.arm(context.selector(written.span, holds), 0)
    parts = yield from _parts(statement.words, context)
    context.emit(statement.span, ops.Say("say"), *parts, shown=True)


def _parts(expr: tree.Text, context: Context) -> Checking[list[Node]]:
    parts = []
    for part in expr.parts:
        parts.append(
            constant(part) if isinstance(part, str) else _inserted(context, (yield part, context), part.span)
        )
    return parts or [constant("")]


def _inserted(context: Context, value: Value, span: Span) -> Node:
    if isinstance(value, Items):
        context.spend(len(value.items), span)
        items = [_inserted(context, item, span) for item in value.items]
        return context.emit(span, primitives.LIST, value.length or constant(len(items)), *items)
    if isinstance(value, SheetRef):
        return convert.sheet_name(context, value, span)
    if isinstance(value, Ratio):
        return context.emit(span, primitives.SPELLED, value.numerator, value.denominator)
    return value.node if isinstance(value, Scalar) else convert.number(context, value, span)
