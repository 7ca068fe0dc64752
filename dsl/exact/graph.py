"""A program rewritten for the engine, with the nodes that can fail."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence

from attrs import evolve

from ..limits import Limits
from ..program import operations as ops
from ..program.operations import Body, Node, constant
from ..program.primitives import ADD, NUMBERED, TOTAL
from ..values import Datum
from .bounds import Bounds

# The weights of a body's results and their denominator, given the values of its inputs.
BodyOdds = Callable[[Body, tuple[Datum, ...]], tuple[dict[int, int], int]]

ARGUMENT = ops.Compute("argument", lambda value: value, bound=max, is_quick=True)


class Graph:
    """`known` has what stands for each of a body's inputs. `own` gives a program node's twin here."""

    def __init__(
        self, nodes: Sequence[Node], limits: Limits, known: Mapping[Node, Node], body_odds: BodyOdds
    ) -> None:
        self.nodes: list[Node] = []
        self.pools: set[Node] = set()
        self.fallible: set[Node] = set()
        self.body_odds = body_odds
        self._renamed = dict(known)
        self.bounds = Bounds(limits)
        self._varying: set[Node] = set()
        self._totals: dict[Node, Node] = {}
        self._arguments: dict[tuple[Node, object], Node] = {}
        nodes = [node for node in nodes if not isinstance(node.op, ops.Note)]
        self._readers = times_each([arg for node in nodes for arg in node.args])
        for node in nodes:
            self._renamed[node] = self._rewrite(node)

    def own(self, node: Node) -> Node:
        return self._renamed.get(node, node)

    def _rewrite(self, node: Node) -> Node:
        is_only_reader = bool(node.args) and self._readers[node.args[0]] == 1
        op, args = node.op, tuple([self._renamed.get(arg, arg) for arg in node.args])
        guard = node.guard and (self.own(node.guard[0]), node.guard[1])
        if isinstance(op, ops.Repeat):
            args = self._check_body(evolve(node, guard=guard), op.body, args)
        if isinstance(op, ops.Each):
            # Only a measure can report an error, so one stands by.
            checks = ops.Score(evolve(op.body, result=constant(0)))
            numbered = self._add(evolve(node, op=NUMBERED, args=args, guard=guard))
            self._add(evolve(node, op=checks, args=(numbered,), guard=guard))
        if op.is_measure or op.gives_pool:
            args = self._as_arguments(args, guard)
        if args != node.args or guard != node.guard:
            node = node.reading(args, guard)
        is_sum_of_parts = isinstance(op, ops.Tally) and is_only_reader and isinstance(args[0].op, ops.Join)
        if is_sum_of_parts and sum(part in self._varying for part in args[0].args) > 1:
            # Together, the parts would be worked out for every combination of their arguments.
            total, *others = (self._add(evolve(node, args=(part, *args[1:]))) for part in args[0].args)
            for other in others:
                total = self._add(evolve(node, op=ADD, args=(total, other)))
            return total
        if op is TOTAL and args[0] in self.pools and not self.bounds.may_overflow(node):
            # Each use of a pool as a number asks for its total anew, in whatever branch.
            if args[0] not in self._totals:
                self._totals[args[0]] = self._add(node.reading(args, args[0].guard))
            return self._totals[args[0]]
        return self._add(node)

    def _check_body(self, node: Node, body: Body, args: tuple[Node, ...]) -> tuple[Node, ...]:
        """Add a node that checks the body. Gives the arguments, with each outside pool as one value."""
        whole = evolve(node, op=ops.Contents())
        args = tuple(self._add(evolve(whole, args=(arg,))) if arg in self.pools else arg for arg in args)
        check = ops.Check("body", lambda times, *inputs: bool(times and self.body_odds(body, inputs)))
        self._add(evolve(node, op=check, args=args))
        return args

    def _as_arguments(self, args: tuple[Node, ...], guard: tuple[Node, int] | None) -> tuple[Node, ...]:
        """Each varying argument of a pool goes through a node that is None where the branch is not taken.

        Other values are arbitrary there, and differ between questions, which must agree on a guess.
        """
        for arg in args:
            if not (arg.is_constant or arg in self.pools or (arg, guard) in self._arguments):
                self._arguments[arg, guard] = self._add(Node(ARGUMENT, (arg,), guard, arg.site))
        return tuple([self._arguments.get((arg, guard), arg) for arg in args])

    def _add(self, node: Node) -> Node:
        self.nodes.append(node)
        self.bounds.add(node)
        if node.op.gives_pool:
            self.pools.add(node)
            if any(arg in self._varying or not (arg.is_constant or arg in self.pools) for arg in node.args):
                self._varying.add(node)
        elif self.bounds.may_fail(node):
            self.fallible.add(node)
        return node


def endless_places(nodes: Sequence[Node]) -> int:
    """How many loops there are, and explosions without a limit."""
    every = list(ops.with_bodies(nodes))
    limits = (node.args[2] for node in every if isinstance(node.op, ops.Explode))
    loops = sum(isinstance(node.op, ops.Loop) for node in every)
    return loops + sum(limit.is_constant and limit.value is None for limit in limits)


def times_each(nodes: Iterable[Node]) -> defaultdict[Node, int]:
    """For a few nodes, a Counter takes longer to set up than to count."""
    times: defaultdict[Node, int] = defaultdict(int)
    for node in nodes:
        times[node] += 1
    return times
