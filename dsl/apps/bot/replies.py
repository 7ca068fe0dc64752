"""What the bot answers. This is the slow part, and it runs in worker threads."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from ...api import endings, forms
from ...api.actions import Action
from ...api.introspection import ParameterInfo
from ...api.rules import Rules
from ...api.waiting import WaitingRoll
from ...diagnostics import DiceError, error, printable, shorten
from ...limits import Limits
from ...names import fold
from ...report.markup import cut, length
from ...report.roll import Roll, for_a_chat
from ...storage.bot_store import Blank, Button, Post, StoredButton
from ...values import spell
from . import characters, sizes, wording
from .characters import Characters
from .choice_buttons import CHOICE, answer_of, buttons_for
from .wording import code_block

CHAT_LIMITS = Limits(dice=500, rounds=1000, source_bytes=1000, odds_work=1_000_000)

_FOLLOW_UP = "follow-up"
_NOTE, _MOST_NOTES = 200, 4


class Replier:
    """`kept` are the characters of the player who asks."""

    def __init__(self, rules: Rules) -> None:
        self.rules = rules

    def roll(self, kept: Characters, source: str) -> Post:
        values = characters.mentioned(source, kept, self.rules)
        return self._posted(kept, self.rules.start(source, values=values, remark=True))

    def main_roll(
        self, kept: Characters, action: Action, answers: Mapping[str, Any], remark: str | None
    ) -> Post:
        roll = action.call(**forms.arguments(action, answers, kept, self.rules)).start()
        return self._posted(kept, _remarked(roll, remark))

    def odds(self, kept: Characters, source: str, fields: str | None, at_least: bool | None) -> Post:
        odds = self.rules.odds(source, values=characters.mentioned(source, kept, self.rules))
        names = fields.replace(",", " ").split() if fields else None
        room = sizes.MESSAGE
        table = odds.to_text(
            at_least=bool(at_least), fields=names, max_chars=room - length(code_block("", room))
        )
        return Post(code_block(table, room))

    def press(self, kept: Characters, stored: StoredButton, answers: Mapping[str, str], player: str) -> Post:
        button = stored.button
        if button.kind == CHOICE:
            waiting = self.rules.resume(stored.state)
            option = waiting.option(answer_of(button, answers))
            heading = _small(f"{player}: {waiting.ask} {option.label}") + "\n"
            return self._posted(kept, waiting.choose(option.answer, seed=button.seed), heading)
        earlier = Roll.from_json(stored.state)
        action = self._offered(kept, earlier, button)
        filled = [one for one in action.parameters if answers.get(one.name, "").strip()]
        read = {one.name: _read(one, answers[one.name].strip()) for one in filled}
        roll = action.call(**forms.arguments(action, read, kept, self.rules)).start(seed=button.seed)
        return self._posted(kept, _remarked(roll, earlier.remark), _small(f"{player}: {action.label}") + "\n")

    def _offered(self, kept: Characters, earlier: Roll, button: Button) -> Action:
        for action in forms.follow_ups(earlier, kept, self.rules):
            if action.name == button.data["rule"]:
                return action
        # A button in a store of format 1 names a follow-up, which may be a step with its label now.
        for action in self.rules.follow_ups(endings.with_steps(earlier, self.rules)):
            if action.is_step and action.label == button.label.partition(":")[0]:
                return action
        raise error("the rules have changed, and this is no longer on offer")

    def _posted(self, kept: Characters, roll: Roll | WaitingRoll, heading: str = "") -> Post:
        if isinstance(roll, Roll):
            return self._rolled(kept, roll, heading)
        ending = "\n" + _small(roll.worth_note)
        text = heading + roll.to_markdown(max_chars=sizes.MESSAGE - length(heading + ending)) + ending
        return Post(text, buttons_for(roll), roll.to_json())

    def _rolled(self, kept: Characters, roll: Roll, heading: str) -> Post:
        notes, changed = [], characters.after(roll, kept)
        try:
            offered = self.rules.follow_ups(roll)[: sizes.BUTTONS]
        except DiceError as mistake:
            # The dice are rolled, so they are shown whatever becomes of the buttons.
            offered = ()
            notes.append(f"No follow-ups: {mistake.diagnostics[0].message}")
        buttons = []
        for action in offered:
            preview = endings.preview(action)
            label = printable(f"{action.label}: {preview}" if preview else action.label)
            if length(label) > sizes.BUTTON_LABEL:
                notes.append(label)
                label = sizes.clipped(printable(action.label), sizes.BUTTON_LABEL)
            buttons.append(Button(label, _FOLLOW_UP, {"rule": action.name}, _blanks(action)))
        ending = "".join(f"\n{_small(note)}" for note in notes[:_MOST_NOTES])
        told = for_a_chat(roll, sizes.MESSAGE - length(heading + ending), self.rules.outcome(roll))
        return Post(heading + told + ending, tuple(buttons), roll.to_json() if buttons else "", changed)


def _remarked(roll: Roll | WaitingRoll, remark: str | None) -> Roll | WaitingRoll:
    roll.remark = remark
    return roll


def _blanks(action: Action) -> tuple[Blank, ...]:
    """With a default for everything, it asks nothing."""
    blanks = [one for one in action.parameters if not forms.fills_itself(action, one)]
    if not any(parameter.required for parameter in blanks):
        return ()
    asked = sorted(blanks, key=lambda parameter: not parameter.required)[: sizes.BLANKS]
    return tuple(Blank(one.name, wording.about(one), one.required, _options(one)) for one in asked)


def _options(parameter: ParameterInfo) -> tuple[str, ...]:
    options = tuple(map(spell, (True, False) if parameter.type == "bool" else parameter.choices))
    fits = len(options) <= sizes.CHOICES and all(length(option) <= sizes.DESCRIPTION for option in options)
    return options if fits else ()


def _read(parameter: ParameterInfo, text: str) -> Any:
    if parameter.type == "bool":
        return {"true": True, "false": False}.get(fold(text), text)
    if parameter.type != "int" or parameter.owner:
        return text
    if not re.fullmatch(r"[-+]?[0-9]{1,30}", text):
        raise error(f"{parameter.name} is a whole number, not {shorten(text)}")
    return int(text)


def _small(note: str) -> str:
    return f"-# {cut(note, _NOTE)}"
