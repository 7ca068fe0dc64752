"""A roll as JSON, and back. docs/api.md describes the format."""

from __future__ import annotations

import json
from typing import Any, NamedTuple

from attrs import Factory, asdict, frozen

from ..diagnostics import Advice, Diagnostic, error
from ..play import Change
from ..roller.explanation import Reason
from ..roller.trace import Step
from ..values import Kind, Pile
from .json_data import Damage, not_a, parsed, read
from .saved_values import restored, shown_of, state_of

# Format 2 added decks, and format 3 exact numbers, sheets and steps.
FORMATS = 1, 2, 3
_DEEPEST_ANSWER = 100


class SavedRoll(NamedTuple):
    """The `result` of a roll with steps is an `OpenRoll`."""

    source: str
    result: Any
    draws: tuple[int, ...]
    trace: tuple[Step, ...]
    explanation: tuple[Reason, ...]
    warnings: tuple[Diagnostic, ...]
    piles: dict[Kind, Pile]
    remark: str | None = None
    can_follow: bool = True
    choices: tuple[Any, ...] = ()
    changes: tuple[Change, ...] = ()
    unshown: tuple[str, ...] = ()


def dump(roll: SavedRoll, on_table: str | None) -> str:
    data = {
        "format": FORMATS[-1],
        "source": roll.source,
        "value": shown_of(roll.result),
        "draws": roll.draws,
        "trace": [
            asdict(step, filter=lambda field, value: field.name not in ("note", "owner") or value)
            for step in roll.trace
        ],
        "explanation": [asdict(reason) for reason in roll.explanation],
        "on_table": on_table,
        "can_follow": roll.can_follow,
        "warnings": [warning.as_data() for warning in roll.warnings],
        "state": state_of(roll.result, roll.piles, roll.changes),
    }
    data |= {"changes": [asdict(one, recurse=False) for one in roll.changes]} if roll.changes else {}
    data |= {"unshown": roll.unshown} if roll.unshown else {}
    data |= {"choices": roll.choices} if roll.choices else {}
    return json.dumps(data | ({"remark": roll.remark} if roll.remark else {}), default=str)


@frozen(kw_only=True)
class _SavedWarning(Diagnostic):
    """It has its place, but not the text there."""

    file: str | None
    line: int | None
    column: int | None


@frozen
class _WarningForm:
    message: str
    help: str | None
    file: str | None
    line: int | None
    column: int | None


@frozen
class _RollForm:
    source: str
    value: Any
    state: Any
    draws: list[int]
    trace: list[Step]
    explanation: list[Reason] = Factory(list)
    warnings: list[_WarningForm] = Factory(list)
    remark: str | None = None
    can_follow: Any = True
    choices: list[Any] = Factory(list)
    unshown: list[str] = Factory(list)


def load(text: str | bytes) -> SavedRoll:
    try:
        return from_data(parsed(text))
    except Damage as damage:
        hint = Advice("save it again with Roll.to_json()", in_shell="save it again with roll --json")
        raise error(f"this saved roll is damaged: {damage}", help=hint) from None


def from_data(data: Any) -> SavedRoll:
    if not isinstance(data, dict) or type(data.get("format")) is not int:
        raise Damage("it has no format number")
    if data["format"] not in FORMATS:
        message = f"this saved roll has format {data['format']}, and this version reads up to {FORMATS[-1]}"
        raise error(message, help="upgrade Dicewright")
    form = read(data, _RollForm)
    result, piles, changes = restored(form.state, form.value)
    warnings = tuple(_SavedWarning(severity="warning", **asdict(one)) for one in form.warnings)
    told = tuple(form.draws), tuple(form.trace), tuple(form.explanation), warnings
    played = form.can_follow is not False, answers(form.choices), changes, tuple(form.unshown)
    return SavedRoll(form.source, result, *told, piles, form.remark, *played)


def answers(data: Any, depth: int = 0) -> tuple[Any, ...]:
    """Those to a roll's choices."""
    if not isinstance(data, list) or depth > _DEEPEST_ANSWER:
        raise not_a("a list of answers", data)
    return tuple(item if isinstance(item, int | str) else answers(item, depth + 1) for item in data)
