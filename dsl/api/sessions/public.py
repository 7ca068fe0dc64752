"""A session as a program gets it: lines in, rolls and words out, and all of it as JSON."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from types import MappingProxyType
from typing import Any

from ...limits import Limits
from ...names import fold
from ...play import closed
from ...report.roll import Roll
from ...storage import session_format
from ...values import Sheet, plain
from ..answers import Answers
from ..inputs import Seed, results, scripted, source_of
from ..rules import Rules, RulesArgument, load, scope_of
from ..waiting import WaitingRoll
from . import session


class Session:
    """It keeps values, characters and decks from line to line, as the prompt does. No line reads a file."""

    def __init__(
        self,
        rules: RulesArgument = None,
        *,
        saved: str | bytes | None = None,
        seed: Seed = None,
        limits: Limits | None = None,
    ) -> None:
        loaded = load(rules, limits=limits)
        state = session.new_state() if saved is None else session_format.load(saved)
        self._session = session.LiveSession(state, seed, limits=loaded._limits, fixed_rules=scope_of(loaded))

    def run(
        self, line: str, *, dice: Iterable[int] | None = None
    ) -> tuple[Roll | WaitingRoll | Answers | str, ...]:
        """What the line has to show, in order. A line that fails changes nothing."""
        draws = None if dice is None else scripted(dice)
        reply = self._session.run(source_of(line).text, draws)
        return (*reply.shown, *reply.hints)

    def keep(self, **values: Any) -> None:
        """Keep numbers, text, rolls or sheets under these names."""
        self._session.take({fold(name): value for name, value in results(values).items()})

    @property
    def values(self) -> Mapping[str, Any]:
        """By name: each character as a `Sheet`, and the rest as `Roll.value` gives it."""
        kept = {name: closed(value) for name, value in self._session.kept.values.items()}
        return MappingProxyType(
            {name: one if isinstance(one, Sheet) else plain(one) for name, one in kept.items()}
        )

    @property
    def rules(self) -> Rules:
        """With those that its lines have declared."""
        return self._session.rules

    def to_json(self) -> str:
        """For `saved`, in any later version."""
        return session_format.dump(self._session.state)
