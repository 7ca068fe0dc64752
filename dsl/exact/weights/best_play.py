"""What each state is worth under the best play, exactly, and which option that takes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from fractions import Fraction
from operator import mul
from typing import Any

from flint import fmpq, fmpq_mat

from ..budget import Budget
from .absorbing import Row

# Where explosions are cut off, each worth is a little out, and so options this close count as equal.
_CLOSE = fmpq(1, 10**9)


def _is_certain(row: Row) -> bool:
    targets, out_of = row
    return len(targets) == 1 and out_of in targets.values()


class BestPlay:
    """A state has a row, or `options`, or is an end with a `goal`. Whatever is chosen, the play must end.

    `parts` are the components in order. `picks` has the place of the first best option of each state.
    """

    def __init__(
        self,
        rows: Mapping[int, Row],
        options: Mapping[int, Sequence[int]],
        goal: Mapping[int, int],
        parts: list[list[int]],
        budget: Budget,
    ) -> None:
        self.picks: dict[int, int] = {}
        self._rows, self._options, self._budget = rows, options, budget
        self._worth: dict[int, Any] = {end: fmpq(value) for end, value in goal.items()}
        is_cut = any(sum(targets.values()) < out_of for targets, out_of in rows.values())
        self._slack = _CLOSE * max(map(abs, goal.values()), default=0) if is_cut else fmpq(0)
        for part in reversed(parts):
            state = part[0]
            if len(part) > 1 or state in rows.get(state, ((), 0))[0]:
                self._iterate(part)
            elif state in rows:
                targets, out_of = rows[state]
                budget.spend(1 + len(targets) * 0.7)
                if _is_certain(rows[state]):
                    self._worth[state] = self._worth[next(iter(targets))]
                    continue
                shares = map(mul, map(self._worth.__getitem__, targets), targets.values())
                self._worth[state] = sum(shares, fmpq(0)) / out_of
            elif state in options:
                self._worth[state] = self._worth[options[state][self._pick(state)]]

    def worth(self, state: int) -> Fraction:
        return Fraction(int(self._worth[state].p), int(self._worth[state].q))

    def _pick(self, state: int) -> int:
        worths = list(map(self._worth.__getitem__, self._options[state]))
        self._budget.spend(1 + len(worths) / 3)
        best = max(range(len(worths)), key=worths.__getitem__)
        if self._slack:
            best = list(map((worths[best] - self._slack).__le__, worths)).index(True)
        self.picks[state] = best
        return best

    def _iterate(self, part: list[int]) -> None:
        """Policy iteration: work out one way of playing, and change it where another option is better."""
        deciding = [state for state in part if state in self._options]
        picks = dict.fromkeys(deciding, 0)
        while True:
            self._evaluate(part, picks)
            better = {}
            for state in deciding:
                best = self._pick(state)
                if self._worth[self._options[state][best]] > self._worth[state] + self._slack:
                    better[state] = best
            if not better:
                return
            picks |= better

    def _evaluate(self, part: list[int], picks: dict[int, int]) -> None:
        inside, rows = set(part), self._rows

        def landing(state: int) -> int:
            """Past the steps that are certain."""
            while state in inside and (state in picks or _is_certain(rows[state])):
                state = self._options[state][picks[state]] if state in picks else next(iter(rows[state][0]))
            return state

        lands = {state: landing(state) for state in part}
        unknown = {state: at for at, state in enumerate(one for one in part if lands[one] == one)}
        size = len(unknown)
        self._budget.spend(3 * len(part) + size * size * (0.5 + size * 0.002))
        matrix: Any = fmpq_mat(size, size)
        known: Any = fmpq_mat(size, 1)
        for state, at in unknown.items():
            targets, matrix[at, at] = rows[state]
            self._budget.spend(2 * len(targets))
            for target, weight in targets.items():
                if (target := lands.get(target, target)) in unknown:
                    matrix[at, unknown[target]] -= weight
                else:
                    known[at, 0] += self._worth[target] * weight
        self._worth.update(zip(unknown, matrix.solve(known).entries() if size else (), strict=True))
        self._worth.update({state: self._worth[land] for state, land in lands.items()})
