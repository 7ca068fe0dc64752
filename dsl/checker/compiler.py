"""An expression, its rulesets and its outside values to a program."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

from attrs import evolve

from ..diagnostics import Diagnostic, DiceError, Span, error, shorten
from ..emitter import convert
from ..emitter.context import Context, Run
from ..emitter.locals import Locals
from ..emitter.typed import NOWHERE, UNKNOWN, Fields, Items, Pool, Scalar, Unknown, Value
from ..library.ruleset import Ruleset, Scope
from ..library.typed_rules import TypedRules
from ..limits import Limits
from ..names import fold, is_name
from ..program import operations as ops, primitives
from ..program.operations import Node, constant
from ..program.results import ListShape, PoolShape, Program, RecordShape, Shape
from ..syntax import tree
from ..values import Choice, Faces
from . import goals, lookup, other_readings
from .declarations import Observer, check_typed
from .expressions import check
from .outside import Importer, refuse_twins
from .surprises import surprises

T = TypeVar("T")

MOST_WARNINGS = 20
# Among the outside values, how earlier rolls left their decks. No one can type this name.
DECKS = "the decks"


def compile_tree(
    expr: tree.Expr,
    scope: Scope,
    limits: Limits,
    values: Mapping[str, Any] | None = None,
    given: tree.Expr | None = None,
    charge: Callable[[int], None] | None = None,
    goal: tree.Expr | None = None,
) -> Program:
    """`values` are results and plain values by name, or expressions to work out first, in order.

    `given` is a condition on the result, which sees a record's fields, and the whole as `result`.
    So does `goal`. `charge` is told how many operations it took.
    """
    run = Run(limits)
    declared = expr.declarations if isinstance(expr, tree.TypedText) else ()
    typed = TypedRules.fresh(scope, declared) if declared or isinstance(scope, TypedRules) else None
    context = Context(run, typed, Locals(typed.values)) if typed else Context(run, scope)
    if typed and isinstance(expr, tree.Block):
        expr = tree.TypedText(expr.span, expr.statements, expr.result)
    importer = Importer(context, expr.span)
    values = dict(values or {})
    for deck, pile in values.pop(DECKS, {}).items():
        importer.pile(deck, pile)
    for name, value in values.items():
        if not isinstance(name, str) or not is_name(name):
            raise error(
                f"{shorten(str(name))!r} cannot be a name", help="use letters, digits and _, such as my_bonus"
            )
        is_written = isinstance(value, tree.Expr)
        checked = check(value, context) if is_written else importer.value(name, value)
        context.locals[fold(name)] = checked
    refuse_twins(values)
    other_readings.typed(context, expr)
    result = check(expr, context)
    if typed and not run.problems:
        check_typed(typed, declared, run)
        importer.compare_typed_dice()
    condition = _condition(context, result, given, convert.truth) if given and not run.problems else None
    shape, aim = _shape(context, result, expr.span), goals.Goal()
    if goal and not run.problems:
        aim = _condition(context, result, goal, goals.as_goal)
    has_choice = ops.has_choice(context.nodes)
    if has_choice and not goal and not run.problems:
        aim = goals.own_goal(context, result, expr.span)
    if run.problems:
        raise DiceError(*run.problems)
    if charge:
        charge(run.operations)
    _always_drawn(context.nodes, limits)
    named = run.labels, run.names, run.wording, tuple(run.hints), tuple(run.warnings)
    return Program(tuple(context.nodes), shape, limits, condition, *named, has_choice, *aim)


def warnings_of(program: Program) -> tuple[Diagnostic, ...]:
    """Worked out apart, as most rolls are never asked for them."""
    return (*program.warnings, *surprises(program.nodes))[:MOST_WARNINGS]


def _always_drawn(nodes: Sequence[Node], limits: Limits) -> int:
    """The dice that every roll starts with. Counting them now makes the odds refuse too many as well."""
    drawn = 0
    for node in nodes:
        if (
            isinstance(op := node.op, ops.Draw | ops.Repeat)
            and not node.guard
            and (n := node.args[0].known(int))
        ):
            drawn += n * (1 if isinstance(op, ops.Draw) else _always_drawn(op.body.nodes, limits))
            if drawn > limits.dice:
                raise node.error(limits.too_many_dice())
    return drawn


def check_questions(ruleset: Ruleset, limits: Limits, observe: Observer | None = None) -> list[Diagnostic]:
    """The mistakes in a file's questions that show without answering them."""
    problems: list[Diagnostic] = []
    spent = 0
    for question in ruleset.questions:
        run = Run(limits, observe=observe)
        try:
            _check_question(Context(run, ruleset), question)
            problems += run.problems
        except DiceError as stopped:
            problems += stopped.diagnostics
        if (spent := spent + run.operations) > limits.operations:
            break
    return problems


def _check_question(context: Context, question: tree.OddsQuestion) -> None:
    for value in (value for clause in question.clauses if clause.name for value in clause.values):
        if not any(isinstance(symbol.meaning, Choice) for symbol in lookup.candidates(context, value)):
            check(value, context)
    context.locals.update(dict.fromkeys(question.swept, UNKNOWN))
    for subject in question.subjects:
        result = check(subject, context)
        for clause in question.clauses:
            if clause.word in ("given", "goal") and not (isinstance(result, Unknown) or context.run.problems):
                read = goals.as_goal if clause.word == "goal" else convert.truth
                _condition(context, result, clause.values[0], read)


def _condition(
    context: Context,
    result: Value,
    given: tree.Expr,
    read: Callable[[Context, Value, Span], T],
) -> T:
    if isinstance(given, tree.Block) and not given.result:
        raise error("= gives a name to a value, and does not compare", given.span, "to compare, write ==")
    fields = {key: value for key, (_, value) in result.fields.items()} if isinstance(result, Fields) else {}
    inside = evolve(context, locals=context.locals.new_child({"result": result, **fields}))
    holds = read(inside, check(given, inside), given.span)
    if context.run.problems and not fields:
        hint = "the expression gives no record, so call its value result; for fields, leave off the .field"
        raise DiceError(*(evolve(problem, help=hint) for problem in context.run.problems))
    return holds


def _shape(context: Context, value: Value, span: Span, field: str | None = None) -> Shape:
    match value:
        case Scalar():
            return value.node
        case Pool() if field == "dice":
            return PoolShape(value.node, value.modifier, None)
        case Pool() if (
            value.kinds and all(kind.is_symbolic for kind in value.kinds) and not value.has_modifier
        ):
            shown = {symbol for kind in value.kinds for face in kind.symbols for symbol in face}
            symbols = sorted(shown)
            each = [constant(Faces(symbols=frozenset([symbol]))) for symbol in symbols]
            counts = [context.emit(span, primitives.COUNT, value.node, faces) for faces in each]
            listed = context.emit(span, primitives.each_symbol(symbols), *counts)
            return PoolShape(value.node, value.modifier, listed)
        case Pool():
            return PoolShape(value.node, value.modifier, convert.total(context, value, span))
        case Items():
            return ListShape(tuple(_shape(context, item, span) for item in value.items), value.length)
        case Fields():
            return RecordShape({name: _shape(context, v, span, k) for k, (name, v) in value.fields.items()})
    return NOWHERE
