"""A roll that has come to a choice."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from ..diagnostics import DiceError, Fault
from ..ir import decisions, operations as ops
from ..ir.decisions import RollPosition
from ..ir.operations import Node
from ..limits import Limits
from ..play import StepOffer
from ..values import Datum, Dice, Die, Faces, Kind, Pile, spell

# The number or the list's place that was chosen; of dice, their places in the pool.
Pick = int | tuple[int, ...]

# What it takes to list one set of dice and word it, in units of work on odds.
_UNITS_PER_HANDFUL = 100


class Running(NamedTuple):
    """A program or a round that is running, and the node that it has come to."""

    nodes: Sequence[Node]
    at: Node
    slots: list[Any]
    slot_of: Mapping[Node, int]


class Waiting(DiceError):
    """A choice, raised if there is no answer. Its `frames` go from the whole program inwards."""

    def __new__(cls, *_: Any) -> Waiting:
        return Exception.__new__(cls)

    def __init__(
        self,
        node: Node,
        given: list[Datum],
        piles: Mapping[Kind, Pile],
        frames: Sequence[Running],
        limits: Limits,
    ) -> None:
        super().__init__(node.diagnostic(Fault("this roll has come to a choice, and has no answer for it")))
        self.node, self.given, self.piles = node, given, piles
        self.frames = frames
        self._most_handfuls = min(decisions.MOST_OPTIONS, limits.odds_work // _UNITS_PER_HANDFUL)
        # The plainest name of the die in each place, once it has been asked for.
        self.names: dict[int, int | str] = {}

    @property
    def places(self) -> list[RollPosition]:
        """From the choice outwards."""
        return [
            RollPosition(nodes, at, {node: slots[slot] for node, slot in slot_of.items()})
            for nodes, at, slots, slot_of in reversed(self.frames)
        ]

    @property
    def ask(self) -> str:
        return str(self.given[-1 if self.dice is not None else 0])

    @property
    def offer(self) -> StepOffer | None:
        """If it is whether to take a step."""
        return self.node.op.offer if isinstance(self.node.op, ops.Choose) else None

    @property
    def dice(self) -> Dice | None:
        """Those to choose from, if it is a choice of dice."""
        dice: Any = self.given[0]
        return dice if isinstance(self.node.op, ops.ChooseDice) else None

    @property
    def allowed(self) -> Faces:
        """The numbers or the places in the list; of dice, how many."""
        assert isinstance(self.given[1], Faces)
        return self.given[1]

    @cached_property
    def options(self) -> dict[Pick, Datum]:
        """What each pick gives, in the order that settles ties. Too many handfuls of dice are left out."""
        if self.dice is None:
            labels = self.given[2:]
            return {pick: labels[pick] if labels else pick for pick in decisions.numbers_in(self.allowed)}
        decisions.check_count(self.dice, self.allowed)
        is_few = decisions.count_handfuls(self.dice) <= self._most_handfuls
        return {
            self.places_of(some): some
            for some in (decisions.handfuls(self.dice, self.allowed) if is_few else ())
        }

    def places_of(self, some: Dice) -> tuple[int, ...]:
        """Of like dice, the first are taken."""
        return tuple(sorted([at for die, count in Counter(some).items() for at in self._alike[die][:count]]))

    @cached_property
    def _alike(self) -> dict[Die, list[int]]:
        places = defaultdict(list)
        for place, die in enumerate(self.dice or ()):
            places[die].append(place)
        return places

    @property
    def only(self) -> Pick | None:
        """Its option, if it has just one."""
        if self.dice is None:
            return next(iter(self.options)) if len(self.options) == 1 else None
        first, *others = (count for count in range(len(self.dice) + 1) if self.allowed.has(count))
        is_settled = not others and (first in (0, len(self.dice)) or len(set(self.dice)) == 1)
        return tuple(range(first)) if is_settled else None

    def allows(self, pick: Pick) -> bool:
        if self.dice is None or isinstance(pick, int):
            return self.dice is None and pick in self.options
        return (
            self.allowed.has(len(pick))
            and len(set(pick)) == len(pick)
            and set(pick) <= set(range(len(self.dice)))
        )


Chooser = Callable[[Waiting], Pick]


def places_of(some: Dice, dice: Dice) -> tuple[int, ...]:
    left: list[object] = list(dice)
    for die in some:
        left[left.index(die)] = None
    return tuple(place for place, die in enumerate(left) if die is None)


def label_of(answer: Any) -> str:
    """As a player would type it."""
    if isinstance(answer, tuple):
        return " ".join(map(spell, answer)) or "none"
    return ("yes" if answer else "no") if isinstance(answer, bool) else spell(answer)


def stop(waiting: Waiting) -> Pick:
    raise waiting
