"""Check a file's main rolls and follow-ups against the rules that they name."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from attrs import evolve

from ..diagnostics import Span
from ..library.ruleset import Symbol
from ..syntax import tree
from ..values import Choice, Faces
from . import constants, inlining, lookup
from .emit import convert
from .emit.context import Checking, Context
from .emit.typed_values import (
    UNKNOWN,
    Basic,
    Fields,
    Pool,
    Ratio,
    Scalar,
    SheetType,
    Unknown,
    Value,
    describe,
)
from .resuming import LAST

# What a mark's expressions call the whole of the new roll.
RESULT = "result"


def fits_a_form(wanted: constants.ParameterType) -> bool:
    wanted = (
        wanted.item
        if isinstance(wanted, constants.ListType) and isinstance(wanted.item, SheetType)
        else wanted
    )
    return wanted in (Basic.INT, Basic.BOOL, Pool) or isinstance(wanted, Faces | Choice | SheetType)


def check_marks(context: Context, marks: Iterable[tree.Mark]) -> Checking[None]:
    seen: dict[tuple[Symbol, bool], tree.Mark] = {}
    for mark in marks:
        if not (found := _rule(context, mark.rule)):
            continue
        if seen.setdefault((found[0], bool(mark.after)), mark) is mark:
            yield from _mark(context, mark, *found)
        else:
            hint = "one followup can list several rules: after = [a, b]" if mark.after else "leave one out"
            context.fail(mark.rule.span, f"{mark.rule.span.brief} is already marked so", hint)


def _mark(context: Context, mark: tree.Mark, symbol: Symbol, rule: tree.Rule) -> Checking[None]:
    if mark.after and not rule.parameters:
        hint = f"give it a first parameter: {rule.name.text}(earlier: record)"
        context.fail(mark.rule.span, "a follow-up's rule must take the roll that it follows", hint)
        return
    for parameter in rule.parameters[bool(mark.after) :]:
        wanted = yield from constants.parameter_type(context, symbol, parameter)
        if not parameter.default and not fits_a_form(wanted):
            message = f"a player cannot fill in {rule.name.text}'s {parameter.name.text}"
            hint = "give it a default, or the type int, bool, pool, a range, a choice or a sheet"
            context.fail(mark.rule.span, message, hint)
    if not mark.after:
        yield from _figures(context, mark, (yield from _result(context, symbol, rule, mark.rule)))
    for name in mark.after:
        if earlier := _rule(context, name):
            last = yield from _result(context, *earlier, name)
            inside = context.having({LAST: last})
            if mark.when:
                yield from _without_dice(inside, mark.when, convert.truth)
            yield from _figures(inside, mark, (yield from _result(context, symbol, rule, name, last)))


def followed(context: Context, symbol: Symbol) -> Checking[Value]:
    """What a follow-up's rule gives after the first roll that its file says it follows."""
    for mark in symbol.ruleset.marks:
        found = _rule(context, mark.rule) if mark.after else None
        if found and found[0] is symbol and (earlier := _rule(context, mark.after[0])):
            last = yield from _result(context, *earlier, mark.after[0])
            return (yield from _result(context, *found, mark.rule, last))
    return UNKNOWN


def _rule(context: Context, name: tree.Expr) -> tuple[Symbol, tree.Rule] | None:
    found = lookup.candidates(context, name)
    symbol = lookup.single(context, name, found) if found else lookup.missing(context, name, "rule")
    if isinstance(symbol, Unknown):
        return None
    if not isinstance(symbol.declaration, tree.Rule):
        context.fail(name.span, f"{name.span.brief} is {symbol.sort}, and a rule is needed here")
    elif symbol.name.key.startswith("_"):
        context.fail(name.span, f"{name.span.brief} is private, so no player can roll it", "drop the _")
    else:
        return symbol, symbol.declaration
    return None


def _result(
    context: Context, symbol: Symbol, rule: tree.Rule, at: tree.Expr, *first: Value
) -> Checking[Value]:
    values = [*first, *[UNKNOWN] * len(rule.parameters)]
    given = {p.name.key: (value, at.span) for p, value in zip(rule.parameters, values, strict=False)}
    return (yield from inlining.apply(context, symbol, given, at))


def _figures(context: Context, mark: tree.Mark, result: Value) -> Checking[None]:
    if isinstance(result, Unknown):
        return
    fields = {key: value for key, (_, value) in result.fields.items()} if isinstance(result, Fields) else {}
    inside = context.having({RESULT: result, **fields})
    for figure in (*mark.odds, *mark.cost):
        yield from _without_dice(inside, figure.value, _single)
    for figure in mark.shows:
        yield from _without_dice(inside, figure.value, lambda *_: None)


def _single(context: Context, value: Value, span: Span) -> None:
    if not isinstance(value, Scalar | Ratio | Unknown):
        context.fail(span, f"odds and costs are of single values, and this is {describe(value)}")


def _without_dice(
    context: Context, expr: tree.Expr, expect: Callable[[Context, Value, Span], object]
) -> Checking[None]:
    inside = evolve(context, nodes=[])
    expect(inside, (yield expr, inside), expr.span)
    if any(node.op.draws for node in inside.nodes):
        context.fail(expr.span, "this only reads a roll, so it cannot roll dice", "roll them in the rule")
