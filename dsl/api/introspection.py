"""The rules in scope, described for a program that builds an interface from them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from math import isinf
from types import MappingProxyType
from typing import Any

from attrs import evolve, frozen

from ..checker import constants, entries
from ..checker.declarations import fields_of
from ..checker.emit.context import Context, Run
from ..checker.emit.typed_values import SheetType
from ..checker.expressions import finish
from ..checker.figures import Figures
from ..checker.follow_ups import meant
from ..checker.parameters import is_optional
from ..diagnostics import DiceError
from ..library.ruleset import Scope, Symbol
from ..limits import Limits
from ..syntax import tree
from ..values import Choice, Faces
from .expression import Expression

_MOST_LISTED = 100


@frozen(kw_only=True)
class ParameterInfo:
    """`type` is "int", "bool", "choice", "text", "pool", "faces", "record", "roll", "sheet", "list" or "any".

    `default` is None unless it is one fixed number, truth or text. `choices` has a choice's values, or the
    numbers of a type such as `[4, 6, 8]`. `sheet` is the kind of a sheet, or of those in a list. A form
    offers the entries of the parameter that is its `owner`.
    """

    name: str
    help: str
    type: str
    required: bool
    default: int | bool | str | None = None
    minimum: int | None = None
    maximum: int | None = None
    choices: tuple[str, ...] | tuple[int, ...] = ()
    sheet: str | None = None
    owner: str | None = None


@frozen(kw_only=True)
class RuleInfo:
    """`name` is how an expression calls it. `fields` is empty unless it gives a record."""

    name: str
    ruleset: str
    help: str
    parameters: tuple[ParameterInfo, ...]
    fields: tuple[str, ...]


def rule_symbols(scope: Scope) -> list[Symbol]:
    """In the order of their files. One that a nearer name hides is left out."""
    return [
        symbol
        for ruleset in scope.rulesets
        for symbol in ruleset.symbols
        if isinstance(symbol.declaration, tree.Rule)
        and symbol in scope.find(symbol.name.key)
        and symbol not in scope.house_rules
    ]


def listed(scope: Scope, limits: Limits) -> Mapping[str, RuleInfo]:
    rules = (described(symbol, scope, limits) for symbol in rule_symbols(scope))
    return MappingProxyType({rule.name: rule for rule in rules})


def sheets_in(scope: Scope, limits: Limits) -> Mapping[str, tuple[ParameterInfo, ...]]:
    every = (symbol for ruleset in scope.rulesets for symbol in ruleset.symbols)
    sheets = (
        one for one in every if isinstance(one.declaration, tree.SheetDeclaration) and one.name.key[0] != "_"
    )
    return MappingProxyType({name_in(scope, one): parameters_of(one, scope, limits) for one in sheets})


def name_in(scope: Scope, symbol: Symbol) -> str:
    is_alone = meant(symbol.name, scope, scope) == [symbol]
    return symbol.name.text if is_alone else f"{symbol.ruleset.name}.{symbol.name.text}"


def described(symbol: Symbol, scope: Scope, limits: Limits) -> RuleInfo:
    return RuleInfo(
        name=name_in(scope, symbol),
        ruleset=symbol.ruleset.name,
        help=symbol.declaration.doc,
        parameters=parameters_of(symbol, scope, limits),
        fields=tuple(fields_of(symbol, limits)),
    )


def parameters_of(symbol: Symbol, root: Scope, limits: Limits) -> tuple[ParameterInfo, ...]:
    """Or the entries of a sheet."""
    declared = symbol.declaration
    assert isinstance(declared, tree.Rule | tree.SheetDeclaration)
    every = declared.parameters if isinstance(declared, tree.Rule) else declared.entries
    context = Context(Run(limits, root=root), symbol.ruleset)
    return tuple(_parameter(context, symbol, every, written) for written in every)


def _parameter(
    context: Context, symbol: Symbol, every: Sequence[tree.Parameter], written: tree.Parameter
) -> ParameterInfo:
    is_entry = isinstance(symbol.declaration, tree.SheetDeclaration)
    wanted = finish(
        entries.type_of(context, SheetType(symbol), written)
        if is_entry
        else constants.parameter_type(context, symbol, written)
    )
    named = next((name for name, known in constants.TYPE_NAMES.items() if known is wanted), "any")
    found = ParameterInfo(
        name=written.name.text,
        help=symbol.ruleset.help_for(symbol.declaration, written),
        type=named,
        required=not written.default,
        owner=written.owner.text if written.owner else None,
    )
    item = wanted.item if isinstance(wanted, constants.ListType) else wanted
    if isinstance(wanted, SheetType | constants.ListType):
        sheet = name_in(context.run.root, item.symbol) if isinstance(item, SheetType) else None
        found = evolve(found, type="sheet" if item is wanted else "list", sheet=sheet)
    elif isinstance(wanted, Choice):
        found = evolve(found, type="choice", choices=wanted.values)
    elif isinstance(wanted, Faces):
        found = _numbers(found, wanted)
    if found.type not in ("int", "bool", "choice", "text") or is_optional(context, symbol, written):
        return found
    default = _default(context, every, written)
    if isinstance(wanted, Choice) and default:
        default = str(wanted.option(default))
    return evolve(found, default=default)


def _numbers(found: ParameterInfo, allowed: Faces) -> ParameterInfo:
    runs = allowed.runs
    low, high = (None if isinf(end) else int(end) for end in (runs[0][0], runs[-1][1]))
    is_few = len(runs) > 1 and sum(last - first + 1 for first, last in runs) <= _MOST_LISTED
    numbers = tuple(n for first, last in runs for n in range(int(first), int(last) + 1)) if is_few else ()
    return evolve(found, type="int", minimum=low, maximum=high, choices=numbers)


def _default(context: Context, every: Sequence[tree.Parameter], written: tree.Parameter) -> Any:
    others = {other.name.key for other in every if other is not written}
    if (default := written.default) and others.isdisjoint(tree.names_in(default)):
        asked = Figures(
            default.span,
            tree.Truth(default.span, True),
            (tree.Field(default.span, written.name, default),),
            context.scope,
        )
        # With no draws to give it, one that rolls dice is refused.
        with suppress(DiceError):
            return (
                Expression(default.span.text, asked, context.run.root, context.run.limits, {})
                .roll(dice=())
                .value[written.name.text]
            )
    return None
