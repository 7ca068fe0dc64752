"""A loop that carries a pool for so many rounds is written out, so the pool need not be enumerated."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ...ir import operations as ops
from ...ir.copying import Copier
from ...ir.operations import Node
from ..analysis.query import Query, Replacement
from ..base import tuning
from ..base.method import Offer
from ..distributions.factor import Factor


def offer(query: Query) -> Offer[list[Factor]] | None:
    for node in query.outermost if ops.Loop in query.operations else ():
        if not isinstance(loop := node.op, ops.Loop) or ops.has_choice([node]):
            continue
        if any(given.is_pool and given in query.liveness.live for given in loop.state) and (
            found := _unrolled(node, loop, query)
        ):
            return _offer(query, node, *found)
    return None


def _offer(query: Query, node: Node, rounds: list[Node], fields: list[Node]) -> Offer[list[Factor]]:
    parts = {part: Replacement((), fields[at]) for part, at in ops.parts_of(node, query.nodes).items()}
    replacements = {node: Replacement(rounds)} | parts
    return Offer(10 * len(rounds), lambda: query.solve_with(replacements))


def _unrolled(node: Node, loop: ops.Loop, query: Query) -> tuple[list[Node], list[Node]] | None:
    """The nodes of all its rounds, and the last round's fields."""
    body, own = loop.body, set(loop.body.nodes)

    def guarded(nodes: Sequence[Node]) -> Iterator[tuple[Node, tuple[Node, int] | None]]:
        return ((one, one.guard or (node.guard if one in own else None)) for one in nodes)

    rounds: list[Node] = []
    fields = list(node.args[: loop.carried])
    for _ in range(tuning.MOST_UNROLLED_NODES // (len(own) + 1)):
        query.context.budget.spend(10 * len(own))
        copier = Copier(query.context.limits, arranged=guarded)
        copier.copies.update(zip(loop.state, fields, strict=False))
        rounds += copier.copied(body.nodes)
        fields, stops = list(map(copier.copy_of, loop.fields)), copier.copy_of(body.result).known(bool)
        if stops is not False:
            return (rounds, fields) if stops else None
    return None
