"""One line of dice, `let`s, changes and declarations, worked out on a copy of what is kept."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from itertools import takewhile
from typing import Any

from attrs import Factory, define, evolve

from ...checker.compiler import compile_tree
from ...checker.follow_ups import is_marked
from ...diagnostics import Source, error, one_line, shorten
from ...library.ruleset import Scope
from ...library.typed_rules import TypedRules
from ...limits import Limits
from ...names import did_you_mean, fold
from ...play import OpenRoll, applied, closed, sheets_in
from ...report.paste import dice_left
from ...report.roll import Roll, kept_of, piles_of, result_of, withdraw_offers
from ...report.sheet_text import changes_text
from ...report.tables import View
from ...roller.draws import Draws
from ...roller.trace import legible
from ...storage.session_state import Environment, LogEntry
from ...syntax import tree
from ...syntax.blocks import with_value
from ...syntax.parser import parse_typed
from ...values import Die, PoolResult, Record, Sheet, is_number, spell
from .. import studies
from ..answers import Answers
from ..expression import Expression, leaves_a_choice, program_of, roll_with, toward
from ..questions import Question
from ..rules import Rules
from ..waiting import WaitingRoll
from .rebinding import Rebinding

_MOST_LOGGED_DICE = 40


@define
class Reply:
    """What a line has to show, in order, and remarks to go beside that.

    A waiting roll comes last. The first `steps_seen` of its steps were shown at its choice before.
    """

    shown: list[Roll | WaitingRoll | Answers | str] = Factory(list)
    hints: list[str] = Factory(list)
    steps_seen: int = 0
    rules: Rules | None = None


def brief(value: Any, width: int = 200) -> str:
    return shorten(spell(legible(value)), width)


def declared(texts: Sequence[str], rules: Scope, limits: Limits) -> Scope:
    found: list[tree.Named] = []
    for text in texts:
        block = parse_typed(Source(text), limits)
        if not isinstance(block, tree.TypedText) or block.statements or block.result or block.questions:
            raise error("this is not a declaration", block.span)
        found += block.declarations
    return TypedRules(found[::-1], rules) if found else rules


@define
class Transaction:
    """`lent` are values for this line alone. `drawn` and `answers` are those of all its rolls so far.

    A line that goes on has shown the rolls that needed no more than `shown_until` answers.
    """

    kept: Environment
    scope: Scope
    limits: Limits
    draws: Callable[[], Draws]
    lent: Mapping[str, Any] = Factory(dict)
    reply: Reply = Factory(Reply)
    log: list[LogEntry] = Factory(list)
    goal: str | None = None
    drawn: list[Die] = Factory(list)
    answers: list[Any] = Factory(list)
    shown_until: int | None = None

    def play(self, line: str) -> None:
        may_ask = "odds" not in self.kept.values and not self.scope.find("odds")
        block = parse_typed(Source(line), self.limits, may_ask, kept=self.kept.values)
        text = block if isinstance(block, tree.TypedText) else tree.TypedText(block.span, (), None)
        statements = block.statements
        if text.questions:
            self._ask(text)
            return
        steps = tuple(
            takewhile(lambda part: isinstance(part, tree.Let | tree.Assignment | tree.Reshuffle), statements)
        )
        rest = tree.Block(block.span, statements[len(steps) :], block.result)
        if parts := [*rest.statements, *filter(None, [rest.result])]:
            # A step plays this text again, which must not repeat what came before it.
            rest = evolve(rest, span=parts[0].span.to(parts[-1].span))
        has_rest = bool(rest.statements or rest.result)
        late = (
            part for part in rest.statements if isinstance(part, tree.Assignment) and self._is_plain(part)
        )
        if change := next(late, None):
            raise error(
                "a change cannot follow a field or a require", change.span, "give it a line of its own"
            )
        if (
            has_rest
            and not text.declarations
            and not any(isinstance(part, tree.Assignment) for part in steps)
        ):
            # These `let`s only lead up to the value, and end with the line.
            steps, rest = (), block
        self._declare(text.declarations)
        lent = self.lent
        if steps:
            self._roll_lent()
        for step in steps:
            self._step(step)
        self._check(text)
        if has_rest:
            roll = self._roll(with_value(rest), line)
            self._show(roll)
            if "last" not in self.kept.values:
                self._keep_as_last(roll)
            if named := re.fullmatch(r"\s*(\w+)\s*=[^=,;]*", line):
                self.reply.hints.append(f"to keep it, write let {named[1]} = …")
        self.lent = lent

    def name(self, key: str, value: Any) -> None:
        """Keep a result, or what an expression gives."""
        is_written = isinstance(value, tree.Expr)
        self._keep(key, result_of(self._roll(value, f"{key} = {value.span.text}")) if is_written else value)

    @property
    def rebinding(self) -> Rebinding:
        return Rebinding(self.kept, self.scope, self.limits)

    def _read_with(self, expr: tree.Expr) -> str:
        """Its text, and all that is checked along with it."""
        written = (one.span.text for one in (expr, *self.lent.values()) if isinstance(one, tree.Expr))
        return " ".join([*written, self.goal or ""])

    def _roll_lent(self) -> None:
        """Each step of a line is a roll of its own, and all must see the same lent dice."""
        written = {name: value for name, value in self.lent.items() if isinstance(value, tree.Expr)}
        self.lent = {name: value for name, value in self.lent.items() if name not in written}
        for name, expr in written.items():
            roll = self._roll(expr, f"{name} = {expr.span.text}")
            if roll.draws or roll.choices:
                self._show(roll)
            self.lent = {**self.lent, name: result_of(roll)}

    def _ask(self, text: tree.TypedText) -> None:
        if change := next((part for part in text.statements if isinstance(part, tree.Assignment)), None):
            raise error("a question changes nothing", change.span, "give the change a line of its own")
        values = self.rebinding.values_for(self._read_with(text), with_full_decks=False) | dict(self.lent)
        question = Question(goal=self.goal)
        answers = studies.answer_all(studies.Asked(text, self.scope), self.limits, values, question, View())
        self.reply.shown.append(answers)

    def _declare(self, declarations: Sequence[tree.Named]) -> None:
        if declarations:
            loaded = self.scope.base if isinstance(self.scope, TypedRules) else self.scope
            for name in (one.name.text for one in declarations if loaded.has_step(one.name.key)):
                self.reply.hints.append(
                    f"the game's own rolls keep their {name}; a house rule in a file replaces it there too"
                )
            self.scope = scope = TypedRules.fresh(self.scope, declarations[::-1])
            self.kept = evolve(
                self.kept, declarations=tuple(item.span.text for item in reversed(scope.named))
            )
            self.reply.shown += [f"Declared {item.name.text}." for item in declarations]
            self.reply.hints += self.rebinding.set_aside()

    def _check(self, text: tree.TypedText) -> None:
        """After the line's `let`s, which its declarations may read."""
        if text.declarations:
            alone = tree.TypedText(text.span, (), tree.Truth(text.span, True), text.declarations)
            values = Rebinding(evolve(self.kept, decks={}), self.scope, self.limits).values_for(
                self._read_with(text)
            )
            compile_tree(alone, self.scope, self.limits, values | dict(self.lent))

    def _step(self, step: tree.Statement) -> None:
        match step:
            case tree.Let(name=name):
                roll = self._roll(step.value, step.span.text)
                self._show(roll)
                alias = self.kept.values.get(step.value.key) if isinstance(step.value, tree.Name) else None
                self._keep(name.key, alias if isinstance(alias, OpenRoll) else kept_of(roll))
            case tree.Reshuffle():
                before = dict(self.kept.decks)
                self._roll(tree.Block(step.span, (step,), tree.Truth(step.span, True)), step.span.text)
                said = "Shuffled" if self.kept.decks != before else "Did not shuffle"
                self.reply.shown.append(f"{said} {step.deck.span.brief}.")
                self.log.append(LogEntry(_logged(step.span.text), "", said.lower()))
            case tree.Assignment() if self._is_plain(step) or _path(step)[0].key not in (
                *self.kept.values,
                *self.lent,
            ):
                self._change(step)
            case tree.Assignment():
                self._show(self._roll(tree.Block(step.span, (step,), None), step.span.text))

    def _is_plain(self, change: tree.Assignment) -> bool:
        """Whether it is to a kept value or a record's field. The checker sees to those of sheets."""
        root, path = _path(change)
        value = closed(self.kept.values.get(root.key))
        for key in path:
            if isinstance(value, Sheet | tuple):
                return False
            value = (
                next((item for name, item in value.items() if fold(name) == key), ())
                if isinstance(value, dict)
                else 0
            )
        return value is not None

    def _change(self, change: tree.Assignment) -> None:
        root, path = _path(change)
        if root.key not in self.kept.values:
            hint = did_you_mean(root.text, self.kept.values) or f"keep it first: let {root.text} = …"
            raise error(f"nothing is kept as {root.span.brief}", root.span, hint)
        owner = {root.key: closed(self.rebinding.value(root.key))}
        old = self._worked_out(change.target, owner)
        roll = self._roll(change.value, change.span.text, is_final=True)
        if roll.draws or roll.choices:
            self._show(roll)
        new = result_of(roll)
        if change.operator:
            # The dice are rolled on their own, so that they, and not the sum, are `last`.
            target, operand = tree.Name(change.target.span, "old"), tree.Name(change.value.span, "by")
            total = tree.Block(change.span, (evolve(change, target=target, value=operand),), target)
            new = self._worked_out(total, {target.key: old, operand.key: new})
        if is_number(old) and isinstance(new, PoolResult) and isinstance(new.shown, int):
            new = new.shown
        self._keep(root.key, _replaced(owner[root.key], path, new))
        self.reply.shown.append(f"{change.target.span.brief}: {brief(old)} → {brief(new)}")
        self.log.append(LogEntry(_logged(change.span.text), "", f"{brief(old)} → {brief(new)}"))

    def _worked_out(self, expr: tree.Expr, values: Mapping[str, Any]) -> Any:
        return result_of(Expression(expr.span.text, expr, self.scope, self.limits, values).roll(dice=()))

    def _roll(self, expr: tree.Expr, line: str, is_final: bool = False) -> Roll:
        """One that `is_final` offers no step afterwards, as its value has gone into a sum."""
        rebinding = self.rebinding
        values = rebinding.values_for(self._read_with(expr)) | dict(self.lent)
        expression = Expression(expr.span.text, expr, self.scope, self.limits, values)
        expression = toward(expression, self.goal if leaves_a_choice(expression) else None)
        program, draws = program_of(expression), self.draws()
        for name in (name for name in program.reassigned if name in self.kept.values):
            hint = f"change it on a line of its own, as in {name} = …; or write let {name} = {name} first"
            raise error(f"a change to {name} here would end with the line", expr.span, hint)
        try:
            roll = roll_with(expression, draws)
        finally:
            self.drawn += draws.drawn
            self.answers += draws.answers
        if is_final:
            withdraw_offers(roll)
        self.reply.hints += program.hints
        if (decks := rebinding.decks_after(piles_of(roll))) != self.kept.decks:
            self.kept = evolve(self.kept, decks=decks)
        self._apply(roll)
        if earlier := program.earlier:
            for name, value in self.kept.values.items():
                if isinstance(value, OpenRoll) and value.id == earlier.id:
                    self._keep(name, kept_of(roll))
        result, is_played = (
            result_of(roll),
            bool(roll.draws or roll.choices or earlier) or is_marked(expr, self.scope),
        )
        # Reading a field, or doing a sum, must not clear the table.
        is_laid = dice_left(result) and not any(isinstance(value, OpenRoll) for value in values.values())
        if is_played or is_laid:
            self._keep_as_last(roll)
        if is_played or is_laid or roll.changes:
            told = [brief(result, 500) * (result != {}), shorten(changes_text(roll.changes), 500)]
            self.log.append(log_entry(line, draws.drawn, "; ".join(filter(None, told))))
        return roll

    def _apply(self, roll: Roll) -> None:
        if changes := roll.changes:
            self.kept, self.lent = (
                evolve(self.kept, values=applied(changes, self.kept.values)),
                applied(changes, self.lent),
            )
            lasting = sheets_in([result_of(roll), *map(closed, self.kept.values.values())])
            for name in dict.fromkeys(
                one.sheet for one in changes if one.sheet and not one.is_member and one.id not in lasting
            ):
                self.reply.hints.append(
                    f"{shorten(name)} is not kept, so this does not last: give it a name with let first"
                )

    def _keep_as_last(self, roll: Roll) -> None:
        if result_of(roll) != {} or kept_of(roll) is not result_of(roll):
            self._keep("last", kept_of(roll))

    def _show(self, roll: Roll) -> None:
        if self.shown_until is None or len(self.answers) > self.shown_until:
            self.reply.shown.append(roll)

    def _keep(self, key: str, value: Any) -> None:
        self.kept = evolve(self.kept, values={**self.kept.values, key: value})


def log_entry(line: str, dice: Sequence[Die], result: str) -> LogEntry:
    faces = [brief(die, 40) for die in dice[:_MOST_LOGGED_DICE]] + ["…"] * (len(dice) > _MOST_LOGGED_DICE)
    between = ", " if any(" " in face for face in faces) else " "
    return LogEntry(_logged(line), between.join(faces), result)


def _logged(line: str) -> str:
    return shorten(one_line(line), 200)


def _path(change: tree.Assignment) -> tuple[tree.Name, list[str]]:
    path: list[str] = []
    root = change.target
    while isinstance(root, tree.Access):
        path.insert(0, root.name.key)
        root = root.owner
    assert isinstance(root, tree.Name)
    return root, path


def _replaced(value: Any, path: Sequence[str], new: Any) -> Any:
    if not path:
        return new
    return Record((k, _replaced(v, path[1:], new) if fold(k) == path[0] else v) for k, v in value.items())
