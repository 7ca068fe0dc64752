"""Warnings about a program that works, but cannot do what it seems to say.

Each pool is followed as the dice that it could hold. Where that is not known, nothing is said.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import product
from math import inf
from typing import Any, NamedTuple

from ..diagnostics import Diagnostic, shorten
from ..program import operations as ops
from ..program.operations import Node
from ..program.primitives import ADD, COMPARISONS, COUNT, IN, MAX, MIN, SUBTRACT, TOTAL
from ..program.sites import Frame
from ..values import EVERY_FACE, RESULT, Die, Faces, Kind

# A larger die is tried only at its ends, and where some range of faces starts or stops.
_FEW_SIDES = 30
_MOST_DICE = 300
_TESTS = frozenset({IN, *COMPARISONS.values()})


class _Could(NamedTuple):
    """`fewest` is None if the number of dice cannot be told. `frames` has the calls that drew them."""

    dice: frozenset[Die] | None
    fewest: int | None
    frames: frozenset[Frame | None] = frozenset()


def surprises(nodes: Sequence[Node]) -> list[Diagnostic]:
    if not any(map(_may_surprise, ops.with_bodies(nodes))):
        return []
    return list(dict.fromkeys(_Foresight(nodes).warnings()))


def _may_surprise(node: Node) -> bool:
    return bool(node.site and not node.site.span.source.shipped and (_picked(node) or node.op in _TESTS))


def _picked(node: Node) -> Faces | None:
    """The faces that it picks dice by, if the text spells them out. Every die has a top and a bottom."""
    op, args = node.op, node.args
    picks = op is COUNT or isinstance(op, ops.Reroll | ops.Explode)
    if not (picks or (isinstance(op, ops.EachDie) and op.keeps_faces and len(args) > 1)):
        return None
    faces = args[1].known(Faces)
    return faces if faces and (faces.edges or faces.symbols) and faces != EVERY_FACE else None


class _Foresight:
    def __init__(self, nodes: Sequence[Node]) -> None:
        self._nodes = ops.with_bodies(nodes)
        ranges = {faces for node in self._nodes for arg in node.args if (faces := arg.known(Faces))}
        self._edges = {
            int(edge) - step for r in ranges for edge in r.edges if abs(edge) != inf for step in (0, 1)
        }
        self._counted = {node.args[0] for node in self._nodes if node.op is COUNT}
        self._pools: dict[Node, _Could] = {}
        self._spans: dict[Node, tuple[int, int] | None] = {}

    def warnings(self) -> Iterator[Diagnostic]:
        for node in self._nodes:
            if node.op.gives_pool:
                could = self._follow(node)
                is_few = could.dice is None or len(could.dice) <= _MOST_DICE
                self._pools[node] = could if is_few else could._replace(dice=None)
            else:
                self._spans[node] = self._span_of(node)
            site = node.site if node.site and not node.site.span.source.shipped else None
            if site and (found := self._unmatched(node) or self._passes_when_empty(node)):
                yield site.warning(*found)

    def _could(self, pool: Node) -> _Could:
        if (laid := pool.known(tuple)) is not None:
            # They might have fallen otherwise, and the same text should suit any of those rolls.
            fresh = self._fresh({die.kind for die in laid})
            return _Could(fresh and fresh.union(laid), len(laid) or None)
        return self._pools.get(pool, _Could(None, None))

    def _fresh(self, kinds: set[Kind]) -> frozenset[Die] | None:
        if RESULT in kinds or len(self._edges) > _MOST_DICE or any(map(_is_irregular, kinds)):
            return None
        tried = {kind: (*kind.ends, *self._edges) if _is_large(kind) else kind.faces for kind in kinds}
        return frozenset(k.die(face) for k, faces in tried.items() for face in faces if face in k.distinct)

    def _follow(self, node: Node) -> _Could:
        op, args = node.op, node.args
        if isinstance(op, ops.Draw):
            kind, count = args[1].known(Kind), self._span(args[0])
            frame = frozenset([node.site.frame if node.site else None])
            kinds = set() if count == (0, 0) or not kind else {kind}
            return _Could(self._fresh(kinds) if kind else None, count and max(count[0], 0), frame)
        parts = [self._could(arg) for arg in args if arg.is_pool]
        if isinstance(op, ops.Join | ops.SelectPool):
            dice, sizes = [part.dice for part in parts], [part.fewest for part in parts]
            fewest = (sum if isinstance(op, ops.Join) else min)([size or 0 for size in sizes])
            union = None if None in dice else frozenset(die for some in dice for die in some or ())
            frames = frozenset(frame for part in parts for frame in part.frames)
            return _Could(union, None if None in sizes else fewest, frames)
        if not parts or isinstance(op, ops.WithBody):
            return _Could(None, None)
        before = parts[0]
        if isinstance(op, ops.Keep):
            asked = self._span(args[1])
            if before.fewest is None or asked is None:
                return before._replace(fewest=None)
            return before._replace(
                fewest=max(before.fewest - asked[1], 0) if op.drops else min(before.fewest, asked[0])
            )
        if op.needs_whole_pool:
            return before._replace(fewest=0)
        if before.dice is None or not all(arg.is_constant for arg in args[1:]):
            may_lose = isinstance(op, ops.EachDie) and not op.keeps_all
            is_same = isinstance(op, ops.EachDie) and op.keeps_faces
            return _Could(before.dice if is_same else None, 0 if may_lose else before.fewest, before.frames)
        return self._changed(op, before, before.dice, [arg.value for arg in args[1:]])

    def _changed(self, op: ops.Operation, before: _Could, dice: frozenset[Die], values: list[Any]) -> _Could:
        kinds = {die.kind for die in dice}
        if isinstance(op, ops.EachDie):
            changed = {op.change(die, *values) for die in dice}
            is_told = op.keeps_faces or not any(map(_is_large, kinds))
            # `of` takes whole kinds, so what is left of a pool is rarely a matter of chance.
            fewest = before.fewest if None not in changed else 0 if op.by_face else None
            return _Could(frozenset(filter(None, changed)) if is_told else None, fewest, before.frames)
        fresh = self._fresh(kinds)
        if fresh is None or (op == ops.Explode(True) and any(die.face < 1 or die.side for die in fresh)):
            return before._replace(dice=None)
        after = dice | fresh
        if op == ops.Explode(True):
            exploding = {die for die in fresh if values[0].matches(die)}
            after |= {Die(d.kind, max(n, d.face + 1)) for d in exploding for n in (0, *self._edges)}
            after -= exploding - {Die(d.kind, n) for d in exploding for n in self._edges if n > d.face}
            return before._replace(dice=after if values[1] is None else None)
        if isinstance(op, ops.Reroll) and values[1] and values[2] is None:
            after = frozenset(die for die in after if not values[0].rerolls(die))
        return before._replace(dice=after)

    def _span(self, number: Node) -> tuple[int, int] | None:
        """The least and the most that it can be, or a part of that."""
        known = number.known(int)
        return self._spans.get(number) if known is None else (known, known)

    def _span_of(self, node: Node) -> tuple[int, int] | None:
        op, args = node.op, node.args
        if op is COUNT or op is TOTAL:
            dice, fewest, _ = self._could(args[0])
            if not dice or fewest is None:
                return None
            if op is TOTAL:
                return fewest * min(die.face for die in dice), max(fewest, 1) * max(die.face for die in dice)
            faces = args[1].known(Faces)
            return (fewest if faces and all(map(faces.matches, dice)) else 0), max(fewest, 1)
        spans = [span for arg in args if (span := self._span(arg))]
        if len(spans) < len(args) or not isinstance(op, ops.Compute):
            return None
        if op in (ADD, SUBTRACT, MIN, MAX):
            corners: list[Any] = [op.function(*corner) for corner in product(*spans)]
            return min(corners), max(corners)
        return spans[0] if isinstance(op, ops.Check) and op.bound and len(spans) == 1 else None

    def _unmatched(self, node: Node) -> tuple[str, str] | None:
        if not (faces := _picked(node)):
            return None
        op, (dice, _, frames) = node.op, self._could(node.args[0])
        if not dice:
            return None
        # A rule that counts 10s may well be handed only d6s, and one that picks jokers a deck with none.
        is_handed = node.site and node.site.frame and frames != {node.site.frame}
        if (is_handed and (op is COUNT or faces.symbols)) or _has_none_of(dice, faces):
            return None
        parts = [Faces.between(*run) for run in faces.runs] or [faces] * bool(faces.symbols)
        if not (missed := [part for part in parts if not any(map(part.matches, dice))]):
            return None
        hint = f"{op.name} looks at each die alone, not at their total; to test a total, use if"
        shown = f"they show {', '.join(sorted({str(s) for die in dice for s in die.symbols}))}"
        return f"no die here can show {shorten(str(Faces.union(missed)))}", shown if faces.symbols else hint

    def _passes_when_empty(self, node: Node) -> tuple[str, str] | None:
        op = node.op
        if not isinstance(op, ops.Compute) or op not in _TESTS:
            return None
        for side, other in ((0, 1), (1, 0)):
            total, added = node.args[side], 0
            if total.op is ADD and (flat := total.args[1].known(int)) is not None:
                total, added = total.args[0], flat
            if total.op is not TOTAL or not isinstance((keep := total.args[0]).op, ops.Keep):
                continue
            dice, fewest, _ = self._could(keep)
            if not dice or fewest != 0 or not self._counted.isdisjoint((keep, keep.args[0])):
                continue
            against = (
                [node.args[other].value] if node.args[other].is_constant else self._span(node.args[other])
            )

            def passes(face: int, side: int = side, added: int = added, against: Any = against) -> bool:
                return any(op.function(*(face + added, one)[:: 1 - 2 * side]) for one in against or ())

            # A test that only 0 passes is meant to ask whether any die is left.
            if passes(0) and passes(1) and not any(passes(die.face) for die in dice):
                message = "when no dice are left, this gives 0, and only that 0 passes the test"
                return message, "to ask whether any dice are left, use count(…) > 0"
        return None


def _is_large(kind: Kind) -> bool:
    return len(kind.faces) > (_FEW_SIDES if isinstance(kind.faces, range) else _MOST_DICE)


def _has_none_of(dice: frozenset[Die], faces: Faces) -> bool:
    """Whether a kind lists one of these symbols with a count of 0, which other arguments may raise."""
    return any(
        place not in kind.distinct and not faces.symbols.isdisjoint(symbols)
        for kind in {die.kind for die in dice}
        for place, symbols in enumerate(kind.symbols, 1)
    )


def _is_irregular(kind: Kind) -> bool:
    return _is_large(kind) and bool(kind.symbols or not isinstance(kind.faces, range))
