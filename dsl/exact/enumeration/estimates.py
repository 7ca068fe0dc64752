"""For each group of pools that share dice: whether to enumerate it, or to leave it to the methods of `pools`.

Those need each number that a pool reads beforehand. Where it comes from the pool's own dice, they guess it,
and work the pool out again for every guess.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection
from functools import cached_property
from math import comb, prod

from attrs import Factory, evolve, frozen

from ...ir import operations as ops
from ...ir.operations import Node
from ...values import Kind
from ..analysis.liveness import Liveness
from ..analysis.multiplicity import most_alike
from ..analysis.pool_sizes import is_gate, keeps_size
from ..base import tuning
from ..base.context import OddsContext
from ..base.method import Offer, Problem
from ..base.operations import SizedJoin
from ..base.union_find import UnionFind
from .selection import dealt_and_enumerated

_COUNTLESS = 10**15
_MOST_DICE = 100


@frozen(eq=False)
class PoolGroup(Problem[Collection[Node]]):
    """Pools with their measures, in order. It is solved by naming the pools to enumerate.

    `steering` are the values that it reads and that depend on its own dice. One that `is_held` has no other
    way.
    """

    nodes: list[Node]
    liveness: Liveness
    steering: set[Node] = Factory(set)
    is_held: bool = False

    @cached_property
    def gates(self) -> list[Node]:
        return list(filter(is_gate, self.nodes))

    @cached_property
    def draws(self) -> list[tuple[Node, int, int]]:
        """Each with its numbers of dice and of faces."""
        draws = (node for node in self.nodes if isinstance(node.op, ops.Draw | ops.Repeat))
        return [
            (one, int(min(self.liveness.bounds.size(one.args[0]), _MOST_DICE)), _faces(one)) for one in draws
        ]

    @property
    def dice(self) -> int:
        return sum(count for _, count, _ in self.draws)

    @property
    def faces(self) -> int:
        return max((faces for _, _, faces in self.draws), default=1)

    @property
    def is_simple(self) -> bool:
        return not (self.is_held or self.steering) and len(self.gates) < 2

    @property
    def has_cards(self) -> bool:
        return not self.liveness.decks.keys().isdisjoint(self.nodes)


def _faces(draw: Node) -> int:
    kind = draw.args[1].known(Kind) if isinstance(draw.op, ops.Draw) else None
    return len(kind.distinct) if kind else tuning.USUAL_FACES


def chosen_pools(liveness: Liveness, context: OddsContext) -> frozenset[Node]:
    """Those that are enumerated, but for what follows from them."""
    _, held = dealt_and_enumerated(liveness, (), evolve(context, used={}))
    groups = [*_groups(liveness, held), *([PoolGroup(list(held), liveness, is_held=True)] if held else [])]
    return frozenset(pool for group in groups for pool in context.solve(group))


def _groups(liveness: Liveness, held: Collection[Node]) -> list[PoolGroup]:
    pools = {node for node in liveness.nodes if node.op.gives_pool and node not in held}
    members = [
        node for node in liveness.nodes if node in pools or (node.op.is_measure and node.args[0] not in held)
    ]
    linked: UnionFind[Node] = UnionFind()
    first_hands: dict[Kind, Node] = {}
    for node in members:
        for other in pools.intersection(node.args):
            linked.link(node, other)
        for deck in liveness.decks.get(node, ()):
            linked.link(node, first_hands.setdefault(deck, node))
    groups: dict[Node, PoolGroup] = defaultdict(lambda: PoolGroup([], liveness))
    group_of = {node: groups[linked.leader(node)] for node in members}
    depends: dict[Node, set[PoolGroup]] = {}
    for node in liveness.nodes:
        read = [arg for arg in (*node.args, *(node.guard or ())[:1]) if arg in depends]
        depends[node] = set().union(*map(depends.__getitem__, read))
        if group := group_of.get(node):
            group.nodes.append(node)
            # A measure is taken whether or not its branch is.
            own = (arg for arg in read if arg not in pools and (arg in node.args or node in pools))
            group.steering.update(arg for arg in own if group in depends[arg])
            depends[node].add(group)
    return list(groups.values())


def enumeration(group: PoolGroup) -> Offer[Collection[Node]]:
    pools = [node for node in group.nodes if node.op.gives_pool]
    if group.is_held:
        return Offer(0, tuple)
    cost = _COUNTLESS if group.is_simple else _cost_of_enumeration(group)
    # A deck that is enumerated has its cards left in every state.
    pays = not (group.is_simple or group.has_cards) and cost < group.once(_cost_of_network)
    return Offer(cost, lambda: pools, pays)


def network(group: PoolGroup) -> Offer[Collection[Node]] | None:
    if group.is_simple:
        return Offer(0, tuple)
    is_kept = not group.has_cards and not any(
        isinstance(one.op, ops.Fold | ops.PoolDifference) for one in group.gates
    )
    if group.is_held or not (is_kept or group.once(_can_be_swept)):
        return None
    return Offer(group.once(_cost_of_network), tuple)


def _cost_of_enumeration(group: PoolGroup) -> float:
    ways, redraws, alike = 1, 0, most_alike(group.liveness)
    for draw, dice, faces in group.draws:
        sets = sum(comb(faces, size) for size in range(dice + 1)) if alike.get(draw) == 1 else _COUNTLESS
        # Dice that are drawn in place of others make no more hands than there were.
        if draw.args[0] in group.steering:
            redraws += 1
        else:
            ways *= min(comb(dice + faces - 1, dice), sets)
    for node in group.nodes:
        ways *= tuning.USUAL_EXPLOSIONS if isinstance(node.op, ops.Explode) else 1
        redraws += isinstance(node.op, ops.Reroll | ops.Again | ops.Each)
    folds = sum(isinstance(node.op, ops.Fold) for node in group.nodes)
    each = 3 * (len(group.nodes) + folds * group.dice) + 2 * redraws * min(ways, 20)
    # In a body, it is enumerated again beside each state.
    return min(ways, _COUNTLESS) * each * (10 if group.nodes[0] in group.liveness.owner else 1)


def _cost_of_network(group: PoolGroup) -> float:
    dice, faces, bounds = group.dice, group.faces, group.liveness.bounds
    kept = [
        _kept(gate, dice) for gate in group.gates if not isinstance(gate.op, ops.Fold | ops.PoolDifference)
    ]
    if not group.gates:
        once = faces * dice
    elif not group.once(_can_be_swept):
        once = 3 * faces * dice * prod(comb(faces + number, number) for number in kept)
    else:
        folds = [gate.op for gate in group.gates if isinstance(gate.op, ops.Fold)]
        states = prod(dice + 1 if fold.by_counts else faces * dice for fold in folds) * (1 + sum(kept))
        once = faces * dice * dice * states // 2
    sizes = [
        2 if isinstance(one.op, ops.Selector) else 1 + min(bounds.size(one), faces**2 / 2)
        for one in group.steering
    ]
    sizes += [
        tuning.USUAL_EXPLOSIONS for node in group.nodes if group.steering and isinstance(node.op, ops.Explode)
    ]
    return float(min(prod(sizes), _COUNTLESS) * (100 * len(group.nodes) + min(once, _COUNTLESS)))


def _kept(gate: Node, dice: int) -> int:
    number = gate.args[-1].known(int)
    return dice // 2 if number is None else max(min(number, dice - number), 0)


def _can_be_swept(group: PoolGroup) -> bool:
    """Whether its gates all take the faces in one order, and no die changes between two of them."""
    unsized: set[Node] = set()
    ordered: set[Node] = set()
    changed: set[Node] = set()
    ways = {True, False}
    for node in group.nodes:
        op = node.op
        if is_gate(node) and not changed.isdisjoint(node.args):
            return False
        if isinstance(op, ops.Keep):
            ways &= {op.high} if node.args[0] in unsized else {True, False}
        elif is_gate(node):
            ways &= {True, not op.either_way} if isinstance(op, ops.Fold | ops.PoolDifference) else {False}
        is_discard = isinstance(op, ops.Reroll) and node in group.liveness.decks
        if not isinstance(op, SizedJoin) and (
            not keeps_size(node) or is_discard or not unsized.isdisjoint(node.args)
        ):
            unsized.add(node)
        if node.op.gives_pool and (is_gate(node) or not ordered.isdisjoint(node.args)):
            ordered.add(node)
            if (
                op.draws
                or (isinstance(op, ops.EachDie) and not op.keeps_faces)
                or not changed.isdisjoint(node.args)
            ):
                changed.add(node)
    return bool(ways)
