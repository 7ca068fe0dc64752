"""Every situation that a program with choices can reach, the best play in each, and the odds under it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from fractions import Fraction
from functools import cache
from math import inf
from typing import Any

from ...diagnostics import Advice, DiceError, Fault, InputError
from ...ir.operations import Aim, Node, Operation
from ...names import plural
from ..analysis.bounds import Bounds
from ..base import tuning
from ..base.budget import OverBudget
from ..base.context import OddsContext, TooCoarse
from ..base.numbering import Numbering
from ..base.operations import Decision, LoopWithChoice
from ..distributions.absorbing import Row, absorbed
from ..distributions.factor import Factor
from ..distributions.optimal_policy import BestPlay, Payoff
from ..enumeration.symmetry import Canonical
from ..markov.components import components
from ..markov.transitions import State, Transitions
from .goals import goal_graph
from .segments import Edge, Segment, cut

_NO_GOAL = Fault(
    "the best choice depends on a goal, and this result is no number",
    Advice(
        'say what to make greatest, as in goal="successes - 2 * cost"',
        'say what to make greatest, as in --goal "successes - 2 * cost"',
    ),
    InputError,
)


def _sums(found: dict[Any, int], above: int, below: int) -> tuple[tuple[int, int], ...]:
    """A goal's weighted numerators by denominator. In a branch that is not taken, it has none."""
    sums: dict[int, int] = defaultdict(int)
    for outcome, weight in found.items():
        sums[outcome[below] or 1] += (outcome[above] or 0) * weight
    return tuple(sums.items())


def _payoff(sums: tuple[tuple[int, int], ...], resolved: int, out_of: int) -> Payoff:
    mean = sum((Fraction(total, over * out_of) for over, total in sums), Fraction(0))
    return Payoff(mean, Fraction(resolved, out_of))


class TooManySituations(OverBudget):
    def __init__(self, game: Game) -> None:
        super().__init__("", None)
        self.game = game


class Game:
    """A state is a segment with its inputs; a choice, with that segment's outputs; or an end, with None."""

    def __init__(
        self,
        nodes: Sequence[Node],
        wanted: Sequence[Node],
        canonical: Callable[[Sequence[Node]], Canonical | None],
        context: OddsContext,
    ) -> None:
        self._wanted, self._canonical, self._context = list(dict.fromkeys(wanted)), canonical, context
        self._segments = cut(nodes, self._wanted)
        self._has_loop = any(segment.ends_round for segment in self._segments)
        self._bounds = Bounds(context.limits)
        self._measure(nodes)
        self.states: Numbering[tuple[Segment | None, bool, State]] = Numbering()
        self.options: dict[int, list[int]] = {}
        self._rows: dict[int, Row] = {}
        aims = {aim.op: aim for one in self._segments for aim in one.aims}
        self._aims = list(aims.values())
        self._goal_of = {
            choice: at for at, aim in enumerate(aims) if isinstance(aim, Aim) for choice in aim.choices
        }
        self._payoffs: dict[Operation, dict[int, Payoff]] = {aim: {} for aim in aims}
        self._owners: dict[int, int] = {}
        self._waiting: dict[Segment, list[int]] = defaultdict(list)
        self._steps = cache(self._steps_of)

    def _measure(self, nodes: Sequence[Node]) -> None:
        for node in nodes:
            if isinstance(op := node.op, LoopWithChoice):
                for given, size in op.inputs.items():
                    self._bounds.assume(given, size)
                self._measure(op.nodes)
            self._bounds.add(node)

    # Forwards, to find the situations

    def _number(self, segment: Segment | None, is_choice: bool, values: State) -> int:
        known = len(self.states.items)
        number = self.states.number((segment, is_choice, values))
        if number == known and segment and not is_choice:
            self._waiting[segment].append(number)
        return number

    def _explore(self) -> None:
        budget, waves, payoff = self._context.budget, 0, cache(_payoff)
        self._number(self._segments[0], False, ())
        while self._waiting:
            waves += 1
            if max(waves * tuning.GAME_WAVE_COST, len(self.states.items) * tuning.GAME_STATE_COST) > max(
                budget.units, 10**6
            ):
                raise OverBudget("", None)
            segment = min(self._waiting, key=self._segments.index)
            transitions, onward = self._steps(segment)
            numbers = self._waiting.pop(segment)
            aims = [(aim.op, list(map(segment.outputs.index, aim.args))) for aim in segment.aims]
            for state, (found, out_of) in zip(
                numbers, transitions.of([self.states.items[n][2] for n in numbers]), strict=True
            ):
                budget.spend(2 + len(found) * 0.6)
                row: dict[int, int] = defaultdict(int)
                for outcome, weight in found.items():
                    row[onward(outcome)] += weight
                self._rows[state] = row, out_of
                for aim, places in aims:
                    budget.spend(2 + len(found) * 0.2)
                    self._payoffs[aim][state] = payoff(_sums(found, *places), sum(found.values()), out_of)

    def _steps_of(self, segment: Segment) -> tuple[Transitions, Callable[[State], int]]:
        """What it gives for its inputs, and the state that each outcome leads to."""
        outputs, budget = segment.outputs, self._context.budget
        inputs = {node: self._bounds.size(node) for node in segment.inputs}
        read = [outputs.index(node) for node in segment.reads]
        along = [self._along(way, outputs, segment.end) for way in segment.ways]
        end = segment.end
        kept = [at for at, node in enumerate(outputs) if segment.ways and node in segment.ways[0].to.inputs]
        after: dict[State, dict[Any, int]] = defaultdict(dict)

        canonical = self._canonical(outputs) if end and isinstance(end.op, Decision) else None

        @cache
        def onward(outcome: State) -> int:
            budget.spend(3)
            if canonical and (like := canonical(outcome)) != outcome:
                return onward(like)
            values = [outcome[at] for at in read]
            if end is None:
                return along[0](outcome, []) if along else self._number(None, False, tuple(values))
            op = end.op
            assert isinstance(op, Decision | LoopWithChoice)
            if segment.ends_round and isinstance(op, LoopWithChoice):
                size = 1 + len(op.state)
                return (
                    along[0](outcome, [tuple(values[size:])])
                    if values[0]
                    else self._round(along[1], op, outcome, values[1:size])
                )
            args = values[bool(end.guard) :]
            if end.guard and values[0] != end.guard[1]:
                return along[0](outcome, [op.function(*args)])
            if isinstance(op, LoopWithChoice):
                return self._round(along[1], op, outcome, args)
            try:
                options = op.options(*args)
            except Fault as fault:
                raise end.error(fault) from None
            budget.spend(len(options) / 3)
            number = self._number(segment, True, outcome)
            if op.source not in self._goal_of:
                raise end.error(_NO_GOAL)
            self._owners[number] = self._goal_of[op.source]
            # Many situations share what is left after an option.
            known = after[tuple([outcome[at] for at in kept])]
            for option in [option for option in options if option not in known]:
                budget.spend(2)
                known[option] = along[0](outcome, [option])
            self.options[number] = list(map(known.__getitem__, options))
            return number

        return Transitions(segment.nodes, inputs, outputs, self._context), onward

    def _round(
        self, along: Callable[[State, list[Any]], int], op: LoopWithChoice, outcome: State, values: list[Any]
    ) -> int:
        if any(
            type(value) is int and abs(value) > size
            for value, size in zip(values, op.inputs.values(), strict=False)
        ):
            raise TooCoarse(assumed=inf)
        return along(outcome, values)

    def _along(self, way: Edge, outputs: list[Node], end: Node | None) -> Callable[[State, list[Any]], int]:
        sets = list(way.sets)
        places = [
            len(outputs) + sets.index(node) if node in sets else outputs.index(node) for node in way.to.inputs
        ]

        canonical = self._canonical(way.to.inputs) if end and isinstance(end.op, Decision) else None

        def along(outcome: State, values: list[Any]) -> int:
            every = (*outcome, *values)
            inputs = tuple([every[at] for at in places])
            return self._number(way.to, False, canonical(inputs) if canonical else inputs)

        return along

    # Backwards, to play them

    def solve(self) -> None:
        budget = self._context.budget
        try:
            self._explore()
            size = len(self.states.items)
            if self._has_loop:
                budget.spend(size + sum(map(len, map(self._following, range(size)))) / 8)
                for part in components(0, self._following):
                    if len(part) > 1 or part[0] in self._following(part[0]):
                        self._refuse_endless(part)
                        aims = (
                            self._aims[self._owners[one]] for one in part if self.options.get(one, [])[1:]
                        )
                        self._refuse_several(part, {aim.site and aim.site.span for aim in aims})
            graph = goal_graph(
                self._rows, self.options, self._owners, [*self._payoffs.values()], size, budget
            )
            for part in graph.parts if len(self._aims) > 1 else ():
                self._refuse_several([node % size for node in part], {node // size for node in part})
            sizes = (
                1 if getattr(aim.op, "is_chance", False) else self._bounds.size(aim.args[0])
                for aim in self._aims
            )
            self._play = BestPlay(
                graph, int(min(max(sizes, default=0), self._context.limits.number)), self._context
            )
        except OverBudget as over:
            raise (
                TooManySituations(self) if len(self.states.items) > 200 or not over.doing else over
            ) from None

    def pick(self, state: int) -> int:
        """The place of the best option of a choice."""
        return self._play.picks[self._owners[state] * len(self.states.items) + state]

    def worths(self, state: int) -> list[Fraction]:
        """Of the options of a choice, for its own goal."""
        offset = self._owners[state] * len(self.states.items)
        return [self._play.expected_value(offset + option) for option in self.options[state]]

    def _refuse_several(self, part: list[int], goals: Collection[object]) -> None:
        """Each would wait for the other's best play."""
        if len(goals) > 1:
            hint = "give it a last round, such as or rounds == 100"
            raise self._loop_of(part).error(
                Fault("this loop can go in circles, and its choices have different goals", hint)
            )

    def _loop_of(self, states: Collection[int]) -> Node:
        segments = (self.states.items[state][0] for state in sorted(states))
        return next(one.end for one in segments if one and one.ends_round and one.end)

    def _following(self, state: int) -> Sequence[int] | dict[int, int]:
        return self._rows[state][0] if state in self._rows else self.options.get(state, ())

    def _refuse_endless(self, part: list[int]) -> None:
        """Take out the states that must or may lead out. A player can stay among any others for ever."""
        left, size = set(part), 0
        while left and len(left) != size:
            self._context.budget.spend(size := len(left))
            for state in [*left]:
                targets = self._following(state)
                if left.isdisjoint(targets) if state in self.options else not left.issuperset(targets):
                    left.remove(state)
        if left:
            raise self._never_ends(left)

    def _never_ends(self, states: set[int]) -> DiceError:
        why = (
            "if the same choices are made again and again"
            if not states.isdisjoint(self.options)
            else "from some of its states"
        )
        hint = "a loop with a choice must end whatever is chosen; add a way out, such as or rounds == 100"
        return self._loop_of(states).error(Fault(f"this loop never ends {why}", hint))

    def odds(self) -> Factor:
        """Of the wanted nodes together."""
        budget = self._context.budget
        rows = self._rows | {
            state: ({options[self.pick(state)]: 1}, 1) for state, options in self.options.items()
        }
        parts = components(0, lambda state: rows[state][0] if state in rows else ())
        weights, out_of = absorbed(0, rows, parts, budget)
        ends = [self.states.items[end][2] for end in weights]
        return Factor(
            {node: [end[at] for end in ends] for at, node in enumerate(self._wanted)},
            [*weights.values()],
            out_of,
        )

    def choices(self) -> Iterator[tuple[int, Node, dict[Node, Any], Sequence[Any]]]:
        """Each situation with a choice: its state, the choice, what matters there, and the options."""
        outputs = cache(lambda segment: segment.outputs)
        for state in self.options:
            segment, _, outcome = self.states.items[state]
            assert segment and segment.end and isinstance(segment.end.op, Decision)
            values = dict(zip(outputs(segment), outcome, strict=True))
            yield (
                state,
                segment.end,
                values,
                segment.end.op.options(*(values[arg] for arg in segment.end.args)),
            )

    def why_many(self, name_of: Callable[[Node], str]) -> tuple[str, Node | None]:
        by_stretch: dict[Segment, list[State]] = defaultdict(list)
        for segment, is_choice, values in self.states.items:
            if segment and not is_choice:
                by_stretch[segment].append(values)
        segment, states = max(by_stretch.items(), key=lambda item: len(item[1]))
        sizes = {
            name_of(node): len(set(column))
            for node, column in zip(segment.inputs, zip(*states, strict=True), strict=True)
        }
        many = [
            f"{name} takes {plural(sizes[name], 'value')}"
            for name in sorted(sizes, key=sizes.__getitem__, reverse=True)[:3]
            if sizes[name] > 2
        ]
        why = f"the best play, which has {plural(len(self.states.items), 'situation')} so far"
        choice = next(one.end for one in self._segments if one.end and isinstance(one.end.op, Decision))
        return why + f": {', '.join(many)}" * bool(many), choice
