"""How large each number can get. Only one that may pass the limit on numbers needs a check."""

from __future__ import annotations

from math import inf
from typing import assert_never

from ..limits import Limits
from ..program import operations as ops
from ..program.operations import Node
from ..program.primitives import COUNT, DIVISIONS, TOTAL
from ..values import Datum, Die, Faces, Kind


def _size_of(value: Datum) -> float:
    match value:
        case int():
            return abs(value)
        case Kind():
            return max(map(abs, value.ends))
        case Faces():
            return max((abs(edge) for edge in value.edges if abs(edge) != inf), default=0)
        case Die():
            # A die on the table can be rolled again, to any face of its kind.
            return max(abs(value.face), _size_of(value.kind))
        case tuple():
            return max(map(_size_of, value), default=0)
    return inf


class Bounds:
    """A pool's size is that of its largest face."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._sizes: dict[Node, float] = {}
        self._most_dice: dict[Node, float] = {}

    def add(self, node: Node) -> None:
        self._most_dice[node], size = self._of(node)
        self._sizes[node] = size if node.is_pool else min(size, self._limits.number + 1)

    def assume(self, node: Node, size: float) -> None:
        self._most_dice[node], self._sizes[node] = self._limits.dice, size

    def size(self, node: Node) -> float:
        op = node.op
        return _size_of(op.value) if type(op) is ops.Constant else self._sizes.get(node, inf)

    def most_dice(self, pool: Node) -> float:
        return self._most_dice.get(pool) or len(pool.known(tuple) or ())

    def may_fail(self, node: Node) -> bool:
        is_safe = node.op in DIVISIONS and node.args[1].is_constant and node.args[1].value != 0
        return (node.op.can_fail and not is_safe) or self.may_overflow(node)

    def may_overflow(self, node: Node) -> bool:
        return node.op.grows and self._of(node)[1] > self._limits.number

    def _of(self, node: Node) -> tuple[float, float]:
        """The most dice that it gives, and its size."""
        op, most = node.op, self._limits.dice
        if isinstance(op, ops.Compute):
            return 0, op.bound(list(map(self.size, node.args))) if op.bound else inf
        sizes, dice = list(map(self.size, node.args)), list(map(self.most_dice, node.args))
        match op:
            case ops.Draw() | ops.Repeat():
                return sizes[0], sizes[1] if isinstance(op, ops.Draw) else inf
            case ops.Lay() | ops.Join():
                return len(sizes) if isinstance(op, ops.Lay) else sum(dice), max(sizes, default=0)
            case ops.Select() | ops.SelectPool():
                return max(dice), max(sizes[1:])
            case ops.EachDie():
                return dice[0], sizes[0] if op.keeps_faces else op.bound(sizes) if op.bound else inf
            case ops.Choose():
                return 0, sizes[1]
            case ops.Each():
                return dice[0], inf
            case ops.Loop() | ops.Part() | ops.Shuffle() | ops.Take():
                return most, inf
            case ops.Again() | ops.Reroll() | ops.Keep() | ops.Sift() | ops.ChooseDice():
                return dice[0], sizes[0]
            case ops.Explode():
                return (dice[0], sizes[0] * most) if op.compounds else (dice[0] + most, sizes[0])
            case ops.Tally() | ops.Fold():
                # A face of a symbol die can show many symbols.
                each = sizes[0] if op is TOTAL else inf if op.grows else self._limits.operations
                is_by_number = op is COUNT and (faces := node.args[1].known(Faces)) and not faces.symbols
                return 0, dice[0] and dice[0] * (1 if is_by_number else each)
            case ops.Constant() | ops.Input() | ops.Note() | ops.Contents() | ops.Score():
                return 0, inf
        assert_never(op)
