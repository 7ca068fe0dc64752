"""Everything that a session remembers, as plain data."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from attrs import Factory, evolve, frozen

from ..values import Kind, Pile

MOST_UNDOS = 20


@frozen
class LineInPlay:
    """A line to play, and what has happened in it so far. If it waits, `ask` is the question."""

    text: str
    times: int = 1
    lent: Mapping[str, Any] = Factory(dict)
    goal: str | None = None
    draws: tuple[int, ...] = ()
    choices: tuple[Any, ...] = ()
    ask: str = ""


@frozen
class Kept:
    """`rules` are shipped names and paths, and `declarations` what was typed; in both, the latest is last."""

    rules: tuple[str, ...] = ()
    declarations: tuple[str, ...] = ()
    values: Mapping[str, Any] = Factory(dict)
    decks: Mapping[Kind, Pile] = Factory(dict)
    waiting: LineInPlay | None = None


@frozen
class LogEntry:
    """A roll, or a change to a kept value."""

    line: str
    dice: str
    result: str
    is_undone: bool = False


@frozen
class Undo:
    """How things stood before a line. `logged` is how long the log was."""

    line: str
    before: Kept
    logged: int


@frozen
class Notebook:
    kept: Kept = Kept()
    log: tuple[LogEntry, ...] = ()
    undos: tuple[Undo, ...] = ()

    def after(self, line: str, kept: Kept, entries: Sequence[LogEntry] = ()) -> Notebook:
        undos = (*self.undos, Undo(line, self.kept, len(self.log)))
        return Notebook(kept, (*self.log, *entries), undos[-MOST_UNDOS:])

    def undone(self) -> Notebook:
        """A roll that is taken back stays in the log, for the table to see."""
        undo = self.undos[-1]
        struck = (evolve(entry, is_undone=True) for entry in self.log[undo.logged :])
        return Notebook(undo.before, (*self.log[: undo.logged], *struck), self.undos[:-1])
