"""Tables: their keys, and a look-up."""

from __future__ import annotations

from functools import partial
from itertools import pairwise, starmap

from ..diagnostics import Span
from ..ir import checks
from ..ir.checks import Rows
from ..ir.operations import constant
from ..library.ruleset import Symbol
from ..syntax import tree
from ..values import DIGIT_DICE, Choice, Datum, Faces
from . import constants
from .emit import branches, convert
from .emit.context import Checking, Context
from .emit.typed_values import NOWHERE, UNKNOWN, Basic, Items, Scalar, Type, Unknown, Value, describe

Keys = tuple[Rows, Type | None]


def keys(context: Context, symbol: Symbol, table: tree.Table, at: tree.Expr) -> Checking[Keys | Unknown]:
    read = partial(_read, table=table)
    found: Keys | Unknown = yield from constants.settled(context, symbol, table, at, read)
    return found


def _flatten(value: Value) -> list[Value]:
    return [part for item in value.items for part in _flatten(item)] if isinstance(value, Items) else [value]


def _read(context: Context, table: tree.Table) -> Checking[Keys | Unknown]:
    if not table.rows:
        return context.fail(table.name.span, "this table has no rows", "write each like this: 1..3: 10")
    runs: list[tuple[float, float, int]] = []
    others: dict[Datum, int] = {}
    otherwise: int | None = None
    key_type: Type | None = None
    for index, row in enumerate(table.rows):
        if not row.keys:
            if otherwise is not None:
                _overlap(context, table, otherwise, index, "else")
            otherwise = index
        for written in row.keys:
            for part in _flatten((yield written, context)):
                if (key := _key(context, part, written.span)) is None:
                    continue
                key_type = key_type or key.type
                if key.type != key_type:
                    message = f"this key is {describe(key)}, but the first is {describe(key_type)}"
                    context.fail(written.span, message, "a table's keys are all of one sort")
                elif key.type is Basic.INT and (faces := key.node.known(Faces)):
                    runs += [(low, high, index) for low, high in faces.runs]
                elif others.setdefault(key.node.value, index) != index:
                    _overlap(context, table, others[key.node.value], index, written.span.brief)
    names = tuple(row.span.brief for row in table.rows)
    return Rows(table.name.text, names, _apart(context, table, runs), others, otherwise), key_type


def gaps(rows: Rows, key_type: Type | None) -> list[str]:
    """The keys that are missing between its rows."""
    found = [(high + 1, low - 1) for (_, high, _), (low, _, _) in pairwise(rows.runs) if low > high + 1]
    # Keys such as 4, 6, 8 are no run of numbers, and a d66 shows no 17.
    is_scattered = len(found) == len(rows.runs) - 1 and all(low == high for low, high, _ in rows.runs)
    for digits in DIGIT_DICE.values():
        if found and rows.runs[0][1] >= digits.ends[0] and rows.runs[-1][0] <= digits.ends[1]:
            shown = [gap for gap in found if any(gap[0] <= face <= gap[1] for face in digits.faces)]
            found = shown if len(shown) < len(found) / 2 else found
    missing = [] if is_scattered else [str(Faces.between(*gap)) for gap in found]
    if isinstance(key_type, Choice):
        missing = [name for name in key_type.values if key_type.option(name) not in rows.others]
    return missing if rows.otherwise is None else []


def _key(context: Context, value: Value, span: Span) -> Scalar | None:
    """A fixed key. Numbers and ranges come as faces, with the type of what they match."""
    if isinstance(value, Scalar) and value.type not in (Basic.INT, Basic.FACES, Basic.SYMBOLS):
        return value if value.node.is_constant else None
    if isinstance(value, Scalar) and not value.dash and (number := value.node.known(int)) is not None:
        return Scalar(constant(Faces.between(number, number)), Basic.INT)
    node = convert.faces(context, value, span).node
    if (faces := node.known(Faces)) and (faces.top or faces.bottom or faces.symbols):
        message = "a table looks up a number, not a die, so this cannot be a key"
        context.fail(span, message, "write the number")
    return Scalar(node, Basic.INT) if node.is_constant else None


def _apart(
    context: Context, table: tree.Table, runs: list[tuple[float, float, int]]
) -> tuple[tuple[float, float, int], ...]:
    by_row: dict[int, list[tuple[float, float]]] = {}
    for low, high, row in runs:
        by_row.setdefault(row, []).append((low, high))
    for row, parts in by_row.items():
        by_row[row] = Faces.union(starmap(Faces.between, parts)).runs if len(parts) > 1 else parts
    merged = sorted((*run, row) for row, parts in by_row.items() for run in parts)
    for (_, end, first), (start, high, second) in pairwise(merged):
        if start <= end:
            shared = str(Faces.between(start, min(end, high)))
            _overlap(context, table, min(first, second), max(first, second), shared)
    return tuple(merged)


def _overlap(context: Context, table: tree.Table, first: int, second: int, shared: str) -> None:
    earlier, later = table.rows[first].span, table.rows[second].span
    line, _ = earlier.source.position(earlier.start)
    message = f"this row overlaps the row {earlier.brief} on line {line}: both match {shared}"
    context.fail(later, message, "every value must match one row at most")


def key_of(context: Context, key_type: Type | None, value: Value, span: Span) -> Value:
    if key_type is Basic.INT:
        return Scalar(convert.number(context, value, span), key_type)
    if isinstance(key_type, Choice):
        return Scalar(convert.option(context, value, span, key_type), key_type)
    if key_type is None or (isinstance(value, Scalar) and value.type is key_type):
        return value
    return Scalar(convert.mismatch(context, span, value, describe(key_type)), key_type)


def look_up(
    context: Context, table: tree.Table, rows: Rows, key: Value, at: Context, span: Span
) -> Checking[Value]:
    """`context` is inside the table; a key with no row is reported `at` the caller."""
    if not rows.runs and not rows.others:
        return (yield table.rows[0].value, context) if rows.otherwise == 0 else UNKNOWN
    selector = at.emit(span, checks.row_of(rows), key.node if isinstance(key, Scalar) else NOWHERE)
    fork = branches.Fork(context)
    for index, row in enumerate(table.rows):
        inside = context.arm(selector, index)
        fork.add(inside, (yield row.value, inside), row.value.span)
    return fork.joined(table.name.span, selector)
