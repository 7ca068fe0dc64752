"""Where a value of a finished roll comes from, once all that only handed it on is stepped over."""

from __future__ import annotations

from collections.abc import Container, Hashable, Iterator, Mapping
from fractions import Fraction
from typing import Any, NamedTuple

from ..ir import operations as ops
from ..ir.operations import Node
from ..ir.primitives import ADD, MAX, MIN, MULTIPLY, NEGATE, SUBTRACT, TOTAL, if_arm
from ..ir.results import Wording
from .interpreter import Interpreter, Slots

# A chain of branches or of terms is followed this far.
_LONGEST = 200


class Origin(NamedTuple):
    """`selectors` chose the branches on the way to `node`. `name` is the first that it had on the way."""

    node: Node
    name: str | None
    selectors: tuple[Node, ...]


def worked(node: Node) -> Node:
    """The operation behind a node, which the checker may have folded."""
    while isinstance(node.op, ops.Constant) and node.op.origin:
        node = node.op.origin
    return node


def is_of_dice(node: Node) -> bool:
    return not isinstance(node.op, ops.Constant) or node.op.is_of_dice


def is_literal(node: Node) -> bool:
    """Whether it was written as it is, with no name."""
    if not isinstance(op := node.op, ops.Constant) or op.called:
        return False
    return not op.origin or (op.origin.op is NEGATE and not worked(op.origin.args[0]).args)


def is_typed(node: Node) -> bool:
    """Whether it stands in the expression itself, and not in a rule."""
    site = worked(node).site
    return not (site and site.frame)


class Provenance:
    """Of one run of a program or a body."""

    def __init__(
        self, interpreter: Interpreter, slots: Slots, names: Mapping[Node, str], wording: Wording
    ) -> None:
        written, self.untold = wording.written, wording.untold
        self._interpreter, self._slots, self._names, self._written = interpreter, slots, names, written
        self.places = {
            node: place
            for place, node in enumerate(interpreter.nodes)
            if not node.guard or interpreter.value(slots, node.guard[0]) == node.guard[1]
        }
        # A rule may well count the same dice twice.
        self._first: dict[Node, Node] = {}
        alike: dict[Hashable, Node] = {}
        for node in self.places:
            if isinstance(node.op, ops.Compute | ops.Tally | ops.Fold | ops.Keep) and node not in written:
                self._first[node] = alike.setdefault((node.op, *map(self._key, node.args)), node)

    def _key(self, node: Node) -> Hashable:
        if is_literal(node) and not node.is_pool:
            return type(node.value).__name__, node.value
        return self._first.get(node, node)

    def value(self, node: Node) -> Any:
        if isinstance(node.op, ops.Quotient):
            above, below = map(self.value, node.args[:2])
            return Fraction(above, below) if above is not None and below else None
        is_there = node.is_constant or self._interpreter.slot_of(node)
        return self._interpreter.value(self._slots, node) if is_there else None

    def inside(self, node: Node) -> Node | None:
        """Its operation, unless it is a plain value or was handed in from outside."""
        found = worked(node)
        found = self._written.get(found, found)
        is_worked = found.args and not isinstance(found.op, ops.Quotient) and found not in self.untold
        return found if is_worked and (node.is_constant or node in self.places) else None

    def origin(self, node: Node) -> Origin:
        name, selectors = None, []
        for _ in range(_LONGEST):
            name = name or (node.op.called if isinstance(node.op, ops.Constant) else self._names.get(node))
            node = self._first.get(node, node)
            if (passed := self._passed(node)) is None:
                break
            found = self.inside(node)
            if found and isinstance(found.op, ops.Select | ops.SelectPool) and not _is_alias(node):
                selectors.append(found.args[0])
            node = passed
        return Origin(node, name, tuple(selectors))

    def _passed(self, node: Node) -> Node | None:
        """The argument that a node only hands on."""
        if isinstance(node.op, ops.Constant) and _is_alias(node):
            return node.op.origin
        if not (found := self.inside(node)):
            return None
        op, args = found.op, found.args
        if isinstance(op, ops.Check) and (len(args) == 1 or op.name == "within"):
            return args[0]
        if isinstance(op, ops.Select | ops.SelectPool):
            arm = self.taken(found)
            sort = type(self.value(node))
            is_fixed = is_literal(arm) if sort is int else not (is_of_dice(arm) or arm.is_pool)
            is_decided = (sort is bool or is_fixed) and args[0] not in self.untold
            return None if is_decided else arm
        if is_typed(found):
            return None
        for one, other in (args, args[::-1]) if op in (ADD, SUBTRACT, MIN, MAX) else ():
            is_unmet = is_literal(other) if op in (MIN, MAX) else self._is_nothing(other)
            if is_unmet and self.value(one) == self.value(node) and (op is not SUBTRACT or one is args[0]):
                return one
        return None

    def _is_nothing(self, term: Node) -> bool:
        op = worked(term).op
        is_count = isinstance(op, ops.Tally) and op is not TOTAL
        return self.value(term) == 0 and (is_count or op is MULTIPLY or not is_of_dice(term))

    def taken(self, select: Node) -> Node:
        arm: Node = select.args[1 + self.value(select.args[0])]
        return arm

    def tested(self, selector: Node) -> list[Node]:
        """The steps of an `if` whose conditions were tested, the last one first."""
        found: list[Node] = []
        while (step := self.inside(selector)) and len(step.args) == 2 and len(found) < _LONGEST:
            found += [selector] * (step.op is if_arm(self.value(step.args[0])))
            selector = step.args[0]
        return found

    def terms(self, sum_: Node, kept: Container[Node]) -> Iterator[tuple[str, Node, tuple[Node, ...]]]:
        """Each term with its sign, and the sums that it lies in. One with a name stays whole."""
        waiting: list[tuple[str, Node, tuple[Node, ...]]] = [("+", sum_, ())]
        while waiting:
            sign, node, around = waiting.pop()
            origin = self.origin(node) if around else Origin(node, None, ())
            found = self.inside(origin.node)
            is_whole = around and (origin.name or origin.selectors or origin.node in kept or sign == "-")
            if found and found.op in (ADD, SUBTRACT) and not is_whole:
                around = (*around[-_LONGEST:], node)
                waiting += [(found.op.name, found.args[1], around), ("+", found.args[0], around)]
            else:
                yield sign, node, around


def _is_alias(node: Node) -> bool:
    return isinstance(node.op, ops.Constant) and bool(node.op.origin and node.op.origin.is_constant)
