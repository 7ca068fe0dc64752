"""Check what a caller hands in: text, values and seeds."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from ..checker.compiler import DECKS
from ..diagnostics import Source, error
from ..limits import DEFAULT_LIMITS, Limits
from ..report.roll import Roll, kept_of, piles_of, result_of
from ..roller.draws import generator
from ..syntax import parser, tree
from ..values import Kind, Pile, Sheet

Seed = int | str | None
# The faces to draw, or a function that is given a die's name and faces, and gives one of them.
DiceArgument = Iterable[int] | Callable[[str, Sequence[int]], int] | None


def parse(source: str, limits: Limits) -> tree.Block:
    return parser.parse_expression(source_of(source), limits)


def parse_part(source: str, limits: Limits) -> tree.Block:
    return parser.parse_part(source_of(source), limits)


def source_of(source: str) -> Source:
    if not isinstance(source, str):
        hint = 'write it in quotes, as in "2d6"'
        raise error(f"an expression is text, not {type(source).__name__}", help=hint)
    return Source(source)


def result_in(value: Any, depth: int = 0) -> Any:
    """An outside value, with each earlier roll in it as its dice and fields."""
    if isinstance(value, Roll):
        return result_of(value) if depth else kept_of(value)
    if isinstance(value, Sheet):
        return value
    if depth > DEFAULT_LIMITS.nesting:
        raise DEFAULT_LIMITS.too_deep().at()
    if isinstance(value, Mapping):
        return {name: result_in(item, depth + 1) for name, item in value.items()}
    return [result_in(item, depth + 1) for item in value] if isinstance(value, list | tuple) else value


def results(values: Mapping[str, Any] | None) -> dict[str, Any]:
    if values is None:
        return {}
    if not isinstance(values, Mapping):
        raise error(f"values are a mapping of names, not {type(values).__name__}")
    plain = {name: result_in(value) for name, value in values.items() if name != DECKS}
    piles = dict(values.get(DECKS, {}))
    for roll in _rolls_in(values):
        for deck, pile in piles_of(roll).items():
            piles[deck] = _later(deck, pile, piles.get(deck, pile))
    return {DECKS: piles, **plain} if piles else plain


def _rolls_in(value: Any) -> Iterator[Roll]:
    if isinstance(value, Roll):
        yield value
    elif isinstance(value, Mapping | list | tuple):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from _rolls_in(item)


def _later(deck: Kind, *piles: Pile) -> Pile:
    first, last = sorted(piles, key=lambda pile: (pile.shuffles, len(pile.gone)))
    if first.shuffles == last.shuffles and last.gone[: len(first.gone)] != first.gone:
        message = f"two earlier rolls each drew from a {deck.name} deck of their own"
        raise error(message, help="to draw from one deck, pass each roll on to the next")
    return last


def chance_from(seed: Seed) -> Callable[[], float]:
    if not isinstance(seed, int | str | None):
        raise error(f"a seed is a whole number or text, not {type(seed).__name__}")
    return generator(seed)


def scripted(dice: object) -> list[int]:
    faces: list[Any] = list(dice) if isinstance(dice, Iterable) else [None]
    if any(type(face) is not int for face in faces):
        raise error("scripted dice are a list of whole numbers", help="write them like dice=[1, 3, 6]")
    return faces


def check_limits(limits: object) -> None:
    if not isinstance(limits, Limits | None):
        raise error(f"limits are a dicewright.Limits, not {type(limits).__name__}")
