"""Main rolls, follow-ups and steps: what an interface shows as a form or a button."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from typing import Any

from attrs import asdict, evolve

from ..checker.compiler import compile_tree
from ..checker.figures import Figures
from ..checker.follow_ups import called_by, meant
from ..checker.resuming import LAST
from ..diagnostics import DiceError, Source, Span, TextError, error, shorten
from ..exact.base.budget import Budget
from ..ir.operations import Node
from ..library.ruleset import Ruleset, Scope, Symbol
from ..limits import DEFAULT_LIMITS, Limits
from ..play import Change, OpenRoll, StepOffer, sheets_in
from ..report import previews, sheet_text
from ..report.odds import Odds
from ..report.roll import Roll, kept_of, result_of
from ..syntax import tree
from ..values import Sheet
from .calling import called, matched, step_called
from .expression import Expression, parts_of
from .inputs import parse, results
from .introspection import ParameterInfo, name_in, parameters_of
from .playing import continued


class Action:
    """A main roll, or a follow-up or a step of one earlier roll.

    Its methods take values for its `parameters`.
    """

    def __init__(self, marked: Marked, earlier: Roll | None = None) -> None:
        self._marked, self._earlier = marked, earlier
        mark, symbol = marked.mark, marked.symbol
        self.name = name_in(marked.scope, symbol)
        self.ruleset = marked.ruleset.name
        self.label = mark.label or symbol.name.text.replace("_", " ").capitalize()
        self.help = mark.doc or symbol.declaration.doc
        self.parameters = marked.asked
        self.is_step = False

    def call(self, /, *by_position: Any, **by_name: Any) -> Expression:
        """The roll, ready to make."""
        marked, arguments = self._marked, matched(self.name, self.parameters, by_position, by_name)
        earlier = {marked.parameters[0]: self._earlier} if self._earlier else {}
        return called(marked.symbol, {**earlier, **arguments}, marked.scope, marked.limits)

    def odds(self, /, *by_position: Any, **by_name: Any) -> Odds | None:
        """The odds of what the ruleset says matters, by field; None if it names nothing."""
        return self._odds_of(self._figures("odds"), self.call(*by_position, **by_name))

    def cost(self, /, *by_position: Any, **by_name: Any) -> Odds | None:
        """The odds of what it costs, by field; None if it is free."""
        return self._odds_of(self._figures("cost"), self.call(*by_position, **by_name))

    def changes(self, /, *by_position: Any, **by_name: Any) -> tuple[Change, ...]:
        """What it may do to the numbers on sheets. Each `after` is a mean."""
        return _mean_changes(self.call(*by_position, **by_name))

    def preview(self, /, *by_position: Any, **by_name: Any) -> str:
        """Its odds and cost in a few words, as for a button: "success 42%; costs 1 luck"."""
        roll = self.call(*by_position, **by_name)
        odds = self._odds_of(self._figures("odds"), roll)
        changes = sheet_text.mean_changes(_mean_changes(roll))
        cost = None if changes else self._odds_of(self._figures("cost"), roll)
        return previews.preview(odds, cost, changes)

    def _figures(self, which: str) -> tuple[Sequence[tree.Field], Scope]:
        return getattr(self._marked.mark, which), self._marked.ruleset

    def _odds_of(self, figures: tuple[Sequence[tree.Field], Scope], roll: Expression) -> Odds | None:
        (wanted, ruleset), (expr, scope, limits, values) = figures, parts_of(roll)
        if not wanted:
            return None
        values = {**results({LAST: self._earlier} if self._earlier else {}), **values}
        return Expression(
            roll.source, Figures(expr.span, expr, tuple(wanted), ruleset), scope, limits, values
        ).odds()

    def __repr__(self) -> str:
        return f"<Action {self.label!r}: {self.name}>"


class _StepAction(Action):
    """Its odds are those that its roll's mark names, and its cost is what it adds to that roll's."""

    def __init__(
        self,
        offer: StepOffer,
        roll: Roll,
        sheets: Sequence[Sheet],
        marked: Marked | None,
        scope: Scope,
        limits: Limits,
    ) -> None:
        self._earlier, self._mark, self._scope, self._limits = roll, marked, scope, limits
        # The nearest copy of a sheet counts.
        self._values = {LAST: roll} | ({"sheets_now": list(sheets)} if sheets else {})
        self.name, self.label, self.help, self.is_step = offer.name, offer.label, offer.help, True
        self.ruleset = marked.ruleset.name if marked else ""
        self.parameters = tuple(
            ParameterInfo(**asdict(one, recurse=False), required=False) for one in offer.parameters
        )

    def call(self, /, *by_position: Any, **by_name: Any) -> Expression:
        arguments = matched(self.name, self.parameters, by_position, by_name)
        return step_called(self.name, arguments, self._values, self._scope, self._limits)

    def _figures(self, which: str) -> tuple[Sequence[tree.Field], Scope]:
        assert self._earlier
        marked, roll = self._mark, self._earlier
        wanted = getattr(marked.mark, which) if marked else ()
        if which == "odds" and not wanted:
            name = _headline(result_of(roll))
            wanted = [tree.Field(one.span, one, one) for one in map(_name, filter(None, [name]))]
        if which == "cost" and marked and wanted:
            paid = marked.read(wanted, roll)
            wanted = [_less(field, paid[field.name.text]) for field in wanted]
        return wanted, marked.ruleset if marked else self._scope


def _mean_changes(roll: Expression) -> tuple[Change, ...]:
    from ..exact.engine import exact_odds

    expr, scope, limits, values = parts_of(roll)
    program = continued(compile_tree(Figures(expr.span, expr, (), scope), scope, limits, values))
    numbers = [
        (one, before)
        for one in program.changes
        if isinstance(one.before, Node) and type(before := one.before.value) is int
    ]
    if not numbers:
        return ()
    answers = exact_odds(program, [one.after for one, _ in numbers], Budget(limits.odds_work))
    found = []
    for (one, before), (weights, _) in zip(numbers, answers, strict=True):
        mean = Fraction(sum(value * weight for value, weight in weights.items()), sum(weights.values()))
        if mean != before:
            sheet = one.sheet
            found.append(
                Change(sheet.name, one.entry, before, mean, sheet.id or hex(id(sheet)), one.is_member)
            )
    return tuple(found)


def _headline(result: Any) -> str | None:
    if not isinstance(result, Mapping):
        return None if isinstance(result, tuple) else "result"
    return next((name for name in sheet_text.HEADLINES[::-1] if name in result), None)


def _name(text: str) -> tree.Name:
    return tree.Name(Span(Source(text), 0, len(text)), text)


def _less(field: tree.Field, paid: Any) -> tree.Field:
    if type(paid) is not int or not paid:
        return field
    term = tree.Term(field.span, "-", tree.Number(field.span, paid))
    return evolve(field, value=tree.Sum(field.span, tree.Group(field.span, field.value), (term,)))


def symbol_of(action: Action) -> Symbol:
    return action._marked.symbol


class Marked:
    """A mark, with the rules that it names, or the house rules that replace them."""

    def __init__(self, mark: tree.Mark, ruleset: Ruleset, scope: Scope, limits: Limits) -> None:
        self.mark, self.ruleset, self.scope, self.limits = mark, ruleset, scope, limits
        (self.symbol,) = meant(mark.rule, ruleset, scope)
        self.after = {symbol for name in mark.after for symbol in meant(name, ruleset, scope)}

    @cached_property
    def parameters(self) -> tuple[ParameterInfo, ...]:
        return parameters_of(self.symbol, self.scope, self.limits)

    @cached_property
    def asked(self) -> tuple[ParameterInfo, ...]:
        return tuple(
            one
            for one in self.parameters[bool(self.after) :]
            if one.type in ("int", "bool", "choice") or one.sheet or (one.type == "pool" and one.required)
        )

    def read(self, fields: Sequence[tree.Field], roll: Roll) -> Any:
        """Some figures of a finished roll, which is `last` to them too."""
        asked = Figures(self.mark.span, tree.Name(self.mark.span, LAST), tuple(fields), self.ruleset)
        return result_of(
            Expression(LAST, asked, self.scope, self.limits, {LAST: result_of(roll)}).roll(dice=())
        )

    def is_on_offer(self, roll: Roll) -> bool:
        if not (when := self.mark.when):
            return True
        try:
            return bool(self.read([tree.Field(when.span, _name("when"), when)], roll)["when"])
        except TextError:
            # The file is checked, so this roll was saved under rules that gave it other fields.
            return False


def marks_in(scope: Scope, limits: Limits) -> list[Marked]:
    """Of two marks of a sort on one rule, the nearer holds. A rule that a nearer name hides has none."""
    nearest: dict[tuple[Symbol, bool], Marked] = {}
    for ruleset in scope.rulesets:
        for mark in ruleset.marks:
            marked = Marked(mark, ruleset, scope, limits)
            is_rule = isinstance(marked.symbol.declaration, tree.Rule)
            if is_rule and marked.symbol in meant(marked.symbol.name, scope, scope):
                nearest.setdefault((marked.symbol, bool(mark.after)), marked)
    return list(nearest.values())


def follow_ups(
    roll: Roll, sheets: Iterable[Sheet], marks: Sequence[Marked], scope: Scope, limits: Limits
) -> tuple[Action, ...]:
    """Its steps come first."""
    if not isinstance(roll, Roll):
        raise error(f"follow-ups come after a Roll, not {type(roll).__name__}")
    now = list(sheets) if isinstance(sheets, Iterable) and not isinstance(sheets, Sheet) else [sheets]
    if not all(isinstance(one, Sheet) for one in now):
        raise error("sheets are a list of Sheets", help="Rules.sheet makes one")
    made_by, kept = _rule_of(roll, scope), kept_of(roll)
    offers = kept.offers if isinstance(kept, OpenRoll) else ()
    own, given = sheets_in(kept), sheets_in(now)
    missed = {(one.kind, one.name) for id, one in own.items() if id not in given}
    for one in (one for one in now if offers and one.id not in own and (one.kind, one.name) in missed):
        hint = "to make the same character again, give Rules.sheet the same id"
        raise error(
            f"this {shorten(one.name or one.kind)} is not the one that rolled, and would not pay", help=hint
        )
    marked = _mark_on(made_by, marks)
    return (
        *(_StepAction(offer, roll, now, marked, scope, limits) for offer in offers),
        *(Action(one, roll) for one in marks if made_by in one.after and one.is_on_offer(roll)),
    )


def mark_of(roll: Roll, marks: Sequence[Marked], scope: Scope) -> Marked | None:
    return _mark_on(_rule_of(roll, scope), marks)


def _mark_on(rule: Symbol | None, marks: Sequence[Marked]) -> Marked | None:
    return min((one for one in marks if one.symbol is rule), key=lambda one: bool(one.after), default=None)


def _rule_of(roll: Roll, scope: Scope) -> Symbol | None:
    """The rule whose result it is. Its text says so, which is why a saved roll knows too."""
    kept = kept_of(roll)
    with suppress(DiceError):
        return called_by(
            parse(kept.origin if isinstance(kept, OpenRoll) else roll.source, DEFAULT_LIMITS), scope
        )
    return None
