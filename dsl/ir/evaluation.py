"""What the operations that draw no dice give. Constant folding, rolls and odds all go by these."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from itertools import chain
from operator import index, itemgetter
from typing import Any, assert_never

from ..limits import Limits
from ..values import Datum, Dice, Faces
from . import operations as ops

Function = Callable[..., Datum]


def _rising(dice: Dice) -> list[int]:
    """Positions from the lowest die to the highest. Of two identical dice the earlier is the higher."""
    heights: list[int] = []
    for die in dice:
        if die.kind is not dice[0].kind or die.locked or die.exploded or die.side:
            return sorted(range(len(dice) - 1, -1, -1), key=lambda position: dice[position].height)
        heights.append(die.face)
    return sorted(range(len(dice) - 1, -1, -1), key=heights.__getitem__)


def _by_face(dice: Dice) -> dict[int, int]:
    counts: dict[int, int] = {}
    for die in dice:
        counts[die.face] = counts.get(die.face, 0) + 1
    return counts


def kept(keep: ops.Keep, dice: Dice, number: int) -> list[int]:
    """The positions that are left, in order."""
    rising = _rising(dice)
    cut = max(len(dice) - number, 0) if keep.high else number
    return sorted(rising[cut:] if keep.high != keep.drops else rising[:cut])


def rerolled(dice: Dice, faces: Faces, limit: int | None) -> list[int]:
    """The positions that are drawn anew, in order."""
    picked = [position for position, die in enumerate(dice) if faces.rerolls(die)]
    if limit is None:
        return picked
    return [picked[at] for at in kept(ops.Keep(high=False), tuple([dice[at] for at in picked]), limit)]


def difference_kept(difference: ops.PoolDifference, dice: Dice, against: Dice, *args: Datum) -> list[int]:
    """The positions that are left, in order."""
    ours, theirs = _by_face(dice), _by_face(against)
    state, left = 0, []
    falling, start = _rising(dice)[::-1], 0
    for face in sorted(ours | theirs, reverse=True):
        stop = start + ours.get(face, 0)
        state, gone = difference.step(state, stop - start, theirs.get(face, 0), *args)
        left += falling[start : stop - gone] if difference.takes_lowest else falling[start + gone : stop]
        start = stop
    return sorted(left)


# A fold's own state, its result if no more dice come, and whether the last face showed.
Folding = tuple[Hashable, Any, bool]


def folding(fold: ops.Fold) -> Folding:
    return fold.start, fold.finish(fold.start), False


def folded(fold: ops.Fold, so_far: Folding, counts: Mapping[int, int], args: Sequence[Datum]) -> Folding:
    """Go on through some faces. The engine goes one at a time, so it also names those that are missing."""
    (state, result, is_adjacent), shown = so_far, []
    for face in sorted({*counts, *(face - 1 for face in sorted(counts)[1:])}, reverse=True):
        if (count := counts.get(face, 0)) or is_adjacent:
            state, is_adjacent = fold.step(state, face, count, *args), count > 0
            if count:
                shown = [state]
    for last in shown:
        result = index(fold.finish(last)) if fold.gives_number else fold.finish(last)
    return state, result, is_adjacent


def unchecked(op: ops.Pure) -> Function:
    """The function of an operation's arguments, without the limit on numbers."""
    match op:
        case ops.Compute():
            return op.function
        case ops.Select() | ops.SelectPool():
            return lambda taken, *arms: arms[taken]
        case ops.Note():
            return lambda first, *_: first
        case ops.Lay(exploded):
            return lambda kind, *faces: tuple(kind.die(face, n in exploded) for n, face in enumerate(faces))
        case ops.Part(index=at):
            return itemgetter(at)
        case ops.Join():
            return lambda *pools: tuple(chain.from_iterable(pools))
        case ops.EachDie(change=change):
            return lambda dice, *args: tuple([new for die in dice if (new := change(die, *args))])
        case ops.Keep():
            return lambda dice, number: tuple([dice[position] for position in kept(op, dice, number)])
        case ops.PoolDifference():
            return lambda dice, *args: tuple(
                [dice[position] for position in difference_kept(op, dice, *args)]
            )
        case ops.Tally(points=points):
            return lambda dice, *args: sum([points(die, *args) for die in dice])
        case ops.Fold():
            return lambda dice, *args: folded(op, folding(op), _by_face(dice), args)[1]
    assert_never(op)


def function(op: ops.Pure, limits: Limits) -> Function:
    """The function of an operation's arguments. It raises a Fault for values that it refuses."""
    compute = unchecked(op)
    return (lambda *args: held(compute(*args), limits)) if op.grows else compute


def held(number: Datum, limits: Limits) -> Datum:
    if isinstance(number, int) and abs(number) > limits.number:
        raise limits.too_large()
    return number
