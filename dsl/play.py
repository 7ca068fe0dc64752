"""What a roll leaves behind it: the changes to sheets, and the steps that may still be taken."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Iterable, Mapping
from typing import Any

from attrs import Factory, evolve, frozen

from .names import fold
from .values import Kind, Pile, Record, Sheet


@frozen
class Change:
    """One entry of the sheet with that name and `id`. An item in another sheet `is_member`."""

    sheet: str
    entry: str
    before: Any
    after: Any
    id: str = ""
    is_member: bool = False


@frozen
class StepParameter:
    """`type` is "int", "bool" or "choice". The rest is there if it is known before the roll."""

    name: str
    help: str
    type: str
    default: int | bool | str | None = None
    minimum: int | None = None
    maximum: int | None = None
    choices: tuple[int | str | bool | None, ...] = ()


@frozen
class StepOffer:
    """An optional step, as a player sees it."""

    name: str
    label: str
    help: str = ""
    parameters: tuple[StepParameter, ...] = ()


@frozen
class History:
    """The draws and picks of a roll up to some point, and then a `step` to take with its `arguments`."""

    draws: tuple[int, ...] = ()
    picks: tuple[Any, ...] = ()
    step: str | None = None
    arguments: tuple[Any, ...] = ()


@frozen
class SourceText:
    """A value that was given as text to work out."""

    text: str


@frozen(eq=False)
class OpenRoll:
    """The result of a roll that has `steps`, with all that it takes to play it again with one on offer.

    `values` are those that its `source` read, with the sheets as it left them. `piles` are its decks before
    and after. `origin` is the text of the first roll, before any step.
    """

    result: Any
    id: str
    origin: str
    steps: tuple[str, ...]
    offers: tuple[StepOffer, ...] = ()
    source: str = ""
    values: Mapping[str, Any] = Factory(dict)
    past: History = History()
    changes: tuple[Change, ...] = ()
    piles: tuple[Mapping[Kind, Pile], Mapping[Kind, Pile]] = Factory(lambda: ({}, {}))


def closed(value: Any) -> Any:
    return value.result if isinstance(value, OpenRoll) else value


def members_of(entry: Any) -> list[Sheet]:
    """The sheets that an entry holds, alone or in a list."""
    return [one for one in (entry if isinstance(entry, tuple) else [entry]) if isinstance(one, Sheet)]


def sheets_in(value: Any) -> dict[str, Sheet]:
    """By id. Of two copies, the one that lies less deep counts, and one that a roll holds counts last."""
    found: dict[str, Sheet] = {}
    waiting, rolls = deque([value]), deque[Any]()
    while waiting or rolls:
        part = (waiting or rolls).popleft()
        if isinstance(part, Sheet) and part.id and found.setdefault(part.id, part) is not part:
            continue
        if isinstance(part, OpenRoll):
            rolls.append([part.values, part.result])
        elif isinstance(part, Mapping | tuple | list):
            waiting += part.values() if isinstance(part, Mapping) else part
    return found


def applied(changes: Iterable[Change], value: Any) -> Any:
    """The value with each sheet in it brought up to date. What has not changed stays the same object."""
    new: dict[str, dict[str, Any]] = {}
    for change in changes:
        new.setdefault(change.id, {})[change.entry] = change.after

    def updated(part: Any) -> Any:
        if isinstance(part, OpenRoll):
            result, values = updated(part.result), updated(part.values)
            is_same = result is part.result and values is part.values
            return part if is_same else evolve(part, result=result, values=values)
        if isinstance(part, tuple | list):
            items = tuple(map(updated, part))
            return part if all(a is b for a, b in zip(items, part, strict=True)) else items
        if not isinstance(part, Mapping):
            return part
        own = new.get(part.id, {}) if isinstance(part, Sheet) else {}
        before = part.entries if isinstance(part, Sheet) else part
        after = {name: updated(item) for name, item in before.items()}
        if not own and all(after[name] is before[name] for name in before):
            return part
        spellings = {fold(name): name for name in before} if own else {}
        after |= {spellings.get(fold(name), name): item for name, item in own.items()}
        return (
            part.having(after)
            if isinstance(part, Sheet)
            else Record(after)
            if type(part) is Record
            else after
        )

    return updated(value) if new else value


def with_id(sheet: Sheet, id: str) -> Sheet:
    """The sheets on it get theirs from that, and from their entry and name."""
    seen = Counter[str]()

    def held(entry: str, value: Any) -> Any:
        if isinstance(value, Sheet):
            seen[path := f"{id}/{entry}/{value.name}"] += 1
            return with_id(value, f"{path}/{seen[path]}")
        return tuple(held(entry, one) for one in value) if isinstance(value, tuple) else value

    return Sheet(
        {name: held(name, one) for name, one in sheet.items()}, sheet.kind, sheet.ruleset, id, sheet.derived
    )
