"""A program with choices, made ready to be played, and what its plays are in the program's own terms."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any

from ...diagnostics import one_line, shorten
from ...ir import operations as ops
from ...ir.operations import Node
from ...ir.policies import Feature, Situations
from ...values import Die, Faces, written_face
from ..analysis.liveness import Liveness
from ..analysis.query import Query
from ..base.budget import OverBudget
from ..base.context import OddsContext
from ..base.method import Offer
from ..distributions.factor import Factor
from ..enumeration.estimates import chosen_pools
from ..lowering.nodes import Lowering
from .game import Game, TooManySituations
from .hoisting import hoisted


def offer(query: Query) -> Offer[list[Factor]] | None:
    def solve() -> list[Factor]:
        whole = SolvedGame(query.nodes, query.wanted, query.names, query.context).odds()
        return [whole.only(question).tidy(query.context.budget) for question in query.questions]

    return Offer(25 * len(query.nodes), solve) if query.has_choice else None


class SolvedGame:
    """`names` has what the text called each node."""

    def __init__(
        self, nodes: Sequence[Node], wanted: Sequence[Node], names: Mapping[Node, str], context: OddsContext
    ) -> None:
        nodes, copier = hoisted(nodes, Liveness(nodes, wanted, context).fallible, context.limits)
        copies = [copier.copy_of(node) for node in wanted]
        self._liveness = Liveness(nodes, copies, context)
        context.budget.spend(10 * len(nodes))
        self._lowering = Lowering(self._liveness, chosen_pools(self._liveness, context), context)
        lowered = self._lowering.lowered(nodes)
        others = [self._lowering.value(copy) for copy in copies]
        self._columns = dict(zip(wanted, others, strict=True))
        self._sources = {copy: node for node, copy in self._lowering.own.items()}
        self._names = {copier.copy_of(node): name for node, name in reversed([*names.items()])}
        for loop in (node.op for node in self._liveness.nodes if isinstance(node.op, ops.Loop)):
            carried = zip(loop.state, loop.fields, loop.names, strict=False)
            self._names |= {node: name for *both, name in carried for node in both if name}
        self._names |= {
            self._lowering.own[n]: name for n, name in self._names.items() if n in self._lowering.own
        }
        self._game = Game(lowered, others, self._lowering.canonical, context)
        try:
            self._game.solve()
        except TooManySituations:
            raise OverBudget(*self._game.why_many(self._name)) from None

    def odds(self) -> Factor:
        factor = self._game.odds()
        columns = {node: factor.columns[copy] for node, copy in self._columns.items()}
        return Factor(columns, factor.weights, factor.denominator)

    def worths(self) -> tuple[dict[Any, Fraction], Any]:
        """Of each option of a program that starts with its choice, and the best option."""
        state, choice, _, options = next(self._game.choices())
        named = [self._value(choice, option) for option in options]
        return dict(zip(named, self._game.worths(state), strict=True)), named[self._game.pick(state)]

    def situations(self) -> list[Situations]:
        """For each choice, what matters there and the best option, in each situation with several."""
        found: dict[Node, list[tuple[dict[Node, Any], Any]]] = defaultdict(list)
        for state, choice, values, options in self._game.choices():
            if len(options) > 1:
                found[choice].append((values, options[self._game.pick(state)]))
        return [self._described(choice, rows) for choice, rows in found.items()]

    def _described(self, choice: Node, rows: list[tuple[dict[Node, Any], Any]]) -> Situations:
        source = self._sources[choice]

        def column(node: Node) -> list[Any]:
            return [self._value(node, values[node]) for values, _ in rows]

        picks = [self._value(choice, pick) for _, pick in rows]
        pools = None
        if isinstance(source.op, ops.ChooseDice):
            pools = [self._lowering.dice(values[choice.args[0]]) for values, _ in rows]
        elif labels := source.args[2:]:
            picks = [labels[at].value if labels[at].is_constant else self._name(labels[at]) for at in picks]
        features = [
            one for node in rows[0][0] if not node.is_constant for one in self._features(node, column(node))
        ]
        # Two values may come from one place in the text.
        met: Counter[str] = Counter()
        for at, feature in enumerate(features):
            met[feature.name] += len(set(feature.values)) > 1
            features[at] = feature._replace(
                name=feature.name + f" ({met[feature.name]})" * (met[feature.name] > 1)
            )
        features = [feature for feature in features if len(set(feature.values)) > 1]
        ask = source.args[-1 if pools else 0].known(str)
        return Situations(ask or (source.site.span.brief if source.site else ""), features, picks, pools)

    def _value(self, node: Node, value: Any) -> Any:
        is_pool = node in self._sources and self._sources[node].is_pool
        return self._lowering.dice(value) if is_pool and value is not None else value

    def _name(self, node: Node) -> str:
        if deck := self._lowering.decks.get(node):
            return f"the deck {deck.name}"
        return self._names.get(node) or (
            shorten(one_line(node.site.span.text), 60) if node.site else "a value"
        )

    def _features(self, node: Node, column: list[Any]) -> list[Feature]:
        """A pool is told by how many of its dice show each face, and a deck by its cards left."""
        name, is_named = self._name(node), node in self._names
        if deck := self._lowering.decks.get(node):
            left = [self._lowering.cards(deck, stock) for stock in column]
            return [
                Feature(f"{self._faces(card)} left in {deck.name}", [one[card] for one in left], 1)
                for card in left[0]
            ]
        if not (node in self._sources and self._sources[node].is_pool):
            is_inner = node in self._sources and isinstance(self._sources[node].op, ops.Selector)
            return [Feature(name, column, 4 if is_inner else 0 if is_named else 3)]
        dice = sorted(
            {die for pool in column for die in pool or ()}, key=lambda die: die.height, reverse=True
        )
        if all(len(pool or ()) == 1 for pool in column) and len({die.face for die in dice}) == len(dice):
            is_itself = (not die.kind.symbols and len(self._lowering.alike(die)) == 1 for die in dice)
            if all(is_itself):
                return [Feature(name, [pool[0].face for pool in column], 0 if is_named else 3)]
        labels = {die: self._faces(die) for die in dice}
        groups: dict[str, set[Die]] = defaultdict(set)
        for die in dice:
            groups[f"dice showing {labels[die]}"].add(die)
        for die in dice if len({die.kind for die in dice}) > 1 else ():
            groups[f"{die.kind.name} showing {labels[die]}"].add(die)
        of = f" in {name}" if is_named else ""
        counts = [
            Feature(what + of, [sum(die in group for die in pool or ()) for pool in column], 1)
            for what, group in groups.items()
        ]
        whole = [
            ", ".join(f"{d.kind.name} {labels[d]}" + " (locked)" * d.locked for d in pool or ())
            for pool in column
        ]
        return [*counts, Feature(name, whole, 5)]

    def _faces(self, die: Die) -> str:
        like = self._lowering.alike(die)
        if die.kind.symbols:
            return (
                " or ".join(map(written_face, like))
                if len(like) < 4
                else f"{written_face(like[0])} and its like"
            )
        return str(Faces.union(Faces.between(one.face, one.face) for one in like)).strip("[]")
