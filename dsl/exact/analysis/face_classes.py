"""Which faces of a die or deck the questions cannot tell apart. One of them then stands for all."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from functools import cache
from itertools import groupby
from typing import Any

from ...diagnostics import Fault
from ...ir import evaluation, operations as ops
from ...ir.operations import Node
from ...values import Die, Kind
from ..base.context import OddsContext, Ties
from .liveness import SIZED, Liveness
from .pool_sizes import has_limit


class FaceClasses:
    def __init__(self, liveness: Liveness, context: OddsContext) -> None:
        self._liveness, self._limits, self._budget = liveness, context.limits, context.budget
        self._ties = context.ties
        self.standing_for = cache(self._standing_for)
        self.classes = cache(self._classes)
        # What each body gives has no reader among the nodes.
        self._ends = [
            (node, end)
            for node in liveness.nodes
            if isinstance(op := node.op, ops.WithBody)
            for end in (op.body.result, *(op.fields if isinstance(op, ops.Loop) else ()))
        ]

    def _classes(self, kind: Kind) -> dict[Die, int]:
        """How many faces each die stands for."""
        return Counter(map(self.standing_for(kind).__getitem__, kind.faces))

    def _standing_for(self, kind: Kind) -> dict[int, Die]:
        """The die that stands for each of a kind's faces."""
        self._budget.spend(len(kind.faces) / 2 + len(self._liveness.nodes))
        draws = [node for node in self._liveness.nodes if node.op.draws and self._holds(node, kind)]
        alone = {node: self._fixed_by(node) for node in draws if _is_one_die(node)}
        followed = {node for fixed in alone.values() for node in fixed}
        pools = (
            n for n in self._liveness.nodes if n not in followed and any(self._holds(a, kind) for a in n.args)
        )
        readers = list(pools)
        self._budget.spend(len(kind.distinct) * (5 + 3 * len(followed) + len(readers)))
        dice = [kind.die(face) for face in sorted(kind.distinct)]
        in_pools = self._in_pools(dice, readers)
        is_ever_pooled = any(
            not _is_one_die(node) and not isinstance(node.op, ops.WithBody) for node in draws
        )
        # A known card is missed only if that very card was drawn.
        takes = [
            node
            for node in self._liveness.decks
            if isinstance(node.op, ops.Take) and self._holds(node.args[0], kind)
        ]
        laid = [node.args[0].known(tuple) for node in takes]
        first: dict[Hashable, Die] = {}
        found = {}
        for die in dice:
            seen = [
                part for draw, fixed in alone.items() for part in self._alone(draw, fixed, die, in_pools[die])
            ]
            seen.append(
                any(cards is None or die.drawn in [card.drawn for card in cards] for cards in laid) and die
            )
            found[die.drawn] = first.setdefault((*seen, is_ever_pooled and in_pools[die]), die)
        return found

    def _holds(self, pool: Node, kind: Kind) -> bool:
        kinds = self._liveness.kinds(pool)
        return kind in kinds or (SIZED in kinds and not kind.ruleset)

    def _in_pools(self, dice: list[Die], readers: list[Node]) -> dict[Die, Hashable]:
        """All that can be seen of a die that lies among others."""
        others = [node for node in readers if not isinstance(node.op, ops.ChooseDice)]
        if self._ties is Ties.FREE:
            readers = others
        elif self._only_breaks_ties(dice, readers):
            # Then faces in a row that nothing else tells apart are one, as they keep their order.
            runs = groupby(dice, lambda die: [_seen(node, die) for node in others])
            return {die: at for at, (_, run) in enumerate(runs) for die in run}
        seen = {die: tuple([_seen(node, die) for node in readers]) for die in dice}
        if not any(_sorts(node) for node in readers):
            return dict(seen)
        # Between equal numbers the symbols decide which is kept, and that may show.
        by_number = defaultdict(set)
        for die, marks in seen.items():
            by_number[die.face].add(marks)
        is_mixed = (
            len({k for node in readers for a in node.args for k in self._liveness.kinds(a) if k.numbers}) > 1
        )
        is_mixed |= any(map(_turns, readers))
        return {
            die: die if is_mixed or len(by_number[die.face]) > 1 else (die.face, seen[die]) for die in dice
        }

    def _only_breaks_ties(self, dice: list[Die], readers: list[Node]) -> bool:
        """Whether their order matters only to a choice among them alone, with none locked or exploded."""
        sorting = [node for node in readers if _sorts(node)]
        if self._ties is Ties.NAMED or not sorting or dice[0].kind.symbols:
            return False
        laid = (
            die
            for node in self._liveness.nodes
            for arg in node.args
            if arg.is_pool
            for die in arg.known(tuple) or ()
        )
        if any(die.locked or die.exploded for die in laid) or any(map(_may_mark, self._liveness.nodes)):
            return False
        return all(
            isinstance(n.op, ops.ChooseDice) and self._liveness.kinds(n) == {dice[0].kind} for n in sorting
        )

    def _fixed_by(self, draw: Node) -> list[Node]:
        """The nodes that one die's face settles, as `total(1card) == 14`."""
        fixed = {draw: None}
        for node in self._liveness.nodes:
            varying = [arg for arg in node.args if not arg.is_constant]
            if isinstance(node.op, ops.Pure) and varying and all(arg in fixed for arg in varying):
                fixed[node] = None
        return list(fixed)

    def _alone(self, draw: Node, fixed: list[Node], die: Die, in_pools: Hashable) -> Iterator[Hashable]:
        """All that can be seen of a die that is drawn alone."""
        values: dict[Node, Any] = {draw: (die,)}
        for node in fixed[1:]:
            assert isinstance(node.op, ops.Pure)
            try:
                values[node] = evaluation.function(node.op, self._limits)(
                    *(values.get(a, a.known(object)) for a in node.args)
                )
            except Fault:
                yield die
                return
        liveness = self._liveness
        owner = liveness.owner.get(draw)
        leaving = {*liveness.wanted, *(end for node, end in self._ends if node is not owner)}
        if owner and isinstance(op := owner.op, ops.WithBody):
            leaving.add(op.body.result)
            if isinstance(op, ops.Loop):
                inputs = zip(op.state, op.fields, strict=False)
                leaving.update(field for given, field in inputs if given in liveness.live)
                # A field of a round that is not the last is never seen.
                if values.get(op.body.result) is not False:
                    leaving.update(op.fields[index] for index in liveness.fields[owner])
        for node, value in values.items():
            readers = liveness.readers.get(node, ())
            if node in leaving or any(r not in values or (r.guard and r.guard[0] is node) for r in readers):
                if node.is_pool:
                    yield tuple([(in_pools, new.face - die.face, new.locked, new.kind) for new in value])
                    # What is known of this die says nothing of another that it has led to.
                    yield (
                        any((new.kind, new.face, new.side) != (die.kind, die.face, die.side) for new in value)
                        and die
                    )
                else:
                    yield value
            else:
                yield None


def _is_one_die(node: Node) -> bool:
    return isinstance(node.op, ops.Draw) and node.args[0].known(int) == 1 and node.args[1].is_constant


def _sorts(node: Node) -> bool:
    return has_limit(node) or isinstance(node.op, ops.Keep | ops.PoolDifference | ops.ChooseDice)


def _may_mark(node: Node) -> bool:
    """Whether a die may come out locked, exploded or with another number."""
    op = node.op
    if isinstance(op, ops.EachDie):
        return op.keeps_all or not op.keeps_faces
    return isinstance(op, ops.Explode | ops.Each) or (isinstance(op, ops.Lay) and bool(op.exploded))


def _turns(node: Node) -> bool:
    """Whether it gives a die another number."""
    op = node.op
    return (
        not op.keeps_faces
        if isinstance(op, ops.EachDie)
        else isinstance(op, ops.Each) or op == ops.Explode(True)
    )


def _seen(node: Node, die: Die) -> Hashable:
    op, number = node.op, (die.face, die.is_blank)
    if isinstance(op, ops.Join | ops.SelectPool | ops.Again | ops.Repeat | ops.Loop | ops.Take):
        return None
    if op.needs_whole_pool or isinstance(op, ops.Score | ops.Each):
        return number
    values: list[Any] = [arg.value for arg in node.args[1 : 2 if op.draws else None] if arg.is_constant]
    if len(values) < len(node.args[1 : 2 if op.draws else None]):
        return die
    if isinstance(op, ops.Tally):
        return op.points(die, *values)
    if isinstance(op, ops.EachDie):
        new = op.change(die, *values)
        return _turns(node) and number, new and new.locked
    return _turns(node) and number, values[0].matches(die)
