"""Which pools hold the same number of dice whatever those show."""

from __future__ import annotations

from ...ir import operations as ops
from ...ir.operations import Node


def keeps_size(node: Node) -> bool:
    """Whether the number of dice that it gives follows from the numbers that it is given."""
    op = node.op
    if isinstance(op, ops.EachDie):
        return op.keeps_all
    return not (
        isinstance(op, ops.PoolDifference | ops.ChooseDice) or op == ops.Explode(False) or has_limit(node)
    )


def has_limit(node: Node) -> bool:
    """Whether it rerolls only so many dice, and so must sort them."""
    return isinstance(node.op, ops.Reroll) and not (node.args[3].is_constant and node.args[3].value is None)


def is_gate(node: Node) -> bool:
    """Whether it needs all the dice of a pool at once."""
    return node.op.needs_whole_pool or has_limit(node)


def known_size(pool: Node) -> int | None:
    """The number of its dice, if the text alone says that."""
    sizes: dict[Node, int | None] = {}
    waiting = [pool]
    while waiting:
        if unsized := [arg for arg in waiting[-1].args if arg.is_pool and arg not in sizes]:
            waiting += unsized
        else:
            node = waiting.pop()
            sizes[node] = _size(node, [sizes[arg] for arg in node.args if arg.is_pool])
    return sizes[pool]


def _size(node: Node, given: list[int | None]) -> int | None:
    op, known = node.op, [size for size in given if size is not None]
    if isinstance(op, ops.Constant | ops.Draw | ops.Repeat):
        return len(node.known(tuple) or ()) if node.is_constant else node.args[0].known(int)
    if len(known) < len(given):
        return None
    if isinstance(op, ops.Keep) and (number := node.args[1].known(int)) is not None:
        return max(known[0] - number, 0) if op.drops else min(known[0], number)
    is_kept = isinstance(op, ops.EachDie | ops.Again | ops.Explode) and keeps_size(node)
    return sum(known) if is_kept or isinstance(op, ops.Join | ops.Reroll) else None
