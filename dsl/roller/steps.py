"""Optional steps in a roll, and playing a roll again from its past.

An offer with no answer is declined for the time being. If the roll then ends, the step stays on offer. If it
would draw or ask for more, it starts again from its past, and this time waits at the step; but where nobody
can answer, the step just stays declined.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from typing import Any

from ..diagnostics import Fault, InputError
from ..ir import operations as ops
from ..names import fold
from ..play import History, StepOffer
from .answers import pick_for
from .choices import Chooser, Pick, Waiting


class MustAsk(Exception):
    """A step that was passed over needs an answer after all."""


class Stop(Exception):
    """The roll has come to the end of its past, at this choice and with this pick."""

    def __init__(self, waiting: Waiting, pick: Pick) -> None:
        self.waiting, self.pick = waiting, pick


def has_changed() -> Fault:
    message = "a sheet or the rules have changed since that roll, so it cannot go on"
    return Fault(message, "take that change back, or roll again", InputError)


class StepLog:
    """`faces` and `picks` are all of a roll's, from the very start. With `stops`, it only plays the past."""

    def __init__(
        self, past: History | None, waits: bool = False, must_ask: bool = False, stops: bool = False
    ) -> None:
        past = past or History()
        self.faces: list[int] = []
        self.picks: list[Pick] = []
        self.declined: list[StepOffer] = []
        self._waits, self._unrecorded = waits, list[Callable[[Pick], None]]()
        self._faces, self._picks, self._arguments = (
            deque(past.draws),
            deque(past.picks),
            deque(past.arguments),
        )
        self._step, self._must_ask, self._stops = past.step, must_ask, stops

    @property
    def past(self) -> History:
        """Up to the first step that is still on offer."""
        return History(tuple(self.faces), tuple(self.picks))

    def earlier_faces(self, count: int) -> list[int] | None:
        """None if these dice are new."""
        if count:
            self._go_on()
        if not (count and (self._faces or self._picks or self._step)):
            return None
        if count > len(self._faces):
            raise has_changed()
        return [self._faces.popleft() for _ in range(count)]

    def _go_on(self) -> None:
        if self.declined and self._waits:
            raise MustAsk from None
        for record in self._unrecorded:
            record(0)
        self.picks += [0] * len(self.declined)
        self.declined, self._unrecorded = [], []

    def pick(self, waiting: Waiting, chooser: Chooser, record: Callable[[Pick], None]) -> Pick:
        """Only what a player answers now is for the `record`."""
        op, offer = waiting.node.op, waiting.offer
        found = self._earlier_pick(waiting, offer)
        if found is None:
            try:
                found = chooser(waiting)
            except Waiting:
                if offer and not self._must_ask:
                    self.declined.append(offer)
                    self._unrecorded.append(record)
                    return 0
                self._go_on()
                raise
            if waiting.only is None and not (isinstance(op, ops.Choose) and op.is_automatic):
                self._go_on()
            if not self.declined and not (isinstance(op, ops.Choose) and op.is_automatic):
                record(found)
        self.picks += [found] * (not self.declined)
        return found

    def _earlier_pick(self, waiting: Waiting, offer: StepOffer | None) -> Pick | None:
        found: Any = None
        if self._picks:
            found = self._picks.popleft()
            if not waiting.allows(found):
                raise has_changed()
            return found if isinstance(found, int) else tuple(found)
        if self._step and offer:
            if self._faces:
                raise has_changed()
            if fold(offer.name) != fold(self._step):
                return 0
            found, self._step = 1, None
        elif self._arguments and not self._step:
            found = pick_for(waiting, self._arguments.popleft())
        if self._stops and found is not None and not self._arguments:
            raise Stop(waiting, found)
        return found if isinstance(found, int) else None

    def check_played(self) -> None:
        if self._faces or self._picks or self._step:
            raise has_changed().at()
