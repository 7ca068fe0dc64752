"""A whole program, and how its result is put together from the values of its nodes."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import cast

from attrs import Factory

from ..diagnostics import Advice, Diagnostic, Fault, InputError
from ..limits import Limits
from ..sealed import sealed
from ..values import Datum, Dice, PoolResult, Record, Result
from .operations import Choose, ChooseDice, Node, with_bodies


@sealed
class PoolShape:
    """A pool in a result. In a `dice` field it gives its faces, and has no `shown`."""

    dice: Node
    modifier: Node
    shown: Node | None


@sealed
class ListShape:
    """`length` is there if branches gave lists of different lengths."""

    items: tuple[Shape, ...]
    length: Node | None = None

    def present(self, value_of: Callable[[Node], Datum]) -> tuple[Shape, ...]:
        return self.items[: cast(int, value_of(self.length))] if self.length else self.items


@sealed
class RecordShape:
    fields: Mapping[str, Shape]

    @property
    def with_odds(self) -> dict[str, Shape]:
        """Every field but `dice`."""
        return {name: s for name, s in self.fields.items() if not isinstance(s, PoolShape) or s.shown}


Shape = Node | PoolShape | ListShape | RecordShape


@sealed
class Wording:
    """What only the explanation needs: the `order` in which terms were typed, the `labels` of numbers, and as
    `asides` the fields of the rules that the expression itself calls."""

    order: dict[Node, int] = Factory(dict)
    labels: dict[Node, str] = Factory(dict)
    asides: list[tuple[str, Node]] = Factory(list)


@sealed
class Program:
    """`names` has what a `let`, a field or a parameter first called each node. `warnings` are of the text."""

    nodes: tuple[Node, ...]
    result: Shape
    limits: Limits
    condition: Node | None
    labels: Mapping[Node, str]
    names: Mapping[Node, str]
    wording: Wording
    hints: tuple[str, ...]
    warnings: tuple[Diagnostic, ...]
    has_choice: bool
    goal: Node | None = None
    goal_text: str | None = None
    goal_is_chance: bool = False

    @property
    def needed_goal(self) -> Node:
        """The number or truth whose mean the best play makes greatest."""
        if self.goal is None:
            choice = next(
                node for node in with_bodies(self.nodes) if isinstance(node.op, Choose | ChooseDice)
            )
            example = '"successes - 2 * cost"'
            hint = Advice(
                f"say what to make greatest, as in goal={example}",
                f"say what to make greatest, as in --goal {example}",
            )
            raise choice.error(
                Fault("the best choice depends on a goal, and this result is no number", hint, InputError)
            )
        return self.goal


def assemble(shape: Shape, value_of: Callable[[Node], Datum]) -> Result:
    """The whole result, dice and all."""
    match shape:
        case Node():
            return value_of(shape)
        case PoolShape(dice, modifier, shown):
            laid, added = cast(Dice, value_of(dice)), cast(int, value_of(modifier))
            return PoolResult(laid, added, value_of(shown or dice))
        case ListShape():
            return tuple(assemble(item, value_of) for item in shape.present(value_of))
        case RecordShape(fields):
            return Record((name, assemble(item, value_of)) for name, item in fields.items())


def outcome(shape: Shape, value_of: Callable[[Node], Datum]) -> Result:
    """The result as the odds count it: a pool is its total, and `dice` fields are left out."""
    match shape:
        case Node():
            return value_of(shape)
        case PoolShape(dice, _, shown):
            return value_of(shown or dice)
        case ListShape():
            return tuple(outcome(item, value_of) for item in shape.present(value_of))
        case RecordShape():
            return Record((name, outcome(item, value_of)) for name, item in shape.with_odds.items())


def outcome_nodes(shape: Shape) -> Iterator[Node]:
    """The nodes that `outcome` may read."""
    match shape:
        case Node():
            yield shape
        case PoolShape(dice, _, shown):
            yield shown or dice
        case ListShape(items, length):
            yield from [length] if length else []
            for item in items:
                yield from outcome_nodes(item)
        case RecordShape():
            for item in shape.with_odds.values():
                yield from outcome_nodes(item)
