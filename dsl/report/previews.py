"""What a roll or a step may bring and cost, in the few words of a button."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any

from ..values import spell
from . import figures
from .odds import Odds


def preview(odds: Odds | None, cost: Odds | None, changes: Sequence[str]) -> str:
    gains = ", ".join(_gain(name, found) for name, found in _each(odds))
    costs = ", ".join(_price(name, found) for name, found in _each(cost) if any(found.outcomes))
    return "; ".join(filter(None, [gains, costs and f"costs {costs}", ", ".join(changes)]))


def _each(odds: Odds | None) -> Iterator[tuple[str, Odds]]:
    return ((name.replace("_", " "), odds[name]) for name in odds.fields) if odds else iter(())


def _chance(odds: Odds, outcome: Any) -> str:
    return figures.percent(odds.outcomes.get(outcome, Fraction(0)), bool(odds.unresolved), digits=0)


def _amount(odds: Odds) -> str | None:
    """A sure number as it is, and any other as its mean."""
    first = next(iter(odds.outcomes))
    if odds.mean is None:
        return None
    return spell(first) if len(odds.outcomes) == 1 else f"~{figures.decimal(odds.mean, 1)}"


def _gain(name: str, odds: Odds) -> str:
    if amount := _amount(odds):
        return f"{name} {amount}"
    if type(next(iter(odds.outcomes))) is bool:
        return f"{name} {_chance(odds, True)}"
    words = {outcome: spell(outcome).replace("_", " ") for outcome in odds.outcomes}
    return ", ".join(f"{word} {_chance(odds, outcome)}" for outcome, word in words.items())


def _price(name: str, odds: Odds) -> str:
    return f"{amount} {name}" if (amount := _amount(odds)) else _gain(name, odds)
