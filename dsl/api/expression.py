"""A checked expression, ready to roll."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property, lru_cache, partial
from typing import TYPE_CHECKING, Any

from ..checker.compiler import compile_tree
from ..checker.follow_ups import is_followed
from ..diagnostics import Fault, Span, error
from ..ir.results import Program
from ..library.ruleset import Scope
from ..limits import Limits
from ..report.roll import Roll, Rollable
from ..roller.choices import Waiting
from ..roller.draws import Draws, Script, Supplied, generator
from ..syntax import tree
from .inputs import DiceArgument, Seed, chance_from, parse_part, scripted, source_of

# Most rolls have no choice, and start sooner without these.
if TYPE_CHECKING:
    from ..report.odds import Odds
    from .playing import Adviser, Player
    from .waiting import WaitingRoll

_CHANCE = generator(None)


class Expression:
    """Made by `compile`. It never changes, so threads can share it."""

    def __init__(
        self,
        source: str,
        expr: tree.Expr,
        scope: Scope,
        limits: Limits,
        values: Mapping[str, Any],
        goal: str | None = None,
        offers_steps: bool = True,
    ) -> None:
        self.source, self._offers_steps = source, offers_steps
        self._expr, self._scope, self._limits, self._values = expr, scope, limits, values
        self._goal, aim = goal, None if goal is None else parse_part(goal, limits)
        self._program = compile_tree(expr, scope, limits, values, goal=aim, offers_steps=offers_steps)
        if self._program.earlier:
            from .stale_rolls import refuse_if_stale

            refuse_if_stale(self._program, scope, values)

    @cached_property
    def _rollable(self) -> Rollable:
        return Rollable(
            self.source, self._program, self._values, partial(is_followed, self._expr, self._scope)
        )

    @cached_property
    def _adviser(self) -> Adviser:
        from .playing import Adviser

        return Adviser(self._program)

    @cached_property
    def _toward(self) -> Callable[[str], Expression]:
        return lru_cache(8)(
            partial(Expression, self.source, self._expr, self._scope, self._limits, self._values)
        )

    def roll(
        self,
        *,
        seed: Seed = None,
        dice: DiceArgument = None,
        choices: Iterable[Any] | None = None,
        best: bool = False,
        goal: str | None = None,
    ) -> Roll:
        """Roll it; `dicewright.roll` explains the arguments."""
        if dice is None and choices is None and goal is None and not self._program.has_choice:
            return self._rollable.roll(Draws(_CHANCE if seed is None else chance_from(seed), self._limits))
        return toward(self, goal)._answered(seed, dice, choices, best, waits_at_steps=False)

    def _answered(
        self, seed: Seed, dice: DiceArgument, choices: Iterable[Any] | None, best: bool, waits_at_steps: bool
    ) -> Roll:
        from .playing import Player

        return self._played(
            (), seed, dice, Player(() if choices is None else choices, best, waits_at_steps=waits_at_steps)
        )

    def start(
        self,
        *,
        seed: Seed = None,
        dice: DiceArgument = None,
        choices: Iterable[Any] | None = None,
        goal: str | None = None,
    ) -> Roll | WaitingRoll:
        """Roll it, to the end or to the first choice or step that needs an answer."""
        from .waiting import or_waiting

        return or_waiting(
            partial(toward(self, goal)._answered, seed, dice, choices, False, waits_at_steps=True)
        )

    def _played(self, past: Sequence[int], seed: Seed, dice: DiceArgument, player: Player) -> Roll:
        """`past` are the draws of a roll that is taken up again."""
        if seed is not None and dice is not None:
            raise error("a roll takes a seed or scripted dice, not both")
        faces = [] if dice is None or callable(dice) else scripted(dice)
        chance = chance_from(seed) if dice is None else None
        if chance:
            # A seed gives the same dice whether or not the roll stopped on the way.
            for _ in past:
                chance()
        then = Supplied(dice, self._limits) if callable(dice) else chance
        draws = Script([*past, *faces], self._limits, player, then)
        roll = roll_with(self, draws, seed)
        check_used_up(draws, self._expr.span)
        return roll

    def _waiting(self, at: Waiting, draws: Draws, first_seed: Seed) -> WaitingRoll:
        from ..storage.waiting_roll import Start
        from .playing import Player
        from .waiting import WaitingRoll, or_waiting

        past, answers = [die.drawn for die in draws.drawn], draws.answers
        unused = (draws.unused or draws.supply) if isinstance(draws, Script) else ()

        def go_on(answer: Any, seed: Seed, dice: DiceArgument) -> Roll | WaitingRoll:
            if seed is None and dice is None:
                seed, dice = first_seed, unused or None
            return or_waiting(partial(self._played, past, seed, dice, Player([*answers, answer])))

        return WaitingRoll(self._rollable, self._adviser, at, draws, Start(self._values, self._goal), go_on)

    def odds(
        self,
        *,
        given: str | None = None,
        joint: Sequence[str] = (),
        sample: int | None = None,
        seed: Seed = None,
        goal: str | None = None,
        policy: bool = False,
    ) -> Odds:
        """Its odds; `dicewright.odds` explains the arguments."""
        from ..report.odds import Odds
        from .questions import Question, answer

        question = Question(given, joint, sample, seed, goal=goal, policy=policy)
        sources = {self.source: self._expr}
        # Odds leave the steps untaken, so they need a program that offers none.
        program = None if self._program.steps and self._offers_steps else self._program
        return Odds(answer(sources, self._scope, self._limits, self._values, question, program))

    def __repr__(self) -> str:
        return f"<Expression {self.source!r}>"


def program_of(expression: Expression) -> Program:
    return expression._program


def parts_of(expression: Expression) -> tuple[tree.Expr, Scope, Limits, Mapping[str, Any]]:
    return expression._expr, expression._scope, expression._limits, expression._values


def leaves_a_choice(expression: Expression) -> bool:
    return expression._program.has_choice


def toward(expression: Expression, goal: str | None) -> Expression:
    return expression if goal is None else expression._toward(source_of(goal).text)


def roll_with(expression: Expression, draws: Draws, seed: Seed = None) -> Roll:
    """A roll that has to wait goes on with the `seed`."""
    if not expression._program.has_choice:
        return expression._rollable.roll(draws)
    from .playing import Player
    from .waiting import needed

    if not isinstance(draws.chooser, Player):
        return expression._rollable.roll(draws)
    draws.chooser.start_roll(expression._adviser)
    try:
        return expression._rollable.roll(draws)
    except Waiting as at:
        raise needed(expression._waiting(at, draws, seed)) from None


def replayed(expression: Expression, draws: Sequence[int], answers: Sequence[Any]) -> Roll | WaitingRoll:
    """Up to the first choice that had no answer."""
    from .playing import Player
    from .waiting import or_waiting

    return or_waiting(partial(expression._played, (), None, draws, Player(answers, replays=True)))


def check_used_up(draws: Draws, span: Span | None = None) -> None:
    from .playing import Player

    try:
        for script in (draws, draws.chooser):
            if isinstance(script, Script | Player):
                script.check_used_up()
    except Fault as fault:
        raise fault.at(span) from None


def scripted_rolls(expression: Expression, times: int, script: Script) -> list[Roll]:
    rolls = []
    for _ in range(times):
        script.start_roll()
        rolls.append(roll_with(expression, script))
    check_used_up(script, expression._expr.span)
    return rolls
