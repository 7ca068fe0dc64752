"""Copy nodes, bodies and all, with other nodes standing in for some of their arguments."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress

from attrs import evolve

from ..diagnostics import Fault
from ..limits import Limits
from . import evaluation, operations as ops
from .operations import Body, Node, constant


class Copier:
    """What becomes known is worked out, a branch that cannot be taken is left out, and no offer is taken up.

    `outside` gives the copy of a node that has not been copied. `arranged` may reorder each body.
    """

    def __init__(
        self,
        limits: Limits,
        outside: Callable[[Node], Node] = lambda node: node,
        arranged: Callable[[Sequence[Node]], Iterable[tuple[Node, tuple[Node, int] | None]]] | None = None,
    ) -> None:
        self.copies: dict[Node, Node] = {}
        self._limits, self._outside, self._arranged = limits, outside, arranged

    def copy_of(self, node: Node) -> Node:
        return node if node.is_constant else self.copies.get(node) or self._outside(node)

    def copied(self, nodes: Sequence[Node]) -> list[Node]:
        copies: list[Node] = []
        for node, guard in (
            self._arranged(nodes) if self._arranged else ((node, node.guard) for node in nodes)
        ):
            if not isinstance(node.op, ops.Note):
                self.copies[node] = self._copy(node, guard and (self.copy_of(guard[0]), guard[1]), copies)
        return copies

    def _copy(self, node: Node, guard: tuple[Node, int] | None, copies: list[Node]) -> Node:
        if guard and guard[0].is_constant:
            if guard[0].value != guard[1]:
                return constant(None)
            guard = None
        if isinstance(node.op, ops.Choose) and node.op.offer:
            return constant(0)
        op, args = node.op, tuple(map(self.copy_of, node.args))
        if isinstance(op, ops.Select | ops.SelectPool) and (taken := args[0].known(int)) is not None:
            return args[1 + taken]
        # Whether a selector is reached at all is part of its value.
        is_known = all(arg.is_constant for arg in args) and not (guard and isinstance(op, ops.Selector))
        if isinstance(op, ops.Pure) and is_known and not op.draws:
            with suppress(Fault):
                return constant(evaluation.function(op, self._limits)(*(arg.value for arg in args)))
        if isinstance(op, ops.WithBody):
            op, args = self.with_body(op, args)
        copies.append(evolve(node, op=op, args=args, guard=guard))
        return copies[-1]

    def with_body(self, op: ops.WithBody, args: Sequence[Node]) -> tuple[ops.WithBody, tuple[Node, ...]]:
        """`args` are the copies of its own arguments. What the body reads from outside is found anew."""
        own = op.body.inputs[: op.carried if isinstance(op, ops.Loop) else not isinstance(op, ops.Repeat)]
        # Two copies of one body must not share their inputs.
        fresh = [evolve(node) for node in own]
        self.copies.update(zip(own, fresh, strict=True))
        copies = dict.fromkeys(map(self.copy_of, op.body.inputs[len(own) :]))
        outer = [copy for copy in copies if not copy.is_constant]
        nodes = tuple(self.copied(op.body.nodes))
        body = Body(nodes, self.copy_of(op.body.result), (*fresh, *outer))
        if isinstance(op, ops.Loop):
            return evolve(op, body=body, fields=tuple(map(self.copy_of, op.fields))), (
                *args[: op.carried],
                *outer,
            )
        return evolve(op, body=body), (args[0], *outer)
