"""Optional steps: `may`, and what says to take one.

A step is a branch. Its test is an offer to the player, a choice under `taking best`, the condition of a
`taking`, or false. One that may be taken several times is written out that often.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from math import inf
from typing import Protocol

from attrs import evolve

from ..diagnostics import Span
from ..ir import checks, operations as ops, primitives
from ..ir.operations import Node, constant
from ..library.ruleset import Symbol
from ..names import did_you_mean, label, listing
from ..play import StepOffer, StepParameter
from ..syntax import tree
from ..values import Faces, plain
from . import arguments, lists, parameters
from .builtins.choosing import chosen
from .emit import branches, convert
from .emit.context import Checking, Context, Directive, Local, Reach
from .emit.locals import Locals
from .emit.typed_values import NOWHERE, UNKNOWN, Basic, Items, Scalar, SheetRef, Unknown, Value

BEST, NONE = "best", "none"
MOST_TIMES = 20


class Enclosing(Protocol):
    context: Context
    fields: dict[str, tuple[str, Value]]

    def step(self, is_taken: Node, span: Span, case: branches.Case) -> Checking[None]: ...
    def inner(self, expr: tree.Expr, is_branch: bool, context: Context) -> Checking[Value]: ...


def _truth(holds: bool) -> Scalar:
    return Scalar(constant(holds), Basic.BOOL)


# What says to take a step


def taking(expr: tree.Taking, context: Context) -> Checking[Value]:
    directive = Directive(expr.step, expr.arguments, expr.condition, context)
    if (expr.step.key == BEST and expr.arguments) or (
        expr.step.key == NONE and (expr.arguments or expr.condition)
    ):
        context.fail(
            expr.step.span, f"taking {expr.step.text} is not told any more", "leave out what follows it"
        )
    value = yield from _under(directive, expr.subject)
    context.run.steps.origins[expr] = expr.subject
    if not directive.is_used and not isinstance(value, Unknown):
        _refuse_unused(directive)
    return value


def is_called(expr: tree.Call, context: Context, name: tree.Name, found: list[Symbol]) -> bool:
    """Whether it may be like `push(test(mia, 3))`, which takes that roll's step once."""
    first = expr.arguments[0] if expr.arguments else None
    if not first or first.name or not isinstance(first.value, tree.Call | tree.Taking):
        return False
    rules = (one.declaration for one in found if isinstance(one.declaration, tree.Rule))
    rolls_it = any(tree.names_in(one.type) == {"roll"} for rule in rules for one in rule.parameters[:1])
    return not rolls_it and context.scope.has_step(name.key)


def called(
    expr: tree.Call,
    context: Context,
    name: tree.Name,
    rule: Callable[[tree.Call, Context], Checking[Value]] | None,
) -> Checking[Value]:
    """If the roll has no such step, the call is of the `rule` that has its name."""
    subject, *others = expr.arguments
    directive = Directive(name, tuple(others), None, context, is_once=True)
    value = yield from _under(directive, subject.value)
    if directive.is_used or not rule:
        context.run.steps.origins[expr] = subject.value
        if not directive.is_used and not isinstance(value, Unknown):
            _refuse_unused(directive)
        return value
    made = tree.Name(subject.value.span, subject.value.span.brief, " first")
    call = evolve(expr, arguments=(tree.Argument(None, made), *others))
    return (yield from rule(call, context.having({made.key: value})))


def _under(directive: Directive, subject: tree.Expr) -> Checking[Value]:
    steps = directive.site.run.steps
    outer, met, steps.met = steps.directives, steps.met, {}
    steps.directives = (*outer, directive)
    value = yield subject, directive.site
    directive.known, steps.directives, steps.met = list(steps.met), outer, met | steps.met
    return value


def _refuse_unused(directive: Directive) -> None:
    name, known = directive.step, directive.known
    hint = did_you_mean(name.text, known) or (f"its steps are {listing(known)}" if known else None)
    message = "this roll has no steps" if not known else f"this roll has no step called {name.span.brief}"
    directive.site.fail(name.span, message, hint or "a rule gives one with may")


# The step itself


def may(line: tree.May, block: Enclosing) -> Checking[None]:
    context, keys = block.context, [step.name.key for step in line.steps]
    run = context.run
    run.effects += 1
    run.steps.met |= dict.fromkeys(step.name.text for step in line.steps)
    for step in line.steps:
        if step.name.key in (BEST, NONE) or keys.count(step.name.key) > 1:
            context.fail(step.name.span, f"{step.name.text} is taken as a name", "give this step another")
    times = yield from _times(context, line)
    for one in run.steps.directives:
        one.is_used |= one.step.key in keys
    calls = _calls(context, line, times)
    goes_on = constant(times > 0)
    for turn in range(max(times, 1)):
        any_taken = constant(False)
        for step in line.steps:
            is_due = _and(context, step.span, goes_on, context.emit(step.span, primitives.NOT, any_taken))
            if turn < len(calls):
                directive: Directive | None = calls[turn]
                is_due = is_due if calls[turn].step.key == step.name.key else constant(False)
            else:
                standing = (one for one in reversed(run.steps.directives) if not one.is_once)
                directive = next(
                    (one for one in standing if one.step.key in (step.name.key, BEST, NONE)), None
                )
            if directive and not directive.is_once:
                directive.is_used = True
                is_due = constant(False) if directive.step.key == NONE else is_due
            is_taken = yield from _step(
                block, step, is_due, directive if is_due.known(bool) is not False else None
            )
            any_taken = _or(context, step.span, any_taken, is_taken)
        if (goes_on := any_taken).known(bool) is False or (context.is_generic and turn >= len(calls)):
            break


def _and(context: Context, span: Span, first: Node, second: Node) -> Node:
    return context.select(span, context.selector(span, first), [second, constant(False)])


def _or(context: Context, span: Span, first: Node, second: Node) -> Node:
    return context.select(span, context.selector(span, first), [constant(True), second])


def _times(context: Context, line: tree.May) -> Checking[int]:
    if not (written := line.times):
        return 1
    node = convert.within(
        context, (yield written, context), written.span, "its number of times", Faces.between(0, MOST_TIMES)
    )
    if (times := node.known(int)) is None and node is not NOWHERE and context.reach is Reach.ALWAYS:
        hint = "write a fixed number, and put what may change in its condition: if hero.luck > 0"
        context.fail(written.span, "how often a step may be taken cannot depend on a roll", hint)
    elif times is None and node is not NOWHERE:
        context.require(
            written.span, constant(False), f"a step is taken a fixed number of times, {MOST_TIMES} at most"
        )
    return MOST_TIMES if times is None and context.is_generic else times or 0


def _calls(context: Context, line: tree.May, times: int) -> list[Directive]:
    """Those that take these steps, the innermost first."""
    around = [one for one in reversed(context.run.steps.directives) if one.is_once]
    calls = [one for one in around if one.step.key in (step.name.key for step in line.steps)]
    for one in calls[times : times + 1] if context.reach is not Reach.NEVER else ():
        names = listing((step.name.text for step in line.steps), "or")
        one.site.fail(
            one.step.span, f"{names} can be taken only {'once' if times == 1 else f'{times} times'} on a roll"
        )
    skipped = [one for one in around[: around.index(calls[-1])] if not one.is_used] if calls else []
    for one in skipped:
        one.comes_before = calls[-1].step
    for one in (one for one in calls if one.comes_before):
        assert one.comes_before
        one.site.fail(one.comes_before.span, f"{one.comes_before.text} comes before {one.step.text}")
    return calls


def _step(
    block: Enclosing, step: tree.StepDeclaration, is_due: Node, directive: Directive | None
) -> Checking[Node]:
    """Gives whether it is taken."""
    context, span = (
        block.context,
        step.name.span.to(step.condition.span if step.condition else step.name.span),
    )
    is_chosen = not directive or directive.step.key == BEST
    is_offered = not directive and context.run.steps.are_offered
    at_the_step = _seen_from(directive, block) if directive else None

    def allowed(inside: Context) -> Checking[Value]:
        holds = constant(True)
        if step.condition:
            holds = convert.truth(inside, (yield step.condition, inside), step.condition.span)
        if directive and directive.is_once and holds.known(bool) is False and inside.reach is Reach.ALWAYS:
            assert step.condition
            message = f"{step.name.text} is not on offer in this roll"
            hint = f"it is only if {step.condition.span.brief}. {tree.doc_of(step.span)}".removesuffix(". ")
            directive.site.fail(directive.step.span, message, hint)
        return (yield from branches.either(inside, span, holds, possible, _truth(False)))

    def possible(inside: Context) -> Checking[Value]:
        holds = yield from _has_options(inside, step)
        return (yield from branches.either(inside, span, holds, wanted, _truth(False)))

    def wanted(inside: Context) -> Checking[Value]:
        holds = constant(bool(directive) or is_offered)
        if directive and at_the_step and (test := directive.condition):
            holds = convert.truth(inside, (yield test, at_the_step(inside)), test.span)
        if not is_chosen:
            return Scalar(holds, Basic.BOOL)
        return (yield from branches.either(inside, span, holds, asked, _truth(False)))

    def asked(inside: Context) -> Checking[Value]:
        offer = (yield from _offer(inside, step)) if is_offered else None
        words = constant(f"{step.label or label(step.name.text)}?")
        return chosen(
            inside,
            span,
            ops.Choose(offer, bool(directive)),
            words,
            Items((_truth(False), _truth(True))),
            span,
        )

    def taken(inside: Context) -> Checking[Value]:
        given = _given(inside, step, directive)
        inside = inside.having({})
        for parameter in step.parameters:
            options = yield from _options(inside, parameter)
            written, what = given.get(parameter.name.key), f"{step.name.text}'s {parameter.name.text}"
            if isinstance(options, Unknown) or (isinstance(options, Items) and not options.items):
                value: Value = UNKNOWN
            elif written and at_the_step and directive:
                value = _among(
                    at_the_step(inside), (yield written, at_the_step(inside)), options, written.span, what
                )
            elif parameter.default and not is_chosen:
                value = _among(
                    inside, (yield parameter.default, inside), options, parameter.default.span, what
                )
            else:
                words = constant(tree.doc_of(parameter.span) or f"{label(parameter.name.text)}?")
                op = ops.Choose(is_automatic=is_chosen and not is_offered)
                value = chosen(inside, parameter.span, op, words, options, parameter.span)
            inside.bind(parameter.name, value)
        if directive and not is_chosen and inside.guard != context.guard:
            inside.emit(span, ops.Say("say"), constant(step.label or label(step.name.text)), shown=True)
        return (yield from block.inner(step.block, False, inside))

    is_taken = convert.truth(
        context, (yield from branches.either(context, span, is_due, allowed, _truth(False))), span
    )
    if not directive and not is_offered:
        is_taken = constant(False)
    elif is_offered:
        # The player's answer is in the trace, and says why.
        context.run.wording.untold.add(is_taken)
    yield from block.step(is_taken, span, taken)
    return is_taken


def _seen_from(directive: Directive, block: Enclosing) -> Callable[[Context], Context]:
    """A directive reads the fields at the step, then its own names, then the other names at the step."""
    site, fields = directive.site, {key: value for key, (_, value) in block.fields.items()}

    def seen(inside: Context) -> Context:
        own: dict[str, Local] = {k: v for k, v in block.context.locals.items() if not site.scope.find(k)}
        return inside.seeing(site.scope, Locals({**fields}, *site.locals.maps, own), site.frame)

    return seen


def _given(context: Context, step: tree.StepDeclaration, directive: Directive | None) -> dict[str, tree.Expr]:
    if not directive or not directive.arguments:
        return {}
    call, names = (
        tree.Call(directive.step.span, directive.step, directive.arguments),
        [p.name.text for p in step.parameters],
    )
    keys = arguments.match(
        directive.site, call, step.name.text, names, (), partial(str, f"{step.name.text}({', '.join(names)})")
    )
    return {key: argument.value for key, argument in zip(keys or (), directive.arguments, strict=False)}


def _has_options(context: Context, step: tree.StepDeclaration) -> Checking[Node]:
    """A step is not on offer if there is nothing to pick for its first value."""
    if not step.parameters:
        return constant(True)
    options, span = (yield from _options(context, step.parameters[0])), step.parameters[0].span
    if isinstance(options, Items):
        length = options.length or constant(len(options.items))
        with context.untold():
            return context.emit(span, primitives.OPERATORS[">"], length, constant(0))
    return constant(not isinstance(options, Scalar) or options.node.known(Faces) != Faces())


def _options(context: Context, parameter: tree.Parameter) -> Checking[Value]:
    written = parameter.type
    if owner := parameter.owner:
        hint = f"name the list itself, as in {parameter.name.text}: {owner.text}.LIST"
        return context.fail(owner.span, "a step's value is picked from a list, so it takes no from", hint)
    if isinstance(written, tree.Name) and written.key == "bool":
        return Items((_truth(False), _truth(True)))
    is_word = isinstance(written, tree.Name) and written.key in (
        "int",
        "number",
        "text",
        "pool",
        "roll",
        "faces",
    )
    options = (yield from lists.options(context, written)) if written and not is_word else None
    ends = (options.node.known(Faces) or Faces()).edges if isinstance(options, Scalar) else ()
    is_range = isinstance(options, Scalar) and options.type is Basic.FACES and inf not in map(abs, ends)
    if options and (is_range or isinstance(options, Items | Unknown)):
        return options
    hint = "give it bool, a choice, a list, or a range with both ends, such as 1..hero.luck"
    return context.fail(parameter.span, "a player picks this value, so its type must say from what", hint)


def _among(context: Context, value: Value, options: Value, span: Span, what: str) -> Value:
    first = options.items[0] if isinstance(options, Items) and options.items else options
    if isinstance(first, SheetRef):
        return parameters.typed(context, value, span, first.type, what)
    if not isinstance(first, Scalar):
        return UNKNOWN
    if first.type not in (Basic.INT, Basic.FACES):
        return parameters.typed(context, value, span, first.type, what)
    number = convert.strict_number(context, value, span, what)
    return Scalar(
        context.emit(span, checks.among(what), number, convert.faces(context, options, span).node), Basic.INT
    )


def _offer(context: Context, step: tree.StepDeclaration) -> Checking[StepOffer]:
    """What is not known before the roll is left out, and the roll asks for it."""
    roll_back, inside, found = context.checkpoint(), context.having({}), []
    for parameter in step.parameters:
        options = yield from _options(inside, parameter)
        default = parameter.default and (yield parameter.default, inside)
        inside.bind(parameter.name, UNKNOWN)
        usual = (
            plain(default.node.value) if isinstance(default, Scalar) and default.node.is_constant else None
        )
        about = StepParameter(parameter.name.text, tree.doc_of(parameter.span), "int", usual)
        if isinstance(options, Scalar) and (faces := options.node.known(Faces)) and faces.runs:
            about = evolve(about, minimum=int(faces.runs[0][0]), maximum=int(faces.runs[-1][1]))
            about = evolve(about, default=about.minimum) if about.minimum == about.maximum else about
        elif isinstance(options, Items):
            items = [
                convert.sheet_name(inside, i, step.span)
                if isinstance(i, SheetRef)
                else getattr(i, "node", NOWHERE)
                for i in options.items
            ]
            values = tuple(plain(item.value) for item in items if item.is_constant)
            sort = {bool: "bool", int: "int"}.get(type(values[0]), "choice") if values else "choice"
            about = evolve(about, type=sort, choices=values * (sort != "bool"))
        found.append(about)
    roll_back()
    return StepOffer(
        step.name.text, step.label or label(step.name.text), tree.doc_of(step.span), tuple(found)
    )
