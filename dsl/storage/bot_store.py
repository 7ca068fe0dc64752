"""The bot's buttons and characters, kept in SQLite so that they outlast the process."""

from __future__ import annotations

import json
import secrets
import sqlite3
import time
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from attrs import Factory, asdict, frozen

from ..diagnostics import error
from ..values import Sheet
from .json_data import read
from .saved_values import restored, shown_of, state_of

DAYS_KEPT = 30
# Each brings the store to the next format.
_MIGRATIONS = (
    """
    CREATE TABLE offers (
        id INTEGER PRIMARY KEY, owner TEXT NOT NULL, state TEXT NOT NULL,
        made REAL NOT NULL, is_taken INTEGER NOT NULL DEFAULT 0
    );
    CREATE INDEX offers_by_age ON offers (made);
    CREATE TABLE buttons (
        id TEXT PRIMARY KEY, offer INTEGER NOT NULL REFERENCES offers ON DELETE CASCADE, button TEXT NOT NULL
    );
    CREATE INDEX buttons_by_offer ON buttons (offer);
    """,
    """
    ALTER TABLE offers ADD COLUMN unsent TEXT;
    CREATE TABLE characters (
        server TEXT NOT NULL, owner TEXT NOT NULL, sheets TEXT NOT NULL, PRIMARY KEY (server, owner)
    );
    """,
)


@frozen
class Seat:
    """One player on one server. Direct messages are server 0."""

    server: int
    player: int


@frozen
class Blank:
    """Something that a button asks for before it acts. Of its `options`, `least` to `most` are picked."""

    name: str
    help: str
    required: bool
    options: tuple[str, ...] = ()
    least: int = 0
    most: int = 1


@frozen
class Button:
    """`kind` says who handles it, and `data` is theirs. `seed` is secret, and makes a retry roll the same."""

    label: str
    kind: str
    data: Mapping[str, Any]
    blanks: tuple[Blank, ...] = ()
    id: str = Factory(lambda: secrets.token_urlsafe(16))
    seed: str = Factory(lambda: secrets.token_hex(16))


@frozen
class Post:
    """A message.

    `state` is what its buttons go on from, and `characters` are its player's, if they have changed.
    """

    text: str
    buttons: tuple[Button, ...] = ()
    state: str = ""
    characters: tuple[Sheet, ...] | None = None
    is_private: bool = False


@frozen
class StoredButton:
    """One message's buttons are an offer: they share a state, and only one can be taken.

    `unsent` is the answer to a press that was paid for, but has not been seen.
    """

    button: Button
    offer: int
    owner: int
    state: str
    is_taken: bool
    unsent: Post | None


class BotStore:
    """Each call has a connection of its own, so any thread may make it."""

    def __init__(self, path: Path) -> None:
        self._path = path
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with self._transaction() as database:
                names = {name for (name,) in database.execute("SELECT name FROM sqlite_master")}
                (format,) = database.execute("PRAGMA user_version").fetchone() if names else (0,)
                if names and ("offers" not in names or not 1 <= format <= len(_MIGRATIONS)):
                    raise error(
                        f"{path} is not this bot's store, and is left as it is", help="name a new file"
                    )
                if steps := "".join(_MIGRATIONS[format:]):
                    database.executescript(
                        f"BEGIN; {steps} PRAGMA user_version = {len(_MIGRATIONS)}; COMMIT;"
                    )
        except (OSError, sqlite3.Error) as refused:
            raise error(f"cannot keep buttons in {path}: {getattr(refused, 'strerror', refused)}") from None

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with closing(sqlite3.connect(self._path)) as database, database:
            database.execute("PRAGMA foreign_keys = ON")
            yield database

    def characters(self, seat: Seat) -> tuple[Sheet, ...]:
        """The active one comes first."""
        with self._transaction() as database:
            asking = "SELECT sheets FROM characters WHERE server = ? AND owner = ?"
            row = database.execute(asking, (str(seat.server), str(seat.player))).fetchone()
        sheets: tuple[Sheet, ...] = restored(*json.loads(row[0])).value if row else ()
        return sheets

    def keep(self, seat: Seat, post: Post, answers: int | None = None) -> bool:
        """Its buttons and characters, and that the offer which it `answers` is taken: all or nothing.

        False if that was taken already.
        """
        if not post.buttons and post.characters is None and answers is None:
            return True
        with self._transaction() as database:
            unsent = json.dumps({"text": post.text, "buttons": [asdict(one) for one in post.buttons]})
            taking = "UPDATE offers SET is_taken = 1, unsent = ? WHERE id = ? AND NOT is_taken"
            if answers is not None and database.execute(taking, (unsent, answers)).rowcount != 1:
                return False
            if post.characters is not None:
                row = str(seat.server), str(seat.player), dumped(post.characters)
                database.execute("INSERT OR REPLACE INTO characters VALUES (?, ?, ?)", row)
            if post.buttons:
                database.execute("DELETE FROM offers WHERE made < ?", (_oldest(),))
                adding = "INSERT INTO offers (owner, state, made) VALUES (?, ?, ?)"
                offer = database.execute(adding, (str(seat.player), post.state, time.time())).lastrowid
                rows = [(button.id, offer, json.dumps(asdict(button))) for button in post.buttons]
                database.executemany("INSERT INTO buttons VALUES (?, ?, ?)", rows)
        return True

    def mark_sent(self, offer: int) -> None:
        with self._transaction() as database:
            database.execute("UPDATE offers SET unsent = NULL WHERE id = ?", (offer,))

    def find(self, id: str) -> StoredButton | None:
        with self._transaction() as database:
            row = database.execute(
                f"SELECT button, offer, owner, state, is_taken, unsent {_CURRENT} AND buttons.id = ?",
                (_oldest(), id),
            ).fetchone()
        if row is None:
            return None
        text, offer, owner, state, is_taken, unsent = row
        post = read(json.loads(unsent), _Unsent, "a message") if unsent else None
        return StoredButton(
            _button(text),
            offer,
            int(owner),
            state,
            bool(is_taken),
            Post(post.text, post.buttons) if post else None,
        )

    def forms(self) -> list[tuple[Button, int]]:
        """The buttons that open a form and can still be pressed, oldest first, with their owners."""
        with self._transaction() as database:
            asking = (
                f"SELECT button, owner {_CURRENT} AND NOT is_taken AND json_array_length(button, '$.blanks')"
            )
            rows = database.execute(f"{asking} ORDER BY made", (_oldest(),)).fetchall()
        return [(_button(text), int(owner)) for text, owner in rows]


_CURRENT = "FROM buttons JOIN offers ON offer = offers.id WHERE made >= ?"


@frozen
class _Unsent:
    text: str
    buttons: tuple[Button, ...]


def dumped(sheets: tuple[Sheet, ...]) -> str:
    return json.dumps([state_of(sheets, {}), shown_of(sheets)], default=str)


def _button(text: str) -> Button:
    return read(json.loads(text), Button, "a button")


def _oldest() -> float:
    return time.time() - DAYS_KEPT * 24 * 3600
