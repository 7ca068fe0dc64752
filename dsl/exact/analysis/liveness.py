"""What some questions need of a program with loops or decks, inside its bodies too."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property

from ...ir import operations as ops
from ...ir.operations import Node
from ...ir.primitives import ADD, OF, SUBTRACT
from ...values import RESULT, Die, Kind
from ..base.context import OddsContext
from .bounds import Bounds

# Stands for the kind of `d(n)`, which is any plain die.
SIZED = Kind("any", ())


class Liveness:
    """`live` nodes are needed by the questions or by a choice, or can fail."""

    def __init__(self, nodes: Sequence[Node], wanted: Iterable[Node], context: OddsContext) -> None:
        self.wanted, self.assumed = set(wanted), context.assumed
        self.bounds = Bounds(context.limits)
        # The node whose body each node is in.
        self.owner: dict[Node, Node] = {}
        self.fallible: set[Node] = set()
        self.decks: dict[Node, list[Kind]] = {}
        self._kinds: dict[Node, frozenset[Kind]] = {}
        # The first and the next value of each field that a loop carries.
        self.feeds: dict[Node, tuple[Node, Node]] = {}
        self._all: list[Node] = []
        self._walk(nodes, None, False)
        context.budget.spend(8 * len(self._all))
        made = {node.op for node in self._all if isinstance(node.op, ops.Choose | ops.ChooseDice)}
        aims = [node for node in self._all if isinstance(node.op, ops.Aim) and node.op.choices & made]
        self.live = self._needed([*self.wanted, *self.fallible, *self.decks, *aims])
        self.nodes = [node for node in self._all if node in self.live]

    def kinds(self, node: Node) -> frozenset[Kind]:
        """Those that a pool may hold."""
        if node.is_constant:
            return frozenset(die.kind for die in node.known(tuple) or () if isinstance(die, Die))
        return self._kinds.get(node, frozenset())

    @cached_property
    def readers(self) -> dict[Node, list[Node]]:
        readers = defaultdict(list)
        for node in self.nodes:
            for arg in (*(node.guard or ())[:1], *node.args):
                readers[arg].append(node)
        return readers

    @cached_property
    def fields(self) -> dict[Node, list[int]]:
        """For each loop, the fields that are read after it."""
        loops = (node for node in self.nodes if isinstance(node.op, ops.Loop))
        return {loop: sorted({*ops.parts_of(loop, self.readers[loop]).values()}) for loop in loops}

    def _walk(self, nodes: Sequence[Node], owner: Node | None, is_in_loop: bool) -> None:
        for node in nodes:
            op = node.op
            if isinstance(op, ops.Note):
                continue
            if isinstance(op, ops.WithBody):
                self._enter(node, op, is_in_loop)
            self._all.append(node)
            self.bounds.add(node)
            if owner:
                self.owner[node] = owner
            if op.gives_pool:
                self._kinds[node] = self._kinds_of(node)
            if isinstance(op, ops.Shuffle | ops.Take | ops.Draw | ops.Again | ops.Reroll | ops.Explode):
                held = self._kinds.get(node) or self.kinds(node.args[0]) or [node.args[0].known(Kind)]
                if decks := [kind for kind in held if kind and kind.is_deck]:
                    self.decks[node] = sorted(decks, key=lambda kind: kind.rank)
            if self.bounds.may_fail(node) or (is_in_loop and op.grows and self._may_build_up(node)):
                self.fallible.add(node)

    def _may_build_up(self, node: Node) -> bool:
        is_sum = node.op in (ADD, SUBTRACT) and node.args[0] is not node.args[1]
        return self.bounds.size(node) > (1000 if is_sum else 1) * self.assumed

    def _enter(self, node: Node, op: ops.WithBody, is_in_loop: bool) -> None:
        if isinstance(op, ops.Loop):
            for given, start, field in zip(op.state, node.args, op.fields, strict=False):
                self.feeds[given] = start, field
                self.bounds.assume(given, self.assumed)
                if isinstance(given.op, ops.Input) and given.op.kinds is not None:
                    self._kinds[given] = frozenset(given.op.kinds)
        elif not isinstance(op, ops.Repeat):
            self.bounds.assume(op.body.inputs[0], self.bounds.size(node.args[0]))
        self._walk(op.body.nodes, node, is_in_loop or isinstance(op, ops.Loop))

    def _kinds_of(self, node: Node) -> frozenset[Kind]:
        op, args = node.op, node.args
        if isinstance(op, ops.Draw | ops.Lay):
            return frozenset([args[isinstance(op, ops.Draw)].known(Kind) or SIZED])
        if isinstance(op, ops.Part | ops.Repeat):
            return frozenset((op.kinds or ()) if isinstance(op, ops.Part) else [RESULT])
        if op is OF and (kind := args[1].known(Kind)):
            return frozenset([kind])
        return frozenset(
            kind
            for arg in args[: 1 if isinstance(op, ops.PoolDifference) else None]
            for kind in self.kinds(arg)
        )

    def _needed(self, waiting: list[Node]) -> set[Node]:
        live: set[Node] = set()
        while waiting:
            if (node := waiting.pop()) in live:
                continue
            live.add(node)
            op = node.op
            waiting += [*(node.guard or ())[:1], *self.feeds.get(node, ())]
            waiting += [self.owner[node]] if node in self.owner else []
            if isinstance(op, ops.WithBody):
                waiting += [op.body.result, *node.args[: not isinstance(op, ops.Loop)]]
            elif isinstance(op, ops.Choose | ops.ChooseDice):
                # Its words are only for the player.
                waiting += node.args[isinstance(op, ops.Choose) : 2]
            else:
                waiting += node.args
            if isinstance(op, ops.Part) and isinstance(loop := node.args[0].op, ops.Loop):
                waiting.append(loop.fields[op.index])
        return live
