"""The sweep over faces for one or two sorts of plain dice, when its gates have few states.

A state holds the weights for every number of dice that have shown so far, as one packed row: the
exponential generating function, times the factorial of each sort's dice to keep it whole. All the ways
to show a face that lead from one state to another are such a row too, so a step is one product.
"""

from collections import defaultdict
from collections.abc import Hashable
from itertools import product
from math import factorial, perm, prod

from ..budget import Budget
from ..weights.packed import Digits, Packed, packed
from .effects import Effect
from .flow import Flow, States
from .gates import Gates
from .one_die import Follower

# Below this many steps for a state and a face, the plain sweep is as quick.
_FEW_STEPS = 100
_MOST_DICE = 200
# What one of those steps costs.
_STEP = 0.3

# For one sort of die: the token and the weight of each face.
_Faces = dict[int, tuple[int, int]]
_Moves = list[tuple[States, int, Packed]]


def by_counts(
    gates: Gates, sources: list[tuple[Effect, int]], faces: list[int], follower: Follower
) -> dict[int, int] | None:
    """The weight of each key. None if a die does more than show one face, or the states are too many."""
    counts = [count for _, count in sources]
    steps = prod((count + 1) * (count + 2) // 2 for count in counts)
    if len(sources) > 2 or steps < _FEW_STEPS or max(counts) > _MOST_DICE:
        return None
    sorts: list[_Faces] = []
    for effect, _ in sources:
        if any(key or len(tokens) != 1 for key, tokens in effect.terms):
            return None
        sorts.append(
            {follower.tokens[token][1].face: (token, w) for (_, (token,)), w in effect.terms.items()}
        )
        if len(sorts[-1]) < len(effect.terms):
            return None
    return _CountedSweep(gates, sorts, counts, follower.budget).run(faces, steps * _STEP)


class _CountedSweep:
    def __init__(self, gates: Gates, sorts: list[_Faces], counts: list[int], budget: Budget) -> None:
        self._gates, self._sorts, self._counts, self._budget = gates, sorts, counts, budget
        self._totals = [sum(weight for _, weight in sort.values()) for sort in sorts]
        budget.spend(
            sum(n * (1 + n * total.bit_length() / 500) for n, total in zip(counts, self._totals, strict=True))
        )
        self._scale = prod(map(factorial, counts))
        # A product has terms for up to twice the dice, and weight^n / n! is greatest at n = weight.
        peaks = [min(total, 2 * count) for total, count in zip(self._totals, counts, strict=True)]
        most = prod(total**n // factorial(n) + 1 for total, n in zip(self._totals, peaks, strict=True))
        self._digits = Digits(self._scale**2 * most)
        self._strides = [2 * counts[-1] + 1, 1][-len(counts) :]
        self._last = self._place(tuple(counts))
        self._moves: dict[Hashable, _Moves] = {}

    def _place(self, shown: tuple[int, ...]) -> int:
        return shown[-1] + (len(shown) > 1) * shown[0] * self._strides[0]

    def run(self, faces: list[int], allowed: float) -> dict[int, int] | None:
        """`allowed` is what the plain sweep would spend on one face for each state of the gates."""
        gates, digits, left = self._gates, self._digits, self._totals
        each = digits.cost(2 * self._last)
        if each > allowed:
            return None
        self._budget.spend(2 * each + self._last)
        handfuls = list(product(*(range(count + 1) for count in self._counts)))
        kept, full = [0] * (self._last + 1), (1 << digits.bits) - 1
        for shown in handfuls:
            kept[self._place(shown)] = full
        mask = digits.pack(kept)
        rows: dict[tuple[States, int], Packed] = {(gates.start, 0): packed(self._scale)}
        found: dict[int, int] = defaultdict(int)
        flows = [gates.flow([sort[face][0] for sort in self._sorts if face in sort], face) for face in faces]
        for at, (face, flow) in enumerate(zip(faces, flows, strict=True)):
            if flow is None:
                return None
            showing = [sort.get(face, (-1, 0)) for sort in self._sorts]
            moves = {states: self._from(states, flow, showing) for states, _ in rows}
            cost = sum(len(moves[states]) for states, _ in rows) * each
            if cost > allowed * len(moves):
                return None
            self._budget.spend(10 + 2 * cost)
            reached: dict[tuple[States, int], Packed] = defaultdict(int)
            for (states, key), row in rows.items():
                for after, passed, ways in moves[states]:
                    reached[after, key + flow.key(passed)] += row * ways
            left = [total - weight for total, (_, weight) in zip(left, showing, strict=True)]
            rows, rest = {}, None
            for (states, key), row in reached.items():
                if not (row := (row & mask) // self._scale):
                    continue
                if any(left) and not self._is_over(states, flows[at + 1 :]):
                    rows[states, key] = row
                    continue
                self._budget.spend(each)
                rest = rest or prod(map(self._any_face, left, self._counts, self._strides))
                found[key + gates.closing(states)] += (
                    int(row * rest >> self._last * digits.bits & full) // self._scale
                )
        return {key: weight for key, weight in found.items() if weight}

    def _from(self, states: States, flow: Flow, showing: list[tuple[int, int]]) -> _Moves:
        """Faces that the gates treat alike share their moves."""
        inlets = [flow.inlets.get(token, 0) for token, _ in showing]
        key = states, flow.form, *inlets, *(weight for _, weight in showing)
        if key not in self._moves:
            terms = [_terms(weight, n) for (_, weight), n in zip(showing, self._counts, strict=True)]
            self._budget.spend(prod(map(len, terms)) * (3 + len(states)))
            groups: dict[tuple[States, int], list[int]] = {}
            for shown, weights in zip(product(*map(range, map(len, terms))), product(*terms), strict=True):
                arriving = [0] * flow.width
                for inlet, count in zip(inlets, shown, strict=True):
                    arriving[inlet] += count
                if (move := flow.step(arriving, states)) not in groups:
                    self._budget.spend(self._last * (0.1 + self._digits.bits / 2000))
                    groups[move] = [0] * (self._last + 1)
                groups[move][self._place(shown)] = prod(weights)
            self._moves[key] = [(*move, self._digits.pack(ways)) for move, ways in groups.items()]
        return self._moves[key]

    def _any_face(self, weight: int, dice: int, stride: int) -> Packed:
        row = [0] * (dice * stride + 1)
        row[: stride * (dice if weight else 0) + 1 : stride] = _terms(weight, dice)
        return self._digits.pack(row)

    def _is_over(self, states: States, flows: list[Flow | None]) -> bool:
        """Whether the dice still to come can change nothing."""
        if not self._gates.are_settled(states):
            return False
        self._budget.spend(3 * len(flows))
        return all(flow and not flow.adds_anything(states) for flow in flows)


def _terms(weight: int, dice: int) -> list[int]:
    """For each number of the dice that show a face of this weight."""
    return [weight**shown * perm(dice, dice - shown) for shown in range(dice + 1 if weight else 1)]
