"""A value as a flat list of nodes and back, by a `model` of its type. Loops pass their fields on so."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from functools import partial

from attrs import evolve

from ...diagnostics import Span
from ...ir import operations as ops
from ...ir.operations import Node, constant
from ...values import Kind
from . import branches, ratios
from .context import Context
from .typed_values import (
    NOWHERE,
    SOME_RATIO,
    UNKNOWN,
    ZERO,
    Fields,
    Items,
    Partial,
    Pool,
    Ratio,
    Scalar,
    SheetRef,
    Unknown,
    Value,
    blank,
)

# Gives the next node. It is told a pool's kinds, or None for any other value.
Source = Callable[[tuple[Kind, ...] | None], Node]


def form(value: Value) -> Hashable:
    """Equal for two values that have the same leaves, of the same types."""
    match value:
        case Scalar():
            return value.type
        case Ratio():
            return Ratio, value.denominator.known(int)
        case Pool():
            return frozenset(value.kinds.items()), value.has_modifier
        case SheetRef():
            return value.type, value.among
        case Partial():
            return Partial, form(value.value)
        case Items():
            return tuple(map(form, value.items)), value.length is None
        case Fields():
            return frozenset((key, form(field)) for key, (_, field) in value.fields.items())
    return None


def rebuilt(context: Context, span: Span, model: Value, source: Source) -> Value:
    again = partial(rebuilt, context, span, source=source)
    match model:
        case Scalar():
            return Scalar(source(None), model.type)
        case Ratio():
            above, below = source(None), source(None)
            return ratios.paired(
                context, span, above, model.denominator if model.denominator.is_constant else below
            )
        case Pool():
            node = source(tuple(model.kinds))
            return evolve(model, node=node, modifier=source(None) if model.has_modifier else ZERO, shows=None)
        case SheetRef():
            return model if model.known else evolve(model, place=source(None))
        case Partial(value=inner):
            return Partial(inner if isinstance(inner, Unknown) else again(inner), source(None))
        case Items():
            return Items(tuple(map(again, model.items)), model.length and source(None))
        case Fields():
            return Fields({key: (name, again(field)) for key, (name, field) in model.fields.items()})
    source(None)
    return UNKNOWN


def inputs(inside: Context, span: Span, model: Value) -> tuple[Value, list[Node]]:
    """With its leaves."""
    made: list[Node] = []

    def source(kinds: tuple[Kind, ...] | None) -> Node:
        made.append(Node(ops.Input(kinds), level=inside.level))
        return made[-1]

    return rebuilt(inside, span, model, source), made


def fitted(context: Context, value: Value, model: Value, span: Span) -> Value:
    """The value in a type that is at least as wide as its own."""
    match value, model:
        case Pool(), Pool():
            return value
        case SheetRef() as sheet, SheetRef() as among if set(sheet.among) <= set(among.among):
            return branches.placed(context, span, sheet, among)
        case Items() as given, Items() as wider:
            padded = [*given.items, *map(blank, wider.items[len(given.items) :])]
            items = tuple(fitted(context, a, b, span) for a, b in zip(padded, wider.items, strict=False))
            return Items(items, wider.length and (given.length or constant(len(given.items))))
        case Fields(fields=own), Fields(fields=wanted):
            own = {k: (name, blank(m)) for k, (name, m) in wanted.items() if isinstance(m, Partial)} | {**own}
            if wanted.keys() <= own.keys():
                return Fields(
                    {k: (name, fitted(context, own[k][1], m, span)) for k, (name, m) in wanted.items()}
                )
        case _, Partial(value=like):
            part = value if isinstance(value, Partial) else Partial(value, constant(True))
            return Partial(fitted(context, part.value, like, span), part.is_there)
        case _, Ratio() as exact:
            return ratios.fitted(context, span, ratios.exact(context, value, span), exact)
        case _, Scalar(type=wanted_type):
            return branches.as_type(branches.Arm(context, value, span), wanted_type)
    return UNKNOWN


def of(value: Value, model: Value, name: str = "") -> Iterator[tuple[str, Node]]:
    """The leaves of a `fitted` value, each with a name for a reader. One that is bookkeeping has none."""
    match value, model:
        case Scalar(node=node), Scalar():
            yield name, node
        case Ratio(numerator=above, denominator=below), Ratio():
            yield f"{name} × {below.value}" if below.is_constant else f"the numerator of {name}", above
            yield f"{ops.Loop.DENOMINATOR}{name}", below
        case Pool() as dice, Pool(has_modifier=has_modifier):
            yield name, dice.node
            yield from [(f"{name} +", dice.modifier)] * has_modifier
        case SheetRef(place=place), SheetRef() as among:
            yield from [("", place)] * (not among.known)
        case Partial(value=inner, is_there=is_there), Partial(value=like):
            yield from (("", node) for _, node in of(inner, like) if not isinstance(like, Unknown))
            yield "", is_there
        case Items() as given, Items() as wider:
            for at, (item, like) in enumerate(zip(given.items, wider.items, strict=True), 1):
                yield from of(item, like, f"{name} {at}")
            yield from [("", given.length)] if given.length and wider.length else []
        case Fields(fields=own), Fields(fields=wanted):
            for key, (spelling, like) in wanted.items():
                yield from of(own[key][1], like, f"{name}.{spelling}")
        case _:
            yield name, NOWHERE


def unfixed(wider: Value, model: Value) -> Value:
    """A denominator that has grown may go on growing, as in `x = x * 1.5`, so it is no longer fixed."""
    match wider, model:
        case Ratio(), Ratio() if form(model) not in (form(wider), (Ratio, 1)):
            return SOME_RATIO
        case Items(items=items, length=length), Items(items=before):
            return Items((*map(unfixed, items, before), *items[len(before) :]), length)
        case Fields(fields=own), Fields(fields=earlier) if own.keys() <= earlier.keys():
            return Fields({key: (name, unfixed(one, earlier[key][1])) for key, (name, one) in own.items()})
    return wider
