"""Sheets, their changes and a roll's outcome, in a player's words."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any

from ..names import label
from ..play import Change, members_of
from ..values import Sheet, is_number, spell
from . import figures

# The fields that say how a roll turned out.
HEADLINES = "outcome", "success"


def words(value: Any) -> str:
    if isinstance(value, tuple):
        return ", ".join(map(words, value)) or "none"
    return ("yes" if value else "no") if isinstance(value, bool) else spell(value)


def _spaced(name: str) -> str:
    return name.replace("_", " ").strip()


def _member(sheet: Sheet) -> str:
    facts = (_fact(name, value) for name, value in sheet.items() if name != "name" and value is not False)
    return f"{sheet.name or label(sheet.kind)} ({', '.join(facts)})".removesuffix(" ()")


def _fact(name: str, value: Any) -> str:
    return _spaced(name) if value is True else f"{_spaced(name)} {words(value)}"


def rows(sheet: Sheet) -> Iterator[tuple[str, str]]:
    """Each member of a list has a row to itself."""
    for name, value in sheet.items():
        texts = [] if name == "name" else [*map(_member, members_of(value))] or [words(value)]
        yield from ((_spaced(name) * (not at), text) for at, text in enumerate(texts))


def _signed(number: Fraction, is_sure: bool = True) -> str:
    return ("−" if number < 0 else "+") + (spell(abs(number)) if is_sure else figures.decimal(abs(number), 1))


def changes_text(changes: Sequence[Change]) -> str:
    """A sheet with no name stands in for anyone, so only the difference is told."""
    by_sheet: dict[tuple[str, str], list[str]] = {}
    for one in changes:
        is_step = not one.sheet and is_number(one.before)
        how = _signed(one.after - one.before) if is_step else f"{words(one.before)} → {words(one.after)}"
        entry = _spaced(one.entry) if one.is_member else label(one.entry)
        by_sheet.setdefault((one.sheet, one.id), []).append(f"{entry} {how}")
    return " ".join(
        f"{name}: " * bool(name) + ", ".join(parts) + "." for (name, _), parts in by_sheet.items()
    )


def mean_changes(changes: Sequence[Change]) -> list[str]:
    """As in `Luck −1.5, Rope −0.3`, where each `after` is a mean."""
    has_several = len({one.id for one in changes if not one.is_member}) > 1
    found = []
    for one in changes:
        is_alone = [other.id for other in changes].count(one.id) == 1
        whose = one.sheet * (one.is_member or has_several)
        what = (
            f"{whose} {_spaced(one.entry) * (not (whose and one.is_member and is_alone))}"
            if whose
            else label(one.entry)
        )
        step = Fraction(one.after - one.before)
        found.append(f"{what.strip()} {_signed(step, step.denominator == 1)}")
    return found


def outcome(shown: Mapping[str, Any], options: Sequence[str] = ()) -> str:
    """The first value leads. Of the others, those that are 0, false, empty or `nothing` are left out.

    The `options` are the names of those that are a choice's values.
    """
    told = {name: _spaced(value) if name in options else value for name, value in shown.items()}
    (name, first), *others = told.items()
    if isinstance(first, bool):
        lead = (
            ("Success" if first else "Failure")
            if name == "success"
            else _spaced(name if first else f"not {name}")
        )
    else:
        lead = (
            first if name in options or (isinstance(first, str) and name in HEADLINES) else _fact(name, first)
        )
    rest = ", ".join(_fact(name, value) for name, value in others if value and not _is_nothing(value))
    return " ".join(f"{part[:1].upper()}{part[1:]}".removesuffix(".") + "." for part in (lead, rest) if part)


def _is_nothing(value: Any) -> bool:
    return isinstance(value, str) and value.lower().partition(" ")[0] in ("no", "none", "nothing")
