"""Why a roll gave what it did: the lines that its result counts on, set among the steps of its trace."""

from __future__ import annotations

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from itertools import islice
from math import inf
from typing import NamedTuple

from attrs import evolve, frozen

from ..diagnostics import shorten
from ..ir import operations as ops
from ..ir.operations import Node
from ..ir.primitives import TOTAL
from ..ir.results import ListShape, PoolShape, Program, RatioShape, RecordShape, Shape, SheetShape
from ..values import Datum, plain, spell
from .derivations import UNNAMED, Derivations, is_picked
from .interpreter import Interpreter, Slots
from .phrases import Draft, Phrase
from .provenance import Provenance, is_of_dice, is_typed, worked
from .trace import Place, Step, rounds_shown, spread_labels, title_of

_MOST_ROOTS = 100
_MOST_REASONS = 100
# A loop's rounds are all explained if that takes no more lines than this. Otherwise only the last is.
_MOST_IN_PASSES = 16
_MOST_PASSES = 20
_LONGEST_SAID = 400


@frozen
class Reason:
    """A line of an explanation. `sort` is sum, calculation, count, die, decision, unchanged or said.

    It comes `after` that many steps of the trace, and tells better those at the positions that it `replaces`.
    """

    sort: str
    name: str
    working: str
    value: int | str | None = None
    after: int = 0
    replaces: tuple[int, ...] = ()


class _Told(NamedTuple):
    place: Place
    reason: Reason
    replaces: tuple[Place, ...] = ()


def explanation(
    program: Program, interpreter: Interpreter, slots: Slots, steps: Sequence[tuple[Place, Step]], room: int
) -> tuple[Reason, ...]:
    """It takes about `room` characters of JSON at most. The last lines have the first claim."""
    places = {place: at for at, (place, _) in enumerate(steps)}
    roots = list(islice(_roots(program.result, "", partial(interpreter.value, slots)), _MOST_ROOTS))
    told = _Explainer(program, interpreter, slots, (), roots, places).told()
    order, reasons = list(places), []
    for place, reason, replaces in reversed(sorted(told, key=lambda one: one.place)[-_MOST_REASONS:]):
        replaced = tuple(places[step] for step in replaces if step in places)
        reasons.append(evolve(reason, after=bisect_right(order, place), replaces=replaced))
        if (room := room - len(ascii(reasons[-1])) - 30) < 0:
            reasons.pop()
            break
    return tuple(reversed(reasons))


def _roots(shape: Shape, name: str, value_of: Callable[[Node], Datum]) -> Iterator[tuple[str, Node]]:
    match shape:
        case Node():
            yield name, shape
        case RatioShape():
            yield name, shape.told
        case PoolShape(dice, _, shown):
            yield name, shown or dice
        case ListShape(items):
            for item in items:
                yield from _roots(item, "", value_of)
        case RecordShape() if not isinstance(shape, SheetShape):
            for field, item in shape.present(value_of):
                yield from _roots(item, f"{name}.{field}" if name else field, value_of)


class _Explainer:
    """One run of the program, or one pass through a body, which lies `at` a place in the trace."""

    def __init__(
        self,
        program: Program,
        interpreter: Interpreter,
        slots: Slots,
        at: Place,
        roots: list[tuple[str, Node]],
        steps: dict[Place, int],
    ) -> None:
        self._program, self._interpreter, self._slots, self._at = program, interpreter, slots, at
        self._roots, self._steps = roots, steps
        self._provenance = provenance = Provenance(interpreter, slots, program.names, program.wording)
        self._asides = [(n, node) for n, node in program.wording.asides[:_MOST_ROOTS] if not at]
        fields: dict[Node, str] = {}
        for name, node in (*roots, *self._asides):
            if name and not node.is_pool and provenance.value(node) is not None:
                fields.setdefault(provenance.origin(node).node, name)
        reads = [
            arg
            for node in provenance.places
            if not isinstance(node.op, ops.Note | ops.Aim)
            for arg in node.args
        ]
        uses = Counter([*reads, *(node for _, node in roots)])
        shared = {node for node, count in uses.items() if count > 1}
        self._labels = {**program.labels, **spread_labels(interpreter, program.labels)}
        self._derivations = Derivations(
            provenance, program.wording, self._labels, fields, shared, self._scored
        )

    def _scored(self, node: Node) -> list[int]:
        assert isinstance(node.op, ops.Score)
        inner, passes = self._interpreter.bodies[node], self._interpreter.detail(self._slots, node)
        return [inner.value(slots, node.op.body.result) for slots in passes[:_MOST_ROOTS]]

    def told(self, ending: Iterable[Draft] = ()) -> list[_Told]:
        wanted = [*self._of_steps(), *self._of_result(), *self._of_asides(), *ending]
        retellable: dict[tuple[str, Node], list[Place]] = {}
        for node, place in self._provenance.places.items():
            if isinstance(node.op, ops.Note | ops.Keep) and not isinstance(node.op, ops.Say | ops.Quotient):
                use = "keep" if isinstance(node.op, ops.Keep) else "add" if len(node.args) == 1 else "total"
                if use != "keep" or self._derivations.is_reading(node):
                    retellable.setdefault((use, node.args[0]), []).append((*self._at, place, inf))
        told = []
        for line, after in _said_once(_in_order(wanted)).items():
            replaces = sorted(place for use in line.working.retells for place in retellable.pop(use, ()))
            told.append(_Told((*self._at, after, inf, 0), _reason(line), tuple(replaces)))
        bodies = [node for node in self._provenance.places if isinstance(node.op, ops.Repeat | ops.Loop)]
        return [*told, *(one for node in bodies[-_MOST_PASSES:] for one in self._of_body(node))]

    def _of_result(self) -> Iterator[Draft]:
        for name, node in self._roots:
            if node.is_pool or self._provenance.value(node) is None:
                continue
            origin = self._provenance.origin(node)
            yield from self._derivations.conditions.lines(origin.selectors)
            if not (line := self._derivations.line(origin)):
                if not name and origin.name and origin.selectors and not is_of_dice(origin.node):
                    yield Draft("die", "", Phrase(self._derivations.operand(node).text), place=inf)
            elif name and not line.value and not line.working.tells and line.sort != "given":
                yield from (need for need in line.working.needs if need.value)
            elif _is_evident(line, origin.node, name):
                yield from line.working.needs
            else:
                yield line

    def _of_asides(self) -> Iterator[Draft]:
        """What a roll on the way counted still happened, though the result does not read it."""
        for _, node in self._asides:
            origin = self._provenance.origin(node) if self._provenance.value(node) else None
            if origin and (line := self._derivations.line(origin)) and line.sort == "count":
                yield line

    def _of_steps(self) -> Iterator[Draft]:
        """Why each step was taken, and where its numbers come from."""
        shown = [(node, place) for node, place in self._provenance.places.items() if node.shown]
        for node, place in shown[-_MOST_ROOTS:]:
            if isinstance(node.op, ops.Say):
                parts = (spell(plain(self._provenance.value(arg)))[:_LONGEST_SAID] for arg in node.args)
                yield Draft("said", "", Phrase(shorten("".join(parts), _LONGEST_SAID)), None, place)
            if isinstance(node.op, ops.Note):
                continue
            if node.op.draws and node.guard:
                yield from self._derivations.conditions.lines(node.guard[:1])
            if is_typed(node) or node.op.draws or (*self._at, place, inf) in self._steps:
                for arg in node.args:
                    yield from () if arg.is_pool else self._derivations.reasons_for(arg)
            is_change = isinstance(node.op, ops.Reroll | ops.Explode | ops.EachDie | ops.Keep)
            if is_change and is_typed(node) and self._is_unchanged(node, place):
                title = title_of(node.op, [self._provenance.value(arg) for arg in node.args])
                label = self._labels.get(node)
                words = Phrase("no die matches" if node.op.draws else "changes nothing")
                yield Draft("unchanged", f"{label}: {title}" if label else title, words, None, place)

    def _is_unchanged(self, node: Node, place: int) -> bool:
        is_same = self._provenance.value(node) == self._provenance.value(node.args[0])
        return is_same and not (node.op.draws and self._interpreter.detail(self._slots, node))

    def _of_body(self, node: Node) -> list[_Told]:
        op, inner = node.op, self._interpreter.bodies[node]
        assert isinstance(op, ops.Repeat | ops.Loop)
        passes, at = self._interpreter.detail(self._slots, node), (*self._at, self._provenance.places[node])
        if isinstance(op, ops.Loop):
            shown = rounds_shown(op, inner, passes)
            each = [self._of_round(op, inner, slots, (*at, n), slots is passes[-1]) for n, slots in shown]
        else:
            roots = [("", op.body.result)]
            few = enumerate(passes if len(passes) <= _MOST_PASSES and len(self._at) < 4 else ())
            each = [
                _Explainer(self._program, inner, slots, (*at, n), roots, self._steps).told()
                for n, slots in few
            ]
        if isinstance(op, ops.Repeat) or not each[-1] or sum(map(len, each)) <= _MOST_IN_PASSES:
            return [one for told in each for one in told]
        # The earlier rounds keep only their dice, what they say, and the step that ends them.
        *earlier, (*last, final) = each
        unsaid = [one for told in earlier for one in told]
        spare = tuple(place for one in unsaid for place in one.replaces if len(place) > len(at) + 2)
        said = [one._replace(replaces=()) for one in unsaid if one.reason.sort == "said"]
        return [*said, *last, final._replace(replaces=spare + final.replaces)]

    def _of_round(
        self, loop: ops.Loop, inner: Interpreter, slots: Slots, at: Place, is_last: bool
    ) -> list[_Told]:
        """The fields that it changed, and for the last round why it is the last."""
        if len(at) > 4:
            return []
        before = [inner.value(slots, node) for node in loop.state]
        after, roots = [inner.value(slots, node) for node in loop.fields], []
        for name, places in loop.parts:
            first, last = places[0], places[-1]
            if last != loop.carried - 1 and before[first : last + 1] != after[first : last + 1]:
                pair = loop.fields[first], loop.fields[last]
                roots.append((name, self._program.wording.quotients.get(pair, pair[0])))
        carried = dict(zip(loop.body.inputs, loop.names[: loop.carried], strict=False))
        program = evolve(self._program, names={**self._program.names, **carried})
        run = _Explainer(program, inner, slots, at, roots[:_MOST_ROOTS], self._steps)
        why = run._derivations.conditions.why(loop.body.result) if is_last else Phrase()
        told = run.told([Draft("decision", "stops", why, None, len(inner.nodes))] * bool(why.text))
        named = [evolve(one.reason, name=f"round {at[-1]:,}: {one.reason.name}".rstrip(": ")) for one in told]
        is_told = {name for name, _ in roots} <= {one.reason.name for one in told}
        ends = [((*at, inf),) * (is_told and one is told[-1]) for one in told]
        return [
            _Told(one.place, r, one.replaces + end) for one, r, end in zip(told, named, ends, strict=True)
        ]


def _is_evident(line: Draft, node: Node, name: str) -> bool:
    """Whether it only gives one die, or adds up the dice above it or the numbers that were typed."""
    if line.sort == "die":
        return not is_picked(line)
    is_bare = worked(node).op is TOTAL or not is_of_dice(node)
    return is_bare and not name and not any(map(str.isalpha, line.working.text))


def _reason(line: Draft) -> Reason:
    name, text, value = line.name or UNNAMED.get(line.sort, "result"), line.working.text, line.value
    if not line.name and line.sort == "count":
        text = text.removeprefix("count ")
    if not line.name and type(value) is bool:
        value = None
    if isinstance(value, Fraction):
        value = plain(value)
    if not isinstance(value, int | None):
        value = shorten(spell(plain(value)), 200)
    return Reason(line.sort, shorten(name, 60), text, value)


def _said_once(lines: dict[Draft, float]) -> dict[Draft, float]:
    """A rule may make one test twice. A line for it that gives nothing yields to one that does."""

    def test(line: Draft) -> Hashable:
        return line.working.text, line.working.needs or lines[line]

    giving = {test(line) for line in lines if line.name and line.value}
    kept: dict[Hashable, Draft] = {}
    for line in lines:
        is_spare = line.sort == "decision" and not (line.name and line.value) and test(line) in giving
        if line.sort != "given" and not is_spare:
            kept.setdefault((test(line), line.name, line.value), line)
    return {line: lines[line] for line in kept.values()}


def _in_order(wanted: Iterable[Draft]) -> dict[Draft, float]:
    """Each line after those that it needs, with the place at which it can be told."""
    places: dict[Draft, float] = {}
    waiting = [(line, False) for line in reversed([*wanted])]
    while waiting:
        line, is_ready = waiting.pop()
        if is_ready:
            places[line] = max([line.place, *(places[need] for need in line.working.needs)])
        elif line not in places:
            waiting += [(line, True), *((need, False) for need in reversed(line.working.needs))]
    return places
