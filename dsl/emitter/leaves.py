"""A value as a flat list of nodes and back, by a `model` of its type. Loops pass their fields on so."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator

from attrs import evolve

from ..diagnostics import Span
from ..program import operations as ops
from ..program.operations import Node, constant
from ..values import Kind
from . import branches
from .context import Context
from .typed import NOWHERE, UNKNOWN, ZERO, Fields, Items, Pool, Scalar, Value, blank

# Gives the next node. It is told a pool's kinds, or None for any other value.
Source = Callable[[tuple[Kind, ...] | None], Node]


def form(value: Value) -> Hashable:
    """Equal for two values that have the same leaves, of the same types."""
    match value:
        case Scalar():
            return value.type
        case Pool():
            return frozenset(value.kinds.items()), value.has_modifier
        case Items():
            return tuple(map(form, value.items)), value.length is None
        case Fields():
            return frozenset((key, form(field)) for key, (_, field) in value.fields.items())
    return None


def rebuilt(model: Value, source: Source) -> Value:
    match model:
        case Scalar():
            return Scalar(source(None), model.type)
        case Pool():
            node = source(tuple(model.kinds))
            return evolve(model, node=node, modifier=source(None) if model.has_modifier else ZERO, shows=None)
        case Items():
            return Items(tuple(rebuilt(item, source) for item in model.items), model.length and source(None))
        case Fields():
            return Fields(
                {key: (name, rebuilt(field, source)) for key, (name, field) in model.fields.items()}
            )
    source(None)
    return UNKNOWN


def inputs(model: Value, level: int) -> Value:
    return rebuilt(model, lambda kinds: Node(ops.Input(kinds), level=level))


def fitted(context: Context, value: Value, model: Value, span: Span) -> Value:
    """The value in a type that is at least as wide as its own."""
    match value, model:
        case Pool(), Pool():
            return value
        case Items() as given, Items() as wider:
            padded = [*given.items, *map(blank, wider.items[len(given.items) :])]
            items = tuple(fitted(context, a, b, span) for a, b in zip(padded, wider.items, strict=False))
            return Items(items, wider.length and (given.length or constant(len(given.items))))
        case Fields(fields=own), Fields(fields=wanted) if wanted.keys() <= own.keys():
            return Fields({k: (name, fitted(context, own[k][1], m, span)) for k, (name, m) in wanted.items()})
        case _, Scalar(type=wanted_type):
            return branches.as_type(branches.Arm(context, value, span), wanted_type)
    return UNKNOWN


def of(value: Value, model: Value, name: str = "") -> Iterator[tuple[str, Node]]:
    """The leaves of a `fitted` value, each with a name for a reader. One that is bookkeeping has none."""
    match value, model:
        case Scalar(node=node), Scalar():
            yield name, node
        case Pool() as dice, Pool(has_modifier=has_modifier):
            yield name, dice.node
            yield from [(f"{name} +", dice.modifier)] * has_modifier
        case Items() as given, Items() as wider:
            for place, (item, like) in enumerate(zip(given.items, wider.items, strict=True), 1):
                yield from of(item, like, f"{name} {place}")
            yield from [("", given.length)] if given.length and wider.length else []
        case Fields(fields=own), Fields(fields=wanted):
            for key, (spelling, like) in wanted.items():
                yield from of(own[key][1], like, f"{name}.{spelling}")
        case _:
            yield name, NOWHERE
