"""`dicewright roll`."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable
from functools import partial

import click

from ...api.expression import (
    Expression,
    leaves_a_choice,
    parts_of,
    program_of,
    roll_with,
    scripted_rolls,
    toward,
)
from ...api.inputs import chance_from
from ...api.rules import load, scope_of
from ...checker.follow_ups import has_ending
from ...limits import DEFAULT_LIMITS, MOST_TIMES
from ...report.roll import Roll, styled
from ...report.trace_text import Line
from ...roller.draws import Draws, Script
from . import terminal
from .options import ExpressionCommand, goal_option, named_values, scope_options


def _faces(_: click.Context, __: click.Parameter, text: str | None) -> list[int] | None:
    if text is None:
        return None
    words = text.replace(",", " ").split()
    if not all(re.fullmatch(r"-?[0-9]{1,19}", word) for word in words):
        raise click.BadParameter("give whole numbers with commas between them, such as 1,3,6")
    return list(map(int, words))


def _answers(_: click.Context, __: click.Parameter, text: str | None) -> list[str]:
    if text is None:
        return []
    from ...roller.answers import answers_in

    return answers_in(text)


def show_hints(expression: Expression) -> None:
    for hint in program_of(expression).hints:
        terminal.message(f"hint: {hint}")


@click.command(cls=ExpressionCommand, short_help="Roll an expression and show what happened.")
@click.argument("words", metavar="EXPR", nargs=-1, required=True)
@scope_options
@click.option("--dice", callback=_faces, metavar="1,3,6", help="Use these faces, in the order of draws.")
@click.option("--choices", callback=_answers, metavar='"yes, 6 6"', help="Give these answers to its choices.")
@click.option("--best", is_flag=True, help="Play the best at each choice that has no answer.")
@goal_option
@click.option("--times", type=click.IntRange(1, MOST_TIMES), default=1, metavar="N", help="Roll it N times.")
@click.option("--json", "as_json", is_flag=True, help="Print each roll as one line of JSON.")
def roll(
    words: tuple[str, ...],
    rules: tuple[str, ...],
    settings: tuple[str, ...],
    saved: tuple[str, ...],
    seed: int | None,
    session: str | None,
    dice: list[int] | None,
    choices: list[str],
    best: bool,
    goal: str | None,
    times: int,
    as_json: bool,
) -> None:
    """Roll an expression and show what happened.

    \b
    Examples:
      dicewright roll "push(5d6 + 2g)"
      dicewright roll 4d6kh3 --times 6
      dicewright roll "push(d6(1, 3, 4) + g(2))"
      dicewright roll "check(5d6 + 2g)" --json > first.json
      dicewright roll "push(last)" --load first.json
      dicewright roll "challenge(level(n), moderate)" --set n=7
      dicewright roll "let r = d6; if choose([false, true]) then d6 else r" --best
      dicewright roll "push(last)" --session friday.session
    """
    if dice is not None and seed is not None:
        raise click.UsageError("give --seed or --dice, not both")
    if words[0].endswith(".dice") and os.path.isfile(words[0]):
        raise click.UsageError(f"to use a ruleset, write -r {words[0]}")
    if session:
        from .session_io import finish_waiting, open_session, show

        opened, _ = open_session(session, rules, seed)
        known = named_values(saved, settings, opened.scope, dict.fromkeys(opened.kept.values))
        lent = {name: value for name, value in known.items() if value is not None}
        reply = opened.run(" ".join(words).strip(), dice, times, lent, choices=choices, best=best, goal=goal)
        show(reply, as_json, apart=times > 1)
        finish_waiting(opened, reply, session, as_json)
        return
    loaded = load(rules or None)
    values = named_values(saved, settings, scope_of(loaded))
    expression = loaded.compile(" ".join(words).strip(), values=values)
    chance = chance_from(seed)
    if choices or leaves_a_choice(expression):
        from ...api.playing import Player
        from .answering import can_ask, played

        player = Player(choices, best, waits_at_steps=can_ask())
        script = Script(dice or (), DEFAULT_LIMITS, player, chance if dice is None else None)
        rolls: Iterable[Roll] = played(toward(expression, goal), times, script, player)
    elif dice is None:
        rolls = (roll_with(expression, Draws(chance, DEFAULT_LIMITS)) for _ in range(times))
    else:
        rolls = scripted_rolls(expression, times, Script(dice, DEFAULT_LIMITS))
    told: Callable[[Roll], list[Line]] = styled
    if program_of(expression).steps or has_ending(*parts_of(expression)[:2]):
        # Most rolls start sooner without it.
        from ...api.endings import lines_of

        told = partial(lines_of, rules=loaded, with_offers=times == 1)
    for number, result in enumerate(rolls):
        if as_json:
            click.echo(result.to_json())
        else:
            terminal.show([[]] * bool(number) + told(result))
    show_hints(expression)
