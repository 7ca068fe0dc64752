"""The buttons of a roll that waits at a choice, and the answer that a press gives."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ...api.waiting import OptionInfo, WaitingRoll
from ...diagnostics import one_line, printable
from ...report.trace_text import face_text
from ...storage.bot_store import Blank, Button
from . import sizes, wording

CHOICE = "choice"
_BEST_HANDFULS = 4
_ANSWER, _DICE = "answer", "dice"


def buttons_for(waiting: WaitingRoll) -> tuple[Button, ...]:
    """If not every option has one, the last opens a form."""
    options, room = waiting.options, sizes.BUTTONS if waiting.dice is None else _BEST_HANDFULS + 1
    if 0 < len(options) <= room:
        return tuple(map(_button, options))
    best = sorted(options, key=lambda one: (not one.is_best, -(one.worth or 0)))[: room - 1]
    label = "Another…" if waiting.dice is None else "Pick dice…"
    return (*map(_button, best), Button(label, CHOICE, {}, (_blank(waiting),)))


def _button(option: OptionInfo) -> Button:
    worth = f": {option.worth_text}{', best' * option.is_best}" * bool(option.worth_text)
    label = sizes.clipped(printable(one_line(option.label)) or "…", max(sizes.BUTTON_LABEL - len(worth), 20))
    return Button(sizes.clipped(label + worth, sizes.BUTTON_LABEL), CHOICE, {_ANSWER: option.answer})


def _blank(waiting: WaitingRoll) -> Blank:
    ask, dice, counts = wording.description(waiting.ask, "Choose"), waiting.dice, waiting.counts
    if not (dice and counts and len(dice) <= sizes.CHOICES):
        return Blank(_ANSWER, ask, required=True)
    labels = (f"#{place}: {die.kind} showing {face_text(die.face)}" for place, die in enumerate(dice, 1))
    options = tuple(sizes.clipped(printable(label), sizes.DESCRIPTION) for label in labels)
    return Blank(_DICE, ask, counts[0] > 0, options, counts[0], counts[-1])


def answer_of(button: Button, filled: Mapping[str, str]) -> Any:
    if not button.blanks:
        return button.data[_ANSWER]
    if button.blanks[0].name == _DICE:
        return [label.partition(":")[0] for label in filled.get(_DICE, "").splitlines()]
    return filled.get(_ANSWER, "")
