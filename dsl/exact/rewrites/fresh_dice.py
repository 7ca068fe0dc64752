"""Dice that are rolled again between two sortings become a new draw of as many dice.

What they show owes nothing to what they showed, so one sweep over the faces can then do both sortings.
"""

from __future__ import annotations

from ...ir import operations as ops
from ...ir.operations import Node, constant
from ...ir.primitives import COUNT
from ...values import EVERY_FACE, Kind
from ..analysis.liveness import SIZED
from ..analysis.pool_sizes import has_limit, is_gate, known_size
from ..analysis.query import Query, Replacement
from ..base.method import Offer
from ..base.operations import REROLLABLE, SizedJoin
from ..distributions.factor import Factor


def offer(query: Query) -> Offer[list[Factor]] | None:
    # A die that has exploded stays so when it is rolled again.
    if query.operations.isdisjoint((ops.Again, ops.Reroll)) or not query.operations.isdisjoint(
        (ops.Explode, ops.Loop, ops.Lay)
    ):
        return None
    if query.has_choice or any(
        arg.is_constant and arg.is_pool and arg.value for one in query.outermost for arg in one.args
    ):
        return None
    after_sorting: set[Node] = set()
    before_sorting: set[Node] = set()
    for node in query.outermost:
        if node.is_pool and (is_gate(node) or not after_sorting.isdisjoint(node.args)):
            after_sorting.add(node)
    for node in reversed(query.outermost):
        if is_gate(node) or node in before_sorting:
            before_sorting.update(arg for arg in node.args if arg.is_pool)
    replacements = {}
    for node in filter(before_sorting.__contains__, after_sorting):
        if isinstance(node.op, ops.Again | ops.Reroll) and len(kinds := query.liveness.kinds(node)) == 1:
            (kind,) = kinds
            is_known = isinstance(node.op, ops.Again) or node.args[2].is_constant
            if is_known and kind.faces and kind is not SIZED and not kind.is_deck:
                replacements[node] = _drawn_anew(node, kind)
    return Offer(0, lambda: query.solve_with(replacements)) if replacements else None


def _drawn_anew(node: Node, kind: Kind) -> Replacement:
    nodes: list[Node] = []

    def added(op: ops.Operation, *args: Node) -> Node:
        nodes.append(Node(op, args, node.guard, node.site))
        return nodes[-1]

    going, staying = node.args[0], []
    if isinstance(node.op, ops.Reroll):
        staying.append(added(REROLLABLE, going, node.args[1], constant(False)))
        going = added(REROLLABLE, going, node.args[1], constant(True))
    if has_limit(node):
        staying.append(added(ops.Keep(high=False, drops=True), going, node.args[3]))
        going = added(ops.Keep(high=False), going, node.args[3])
    count = known_size(going)
    drawn = added(
        ops.Draw(),
        added(COUNT, going, constant(EVERY_FACE)) if count is None else constant(count),
        constant(kind),
    )
    if isinstance(node.op, ops.Reroll) and node.args[2].value:
        drawn = added(ops.Reroll(), drawn, *node.args[1:3], constant(None))
    size = known_size(node.args[0])
    return Replacement(nodes, added(ops.Join() if size is None else SizedJoin(size), *staying, drawn))
