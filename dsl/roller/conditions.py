"""Why something was true or false, and why a branch was taken.

Each comparison is written as it came out, so one that failed in a rule is turned round: `total 14 < ac 15`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping

from attrs import evolve, frozen

from ..ir import operations as ops, primitives
from ..ir.checks import RowOf
from ..ir.operations import Node
from ..values import Option
from .phrases import Draft, Phrase, joined
from .provenance import Provenance, is_literal, is_of_dice, is_typed, worked

_OPPOSITES = {"==": "!=", "<": ">=", ">": "<=", "in": "not in"}
_OPPOSITES |= {opposite: sign for sign, opposite in _OPPOSITES.items()}
# A sign between two truths would be lost among the signs of their own tests.
_OF_TRUTHS = {"==": "agrees with", "!=": "differs from"}
_MOST_FACTS = 12
_MOST_TESTS = 300
_DEEPEST = 30


@frozen
class _Fact:
    """`is_plain`: it has no target. `is_idle`: it only says that some special case did not arise.

    Of the facts with one `bound`, such as a roll's upper ones, only that with the least `slack` matters.
    """

    words: Phrase
    is_plain: bool = False
    is_idle: bool = False
    bound: tuple[Node, str] | None = None
    slack: int = 0


class Conditions:
    def __init__(
        self, provenance: Provenance, fields: Mapping[Node, str], operand: Callable[[Node], Phrase]
    ) -> None:
        self._provenance, self._fields, self._operand = provenance, fields, operand
        self._facts: dict[Node, list[_Fact]] = {}
        self._lines: dict[Node, list[Draft]] = {}
        self._depth = 0

    def decision(self, node: Node) -> Draft | None:
        """Of a truth, or of a fixed value that a branch gave."""
        facts = _that_matter(self._own(node))
        is_plain = type(self._provenance.value(node)) is bool and all(f.is_plain or f.is_idle for f in facts)
        return Draft("given" if is_plain else "decision", "", _listed(facts)) if facts else None

    def why(self, truth: Node) -> Phrase:
        return _listed(_that_matter(self._of(truth)))

    def lines(self, selectors: Iterable[Node]) -> list[Draft]:
        """Why these took the branches that they did."""
        return [
            line
            for selector in selectors
            if is_of_dice(selector) and selector not in self._provenance.untold
            for line in self._line(selector)
        ]

    def _line(self, selector: Node) -> list[Draft]:
        last = next(iter(self._provenance.tested(selector)), selector)
        if last not in self._lines:
            self._lines[last] = []
            facts = _that_matter(self._chosen(last))
            words = _listed(facts)
            if all(fact.is_idle or fact.is_plain for fact in facts):
                self._lines[last] = [line for line in words.needs if line.name]
            else:
                test = worked(last).args[-1]
                origin, place = self._provenance.origin(test), self._provenance.places.get(last, -1)
                if isinstance(op := worked(last).op, RowOf):
                    name, value = op.name.removeprefix("row of "), None
                else:
                    name, value = origin.name or "", self._provenance.value(test)
                self._lines[last] = [Draft("decision", name, words, value, place)]
        return self._lines[last]

    def _chosen(self, selector: Node) -> list[_Fact]:
        found = self._provenance.inside(selector)
        if found and isinstance(found.op, RowOf):
            key, row = self._operand(found.args[0]), found.op.keys[self._provenance.value(selector)]
            is_range = ".." in row or "," in row
            return [_Fact(evolve(joined(key, f" in {row}" * is_range), tells=True))]
        steps = self._provenance.tested(selector)[:_MOST_FACTS]
        return [fact for step in reversed(steps) for fact in self._of(worked(step).args[1])]

    def _of(self, truth: Node) -> list[_Fact]:
        """As another line refers to it: a field by its name, and all else spelled out."""
        node = self._provenance.origin(truth).node
        if not is_of_dice(node):
            return []
        if node not in self._fields and self._provenance.inside(node):
            return self._own(node)
        holds, facts = self._provenance.value(node), _that_matter(self._own(node))
        name = self._fields.get(node) or self._provenance.origin(truth).name or "it"
        words = evolve(self._operand(node), text=name if holds else f"not {name}", tells=False)
        is_idle = not holds and all(fact.is_idle for fact in facts)
        return [_Fact(words, is_plain=True, is_idle=is_idle)]

    def _own(self, node: Node) -> list[_Fact]:
        if node not in self._facts and len(self._facts) < _MOST_TESTS and self._depth < _DEEPEST:
            self._facts[node] = []
            self._depth += 1
            found = self._provenance.inside(node)
            self._facts[node] = self._tested(node, found)[-_MOST_FACTS:] if found else []
            self._depth -= 1
        return self._facts.get(node, [])

    def _tested(self, node: Node, found: Node) -> list[_Fact]:
        op, value = found.op, self._provenance.value(node)
        if op is primitives.NOT:
            return self._of(found.args[0])
        if isinstance(op, ops.Select):
            arm = self._provenance.taken(found)
            others = [other for other in found.args[1:] if other is not arm]
            # In `a and b`, a does not matter if b is false.
            is_moot = all(other.is_constant and other.value == value for other in others)
            rest = self._of(arm) if type(value) is bool else []
            return rest if is_moot and rest else [*self._chosen(found.args[0]), *rest]
        if op.name not in _OPPOSITES or not (is_of_dice(node) or is_typed(found)):
            return []
        return [self._compared(op.name if value else _OPPOSITES[op.name], found)]

    def _compared(self, sign: str, found: Node) -> _Fact:
        (left, right), in_rule = found.args, not is_typed(found)
        ours, theirs, subject = (
            self._provenance.value(left),
            self._provenance.value(right),
            self._operand(left),
        )
        if type(ours) is bool and sign in _OF_TRUTHS:
            words = joined(subject, _OF_TRUTHS[sign], self._operand(right), between=" ")
            return _Fact(evolve(words, tells=True))
        source = self._provenance.origin(left).node
        is_tie = ours == 0 and worked(source).op is primitives.SUBTRACT
        is_zero = in_rule and is_literal(right) and theirs == 0 and not is_tie
        is_idle = in_rule and (sign == "!=" or (is_zero and ours == 0 and sign in ("<=", "==")))
        is_plain = is_zero and not subject.text.endswith(")")
        written = "==" if is_idle and ours == theirs else sign
        if not in_rule and sign != found.op.name and sign[0] in "<>":
            written = f"is not {found.op.name}"
        words = joined(subject, written, self._operand(right), between=" ")
        fact = _Fact(evolve(words, tells=not (is_plain or is_idle)), is_plain, is_idle)
        if sign[0] not in "<>":
            return fact
        gap = ours.index - theirs.index if isinstance(ours, Option) else ours - theirs
        return evolve(fact, bound=(source, sign[0]), slack=abs(gap))


def _that_matter(facts: list[_Fact]) -> list[_Fact]:
    nearest = {fact.bound: fact for fact in sorted(facts, key=lambda fact: -fact.slack)}
    facts = [fact for fact in facts if not fact.bound or nearest[fact.bound] is fact]
    return [fact for fact in facts if not fact.is_idle] or facts


def _listed(facts: list[_Fact]) -> Phrase:
    seen: set[str] = set()
    parts = []
    for fact in facts:
        parts.append(evolve(fact.words, text="") if fact.words.text in seen else fact.words)
        seen.add(fact.words.text)
    return joined(*parts, between=", ")
