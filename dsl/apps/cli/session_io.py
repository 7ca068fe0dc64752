"""What the prompt, `roll` and `odds` share of a session: opening its file, and showing a reply."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ...api import endings, waiting
from ...api.answers import Answers, lines_of
from ...api.sessions.relocation import lost_files, repointed
from ...api.sessions.session import LiveSession, new_state
from ...api.sessions.transaction import Reply
from ...diagnostics import DiceError, InputError, error, printable, shorten
from ...names import listing
from ...report.roll import Roll, styled
from . import shell, terminal
from .answering import answer_to, can_ask

if TYPE_CHECKING:
    from ...storage.session_file import SessionFile


def session_file(path: str | Path) -> SessionFile:
    from ...storage.session_file import SessionFile

    return SessionFile(Path(path))


def open_session(
    path: str, targets: Sequence[str], seed: int | None, may_write: bool = True
) -> tuple[LiveSession, SessionFile]:
    """`targets` are the rules of a new session, and are added to those of an old one."""
    file = session_file(path)
    found = file.read()
    if not found and not may_write:
        raise error(f"there is no file {path}", help=f"dicewright --session {shell.quoted(path)} starts one")
    state, moves = repointed(found or new_state(targets), targets)
    try:
        session = LiveSession(state, seed, file.write if may_write else None)
    except DiceError as failed:
        hint = f"{path} is left as it is: mend what it needs, or take that out of it in a text editor"
        if lost := lost_files(state.kept):
            hint = f"if {listing(lost)} was moved or renamed, add -r and the place where it is now"
        more = error(f"{path} cannot be opened", help=hint).diagnostics * bool(found)
        raise DiceError(*failed.diagnostics, *more) from None
    known = set(map(os.path.realpath, session.kept.rules))
    if added := [target for target in targets if os.path.realpath(target) not in known]:
        session.add_rules(added)
    if not found or (moves and may_write):
        file.write(session.state)
    for note in [f"{path} is a new session"] * (not found) + [*moves, *session.rebinding.set_aside()]:
        terminal.message(f"note: {printable(note)}")
    return session, file


def unanswered(session: LiveSession, path: str | None) -> DiceError:
    assert session.kept.waiting
    hint = "give the answer on the next line, or best for the best play"
    if path:
        hint = f"it is kept; to go on: dicewright roll ANSWER --session {shell.quoted(path)}"
    message = f"this roll needs a choice: {shorten(session.kept.waiting.ask, 100)}"
    return error(message, help=hint, kind=InputError)


def finish_waiting(session: LiveSession, reply: Reply, path: str, as_json: bool) -> None:
    while reply.shown and isinstance(roll := reply.shown[-1], waiting.WaitingRoll):
        if not can_ask():
            raise unanswered(session, path)
        show(reply := session.choose(answer_to(roll)), as_json)


def show(reply: Reply, as_json: bool = False, apart: bool = False) -> None:
    for number, part in enumerate(reply.shown):
        if isinstance(part, waiting.WaitingRoll):
            terminal.show(waiting.styled(part, reply.steps_seen), stderr=as_json)
        elif as_json:
            terminal.message(part) if isinstance(part, str) else click.echo(part.to_json())
        elif isinstance(part, Roll):
            is_last = part is [one for one in reply.shown if not isinstance(one, str)][-1]
            lines = endings.lines_of(part, reply.rules, is_last) if reply.rules else styled(part)
            terminal.show([[]] * (apart and number > 0) + lines)
        elif isinstance(part, Answers):
            terminal.show(lines_of(part, terminal.console().width))
        else:
            terminal.show([terminal.plain(part)])
    for hint in dict.fromkeys(reply.hints):
        terminal.message(f"hint: {hint}")
