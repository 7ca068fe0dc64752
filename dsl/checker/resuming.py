"""Take a step of an earlier roll: `push(last)`, or just `push`.

That roll's text is written out again, with its changes to the sheets taken back. The program then starts from
its past: the same draws, up to the step. So every later line is worked out anew, and a sheet gets the
difference.
"""

from __future__ import annotations

from attrs import evolve

from ..diagnostics import Span
from ..ir import operations as ops
from ..names import fold, listing
from ..play import StepOffer
from ..syntax import tree
from ..values import plain
from . import arguments
from .emit import convert
from .emit.context import Checking, Context, Earlier, Reach
from .emit.typed_values import UNKNOWN, Scalar, SheetRef, Value

LAST = "last"


def _earlier(context: Context, key: str, step: tree.Name) -> Earlier | None:
    steps = context.run.steps
    local = context.locals.find(key) if steps.earlier else None
    found = steps.earlier.get(local) if local else None
    return found if found and step.key in map(fold, found.roll.steps) else None


def called(expr: tree.Call, context: Context, step: tree.Name, is_declared: bool) -> Checking[Value] | None:
    first = expr.arguments[0] if expr.arguments else None
    if first and not first.name and isinstance(first.value, tree.Name):
        found = _earlier(context, first.value.key, step)
        if found:
            return _resumed(expr, context, found, step, expr.arguments[1:])
    return None if is_declared and expr.arguments else of_last(expr, context, step, expr.arguments)


def of_last(
    expr: tree.Expr, context: Context, step: tree.Name, given: tuple[tree.Argument, ...]
) -> Checking[Value] | None:
    # Inside a rule, the name is that rule's business.
    found = None if context.frame else _earlier(context, LAST, step)
    return found and _resumed(expr, context, found, step, given)


def _resumed(
    expr: tree.Expr, context: Context, earlier: Earlier, step: tree.Name, given: tuple[tree.Argument, ...]
) -> Checking[Value]:
    steps, roll = context.run.steps, earlier.roll
    offer = next((one for one in roll.offers if fold(one.name) == step.key), None)
    if not offer:
        hint = f"you may {listing((one.name for one in roll.offers), 'or')}" if roll.offers else None
        return context.fail(step.span, f"{step.text} is not on offer after that roll", hint)
    answers = yield from _answers(context, offer, step, given, expr.span)
    # Within an earlier step's text, the sheets differ only by what has been taken back.
    has_changes = context.run.cells and not steps.is_going_on
    is_first = not (context.guard or context.level or steps.directives or steps.resumed or has_changes)
    if not is_first or any(not isinstance(node.op, ops.Pure | ops.Shuffle) for node in context.nodes):
        hint = f"take it on a line of its own: {expr.span.brief}"
        return context.fail(expr.span, "a step goes on from its roll, so nothing can happen before it", hint)
    if answers is None or context.reach is Reach.NEVER:
        return UNKNOWN
    are_offered, steps.are_offered, steps.is_going_on = steps.are_offered, True, True
    value = earlier.again(context)
    steps.are_offered, steps.resumed = are_offered, roll
    steps.past, steps.origins[expr] = evolve(roll.past, step=offer.name, arguments=answers), roll.origin
    context.run.effects += 1
    return value


def _answers(
    context: Context, offer: StepOffer, step: tree.Name, given: tuple[tree.Argument, ...], span: Span
) -> Checking[tuple[object, ...] | None]:
    """For its first parameters. The roll asks for the others."""
    names = [one.name for one in offer.parameters]
    call = tree.Call(span, step, given)
    if (
        keys := arguments.match(
            context, call, offer.name, names, (), lambda: f"{offer.name}({', '.join(names)})"
        )
    ) is None:
        return None
    known: dict[str, object] = {fold(one.name): one.default for one in offer.parameters}
    for key, argument in zip(keys, given, strict=True):
        value, at = (yield argument.value, context), argument.value.span
        node = convert.sheet_name(context, value, at) if isinstance(value, SheetRef) else None
        node = node or (
            value.node if isinstance(value, Scalar) else convert.strict_number(context, value, at, key)
        )
        if not node.is_constant:
            context.fail(at, "a step's value cannot depend on a roll")
            return None
        known[key] = plain(node.value)
    answers = [*known.values(), None]
    count = answers.index(None)
    if any(key in keys for key in list(known)[count:]):
        context.fail(span, f"{offer.name} needs a value for {names[count]} too")
        return None
    return tuple(answers[:count])
