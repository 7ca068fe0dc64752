"""A session in the terminal: the commands that only it has."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import datetime
from typing import TYPE_CHECKING

import click
from platformdirs import user_state_path

from ...api.sessions.session import LiveSession, new_state, unquoted
from ...api.sessions.transaction import Reply
from ...diagnostics import DiceError, error
from ...names import fold, listing
from ...syntax.grammar import lex
from ...syntax.keywords import OF_QUESTIONS, as_read
from . import rules, shell, terminal
from .odds import odds
from .options import named_values
from .session_io import open_session, session_file, show, unanswered

if TYPE_CHECKING:
    from ...storage.session_file import SessionFile

COMMANDS = {
    "odds": ("odds EXPR", "its exact odds; also A vs B, for n = 1..5, and options such as --at-least"),
    "let": ("let NAME = EXPR", 'keep a roll, a number or a sheet: let mia = character("Mia", wits = 4)'),
    "kept": ("kept", "list what is kept"),
    "undo": ("undo", "take back the last line that changed something"),
    "log": ("log [N|all]", "the latest rolls and changes"),
    "save": ("save FILE", "keep all this in a new file, after every line; --session FILE opens it"),
    "rules": ("rules [NAME]", "the rulesets, or the rules of one"),
    "load": ("load NAME|FILE", "add a shipped ruleset or a .dice file; its names come first"),
    "reload": ("reload", "read the loaded files again"),
    "help": ("help [NAME]", "this list, or what a rule, a built-in or a word such as deck does"),
    "quit": ("quit", "leave (or Ctrl-D)"),
}
_LINES = [
    ("EXPR", "roll it: check(5d6 + 2g), then push(last)"),
    ("push", "take a step that the last roll offers, by its name"),
    ("mia.wits -= 1", "change what is kept; also += and ="),
    ("yes, 6 6, best", "answer a roll that waits at a choice"),
    ("rule hit() = …", "declare a rule, sheet, table, die, deck or choice, as in a file"),
]


class Repl:
    def __init__(
        self,
        targets: Sequence[str],
        saved: Sequence[str],
        settings: Sequence[str],
        seed: int | None,
        path: str | None = None,
    ) -> None:
        self.is_over = False
        self._file: SessionFile | None = None
        if path:
            self.session, self._file = open_session(path, targets, seed)
        else:
            self.session = LiveSession(new_state(targets), seed)
        if saved or settings:
            kept = self.session.kept.values
            values = named_values(saved, settings, self.session.scope, kept)
            self.session.take({name: value for name, value in values.items() if kept.get(name) != value})

    def run(self, line: str) -> bool:
        """Do what a line says. Says whether that worked."""
        actions: dict[str, Callable[[str], None]] = {
            "odds": self._odds,
            "rules": self._rules,
            "save": self._save,
            "reload": self._reload,
            **dict.fromkeys(("help", "?"), self._help),
            **dict.fromkeys(("quit", "exit"), self._quit),
        }
        try:
            if found := self.session.command(line, actions):
                actions[found[0]](found[1])
            else:
                show(self.session.run(line))
        except DiceError as mistake:
            terminal.report(mistake.diagnostics)
        except click.ClickException as mistake:
            terminal.message(f"error: {mistake.format_message()}")
        else:
            return True
        return False

    def remind(self) -> None:
        """Of a roll that was left waiting."""
        try:
            show(Reply([*filter(None, [self.session.waiting])]))
        except DiceError as mistake:
            terminal.report(mistake.diagnostics)

    def check_answered(self) -> None:
        if self.session.kept.waiting:
            raise unanswered(self.session, str(self._file.path) if self._file else None)

    def leave(self, may_rescue: bool) -> None:
        """Say how to save what would be lost. It is too late to ask, so `may_rescue` saves it aside."""
        kept = self.session.kept
        if self._file or not (
            kept.values.keys() - {"last"} or kept.declarations or kept.decks or kept.waiting
        ):
            return
        terminal.message(
            "note: to save what you keep, type save FILE, or start with dicewright --session FILE"
        )
        with suppress(OSError, RuntimeError, DiceError):
            if may_rescue:
                folder = user_state_path("dicewright", ensure_exists=True)
                path = folder / f"{datetime.now():%Y-%m-%d-%H%M%S}.session"
                session_file(path).write(self.session.state)
                terminal.message(f"note: to go on from here: dicewright --session {shell.quoted(str(path))}")

    def _odds(self, text: str) -> None:
        found = re.search(r"(?:^|\s)(?:--[a-z]{2}|-r\s)", text)
        written, options = (text[: found.start()], text[found.start() :]) if found else (text, "")
        sources = [source for source in re.split(r"\s+vs\s+", written) if source.strip()]
        if not sources and "--help" not in options:
            raise error("odds of what?", help="write it like this: odds push(last)")
        kinds = [one.type for one in as_read(list(lex(f"odds {written}")))]
        has_title = kinds[1:2] == ["TEXT"] and kinds[2:3] not in ([], ["EQUAL"], ["UNEQUAL"], ["IN"])
        if has_title or not (OF_QUESTIONS - {"VS"} | {"ODDS"}).isdisjoint(kinds[1:]):
            sources = [f"odds {written}"]
        try:
            words = shell.words(options)
        except ValueError:
            raise error("a quote in the options is never closed") from None
        scope = self.session.scope
        kept = self.session.rebinding.values_for(text, with_full_decks=False)
        odds.main([*words, "--", *sources], "odds", standalone_mode=False, obj=(scope, kept))

    def _rules(self, name: str) -> None:
        scope = self.session.scope
        in_play = terminal.plain(f"In play: {listing(ruleset.name for ruleset in scope.used)}")
        terminal.show(rules.about(unquoted(name), scope) if name else [*rules.catalogue(), in_play])

    def _help(self, name: str) -> None:
        if name and fold(name) not in COMMANDS:
            terminal.show(rules.about(name, self.session.scope))
            return
        rows = [*_LINES, *COMMANDS.values()]
        terminal.show([*terminal.plain(f"{form:17}", "bold"), *terminal.plain(what)] for form, what in rows)

    def _save(self, name: str) -> None:
        path = shell.expanded(unquoted(name))[0] if name else ""
        if self._file and (not path or os.path.realpath(path) == os.path.realpath(self._file.path)):
            file = self._file
        elif path:
            file = session_file(path)
        else:
            raise error("save where?", help="name a new file: save friday.session")
        file.write(self.session.state)
        self._file, self.session.save = file, file.write
        terminal.show([terminal.plain(f"Saved in {file.path}, and again after every line.")])

    def _reload(self, _: str) -> None:
        # A second look at the file, so that a failure here leaves the first one still guarding it.
        file = self._file and session_file(self._file.path)
        before, state = self.session.save, (file and file.read()) or self.session.state
        self.session.save = file.write if file else None
        try:
            reply = self.session.reopen(state)
        except BaseException:
            self.session.save = before
            raise
        self._file = file
        show(reply)

    def _quit(self, _: str) -> None:
        self.is_over = True
