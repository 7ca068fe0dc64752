"""The built-ins that need no dice: arithmetic, and reading a record."""

from __future__ import annotations

from functools import partial, reduce

from ..emitter.typed import NOWHERE, Basic, Fields, Scalar, Unknown, Value
from ..names import fold
from ..program.operations import Compute
from ..program.primitives import DIVIDE_UP, MAX, MIN
from .entry import Usage, entry


def _apply(op: Compute, use: Usage) -> Value:
    return Scalar(use.emit(op, *map(use.number, use.arguments)), Basic.INT)


def _extreme(op: Compute, instead: str, use: Usage) -> Value:
    numbers = list(map(use.number, use.arguments))
    if len(numbers) < 2:
        hint = f"for the {instead} die of a pool, write {instead}(…)"
        use.context.fail(use.span, f"{use.name} takes two or more numbers", hint)
        return Scalar(NOWHERE, Basic.INT)
    return Scalar(reduce(partial(use.emit, op), numbers), Basic.INT)


def _field_or(use: Usage) -> Value:
    (record, _), (name, span), (default, _) = use.arguments.values()
    if not isinstance(name, Scalar) or (text := name.node.known(str)) is None:
        return use.context.fail(span, "a field's name is needed here", "write it like field_or(r, cost, 0)")
    if isinstance(record, Fields) and fold(text) in record.fields:
        return record.fields[fold(text)][1]
    return record if isinstance(record, Unknown) else default


_MANY = "(a: number, b: number, …?: number) -> number"
_ABS = Compute("abs", abs, bound=max, is_quick=True)
ENTRIES = [
    entry("min" + _MANY, "the smallest of the numbers", partial(_extreme, MIN, "lowest")),
    entry("max" + _MANY, "the largest of the numbers", partial(_extreme, MAX, "highest")),
    entry("abs(n: number) -> number", "the number without its sign", partial(_apply, _ABS)),
    entry("divide_up(a: number, b: number) -> number", "a / b, rounded up", partial(_apply, DIVIDE_UP)),
    entry(
        "field_or(value: record, field, default: number) -> number",
        "a field of a value, or the default if it has no such field",
        _field_or,
    ),
]
