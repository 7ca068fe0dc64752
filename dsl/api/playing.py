"""What the options of a choice are worth to a roll that has come to it, and who answers it."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from contextlib import suppress
from fractions import Fraction
from typing import Any, NamedTuple

from attrs import evolve

from ..diagnostics import Advice, DiceError, Fault, InputError, OddsLimitError, error
from ..exact.base.budget import Budget
from ..ir.decisions import continuation
from ..ir.operations import Aim, Choose, has_choice
from ..ir.results import Program, copied
from ..limits import is_frugal
from ..names import plural
from ..roller.answers import pick_for
from ..roller.choices import Pick, Waiting
from ..roller.draws import Script
from ..roller.interpreter import Interpreter
from ..roller.steps import StepLog, Stop, has_changed

_REMEMBERED = 10_000
# Each choice of a roll solves the rest again.
_ADVICE_PER_ROLL = 3


class Advised(NamedTuple):
    """`worths` has the mean of the goal after each option, with the best play from there on."""

    worths: dict[Pick, Fraction]
    best: Pick


class Adviser:
    """For the rolls of one program. Only what is still to come is solved, so it is quicker than the odds."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self._known: dict[Hashable, tuple[dict[object, Fraction], object]] = {}

    def advise(self, waiting: Waiting, budget: Budget | None = None) -> Advised:
        # It loads FLINT, which rolls do without.
        from ..exact.engine import worths

        program = self._program
        rest = continuation(program, waiting.places, waiting.piles)
        if (found := self._known.get(rest.key)) is None:
            if len(self._known) >= _REMEMBERED:
                self._known.clear()
            found = self._known[rest.key] = worths(program, rest, budget or Budget(program.limits.odds_work))

        def pick(option: object) -> Pick:
            if isinstance(option, tuple):
                return waiting.places_of(option)
            assert isinstance(option, int)
            return option

        return Advised({pick(option): worth for option, worth in found[0].items()}, pick(found[1]))


class Player:
    """Answers the choices of some rolls: from a script, then with the best play if asked to.

    A choice with one option needs no answer, though a script may give it. One that `replays` stops at any
    choice.
    """

    def __init__(
        self,
        answers: Iterable[Any] = (),
        best: bool = False,
        replays: bool = False,
        waits_at_steps: bool = True,
    ) -> None:
        self._replays, self.waits_at_steps = replays, waits_at_steps and not best
        if isinstance(answers, str) or not isinstance(answers, Iterable):
            raise error("choices are a list of answers", help="write them like choices=[True, [6, 6]]")
        self._answers, self._used, self._best = list(answers), 0, best
        self._advising: tuple[Adviser, Budget] | None = None

    def start_roll(self, adviser: Adviser) -> None:
        """A roll's choices share one budget, so that a long one is refused as quickly as its odds."""
        limits = adviser._program.limits
        self._advising = adviser, Budget(limits.odds_work * (1 if is_frugal(limits) else _ADVICE_PER_ROLL))

    def put_back(self, answers: Iterable[Any]) -> None:
        """These come next, for a roll that starts again."""
        self._answers, self._used = [*answers, *self._answers[self._used :]], 0

    def __call__(self, waiting: Waiting) -> Pick:
        op = waiting.node.op
        if isinstance(op, Choose) and op.is_automatic:
            return self._best_pick(waiting)
        if not self._replays and (only := waiting.only) is not None:
            with suppress(Fault):
                for answer in self._answers[self._used : self._used + 1]:
                    pick_for(waiting, answer)
                    self._used += 1
            return only
        if self._used < len(self._answers):
            self._used += 1
            if (pick := pick_for(waiting, self._answers[self._used - 1])) is not None:
                return pick
        elif waiting.offer or not self._best:
            raise waiting
        return self._best_pick(waiting)

    def _best_pick(self, waiting: Waiting) -> Pick:
        if waiting.offer:
            raise Fault(
                "a step has no best answer here", "answer yes or no, or roll it with taking best", InputError
            )
        assert self._advising
        adviser, budget = self._advising
        try:
            return adviser.advise(waiting, budget).best
        except OddsLimitError as past:
            hint = Advice("give the answers with choices=", "give the answers with --choices")
            raise DiceError(*(evolve(one, help=hint) for one in past.diagnostics)) from None

    def check_used_up(self) -> None:
        if left := len(self._answers) - self._used:
            message = (
                f"{plural(left, 'answer')} left over: the roll used {self._used} of {len(self._answers)}"
            )
            raise Fault(message, kind=InputError)


def continued(program: Program) -> Program:
    """For odds: what is left of a program once its past has been played."""
    if not program.past:
        return program
    player = Player()
    player.start_roll(Adviser(program))
    try:
        Interpreter(program.nodes, program.limits).run_with_steps(
            Script((), program.limits, player), StepLog(program.past, stops=True)
        )
    except Stop as end:
        assert isinstance(end.pick, int)
        nodes, _, copy_of = continuation(program, end.waiting.places, end.waiting.piles, end.pick)
    else:
        raise has_changed().at()
    nodes = nodes if has_choice(nodes) else [node for node in nodes if not isinstance(node.op, Aim)]
    return evolve(
        program,
        nodes=tuple(nodes),
        result=copied(program.result, copy_of),
        condition=program.condition and copy_of(program.condition),
        changes=tuple(evolve(one, after=copied(one.after, copy_of)) for one in program.changes),
        has_choice=has_choice(nodes),
        past=None,
    )
