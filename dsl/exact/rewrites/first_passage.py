"""A loop that draws one card in each round, until what they add to a total reaches a target.

Every order of a deck is as likely as the next. So the chance of stopping with a certain card, after n others
that come to s, follows from the number of ways to pick n cards with that sum, and no state holds the deck.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from functools import cache, partial
from math import comb, lcm
from operator import itemgetter

from ...ir import operations as ops
from ...ir.copying import Copier
from ...ir.operations import Node, constant
from ...values import Kind
from ..analysis.query import Query, Replacement
from ..analysis.stop_conditions import formula_of
from ..base.budget import Budget
from ..base.method import Offer
from ..base.operations import Item, RandomStep, Weights
from ..distributions.factor import Factor
from ..markov.totals import is_running_total


def offer(query: Query) -> Offer[list[Factor]] | None:
    liveness = query.liveness
    for draw, (deck, *_) in liveness.decks.items() if ops.Loop in query.operations else ():
        node = liveness.owner.get(draw)
        is_one_card = isinstance(draw.op, ops.Draw) and draw.args[0].known(int) == 1 and not draw.guard
        is_only_use = sum(deck in decks for decks in liveness.decks.values()) == 1
        if (
            node
            and node not in liveness.owner
            and is_one_card
            and is_only_use
            and (found := _offer(query, node, draw, deck))
        ):
            return found
    return None


def _offer(query: Query, node: Node, draw: Node, deck: Kind) -> Offer[list[Factor]] | None:
    loop, liveness, budget = node.op, query.liveness, query.context.budget
    # Its only fields are the total and the count of rounds.
    if not isinstance(loop, ops.Loop) or loop.carried != 2 or max(liveness.fields[node], default=0) > 1:
        return None
    (given, counted), total, start = loop.state, loop.fields[0], node.args[0].known(int)
    formula = formula_of(loop.body.result, loop.body.nodes)
    if (
        start is None
        or not formula
        or len(formula.tests) != 1
        or len(edges := formula.stopping_values(total)) != 1
    ):
        return None
    ((way, edge),) = edges.items()
    testing = {*formula.tests, *formula.connectives}
    nodes = [one for one in loop.body.nodes if one in liveness.live and one not in testing]
    if not is_running_total(given, total, nodes, liveness.fallible):
        return None
    if (
        any(counted in one.args for one in nodes if one is not loop.fields[1])
        or loop.fields[1] in liveness.readers
    ):
        return None
    gains: Counter[int] = Counter()
    for face, count in Counter(deck.faces).items():
        budget.spend(10 * len(nodes))
        copier = Copier(query.context.limits)
        copier.copies |= {draw: constant((deck.die(face),)), given: constant(0), counted: constant(0)}
        if copier.copied([one for one in nodes if one is not draw]):
            return None
        gains[way * (copier.copy_of(total).known(int) or 0)] += count
    target = way * (edge - start)
    if min(gains) < 0 or not 0 < target <= sum(gains.elements()):
        return None
    cost = len(deck.faces) * len(gains) * target
    odds = cache(partial(_passages, gains, target, start, way, budget))
    step = Node(RandomStep("first passage", lambda: (None, None), odds=odds), (), node.guard, node.site)
    replacements = {node: Replacement([step], step)}
    size = abs(start) + target + max(gains) + len(deck.faces)
    for part, at in ops.parts_of(node, query.nodes).items():
        # Any further field is dead, so either value may stand for it.
        item = Node(Item("part", itemgetter(min(at, 1)), lambda _: size), (step,), None, part.site)
        replacements[part] = Replacement([item], item)
    return Offer(cost, lambda: query.solve_with(replacements))


def _passages(gains: Counter[int], target: int, start: int, way: int, budget: Budget) -> Weights:
    """The odds of the total and the number of rounds. `gains` counts the cards that add each amount."""
    ways = {(0, 0): 1}
    for gain in gains.elements():
        budget.spend(len(ways))
        for (drawn, reached), count in list(ways.items()):
            if reached + gain < target:
                ways[drawn + 1, reached + gain] = ways.get((drawn + 1, reached + gain), 0) + count
    cards = gains.total()
    deals = {drawn: cards * comb(cards - 1, drawn) for drawn, _ in ways}
    common = lcm(*deals.values())
    found: dict[tuple[int, int], int] = defaultdict(int)
    for gain, alike in gains.items():
        budget.spend(2 * len(ways))
        # The same ways, among the cards other than the last.
        others: dict[tuple[int, int], int] = {}
        for (drawn, reached), count in sorted(ways.items()):
            others[drawn, reached] = count = count - others.get((drawn - 1, reached - gain), 0)
            if count and reached + gain >= target:
                found[start + way * (reached + gain), drawn + 1] += count * alike * (common // deals[drawn])
    return found, common
