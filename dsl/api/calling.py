"""Call a rule with Python values, by writing the call that a player would type."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any

from attrs import evolve

from ..checker.follow_ups import meant
from ..checker.resuming import LAST
from ..diagnostics import RuleError, Source, Span, error, shorten
from ..library.ruleset import Scope, Symbol
from ..limits import Limits
from ..names import as_name, did_you_mean, fold, listing, plural
from ..play import SourceText
from ..report.roll import Roll
from ..syntax import tree
from ..values import Option, Sheet, spell
from .expression import Expression
from .inputs import parse, results
from .introspection import ParameterInfo, name_in, rule_symbols

_SORTS = {
    "int": (int, "a whole number"),
    "bool": (bool, "a bool"),
    "choice": (str, "text"),
    "text": (str, "text"),
}


def find_rule(name: str, scope: Scope) -> Symbol:
    if not isinstance(name, str):
        raise error(f"a rule's name is text, not {type(name).__name__}")
    owner, _, key = fold(name).rpartition(".")
    named = scope.find(key) if owner else meant(tree.Name(Span(Source(key), 0, 0), key), scope, scope)
    found = [one for one in named if isinstance(one.declaration, tree.Rule)]
    found = [symbol for symbol in found if owner in ("", symbol.ruleset.key)]
    if len(found) > 1:
        hint = f"write {listing((name_in(scope, symbol) for symbol in found), 'or')}"
        raise error(f"several rules are called {shorten(name)}", help=hint)
    if not found:
        known = [name_in(scope, symbol) for symbol in rule_symbols(scope)]
        raise error(f"there is no rule called {shorten(name)}", help=did_you_mean(name, known))
    return found[0]


def matched(
    rule: str, parameters: Sequence[ParameterInfo], by_position: Sequence[Any], by_name: Mapping[str, Any]
) -> dict[ParameterInfo, Any]:
    """The arguments in the order of the parameters. None stands for one that is left out."""
    usage = f"its parameters are {listing(parameter.name for parameter in parameters)}"
    if len(by_position) > len(parameters):
        raise error(f"{rule} takes at most {plural(len(parameters), 'argument')}", help=usage)
    given = dict(zip(parameters, by_position, strict=False))
    known = {fold(parameter.name): parameter for parameter in parameters}
    for name, value in by_name.items():
        if fold(name) not in known:
            raise error(
                f"{rule} has no parameter called {shorten(name)}", help=did_you_mean(name, known) or usage
            )
        if known[fold(name)] in given:
            raise error(f"{name} is given twice", help=usage)
        given[known[fold(name)]] = value
    if absent := [one.name for one in parameters if one.required and given.get(one) is None]:
        raise error(f"{rule} needs a value for {listing(absent)}")
    return {one: _checked(rule, one, given[one]) for one in parameters if given.get(one) is not None}


def _checked(rule: str, parameter: ParameterInfo, value: Any) -> Any:
    if parameter.sheet and isinstance(value, Mapping) and not isinstance(value, Sheet):
        return Sheet(value, parameter.sheet)
    if parameter.sheet and isinstance(value, list | tuple):
        return [_checked(rule, parameter, one) for one in value]
    if parameter.type not in _SORTS or isinstance(value, Expression | Roll | SourceText):
        return value
    sort, words = _SORTS[parameter.type]
    if not isinstance(value, sort) or (sort is int and isinstance(value, bool)):
        raise error(f"{rule}'s {parameter.name} is {words}, not {type(value).__name__}")
    if parameter.type != "choice":
        return value
    options = [str(option) for option in parameter.choices]
    if spelling := next((option for option in options if fold(option) == fold(str(value))), None):
        return spelling
    message = f"{rule}'s {parameter.name} cannot be {shorten(str(value))}"
    raise error(message, help=f"it is {listing(options, 'or')}", kind=RuleError)


def called(
    symbol: Symbol, arguments: Mapping[ParameterInfo, Any], scope: Scope, limits: Limits
) -> Expression:
    values: dict[str, Any] = {}

    def written(parameter: ParameterInfo, value: Any) -> str:
        if parameter.type == "list" and isinstance(value, list):
            return f"[{', '.join(written(evolve(parameter, type='any'), one) for one in value)}]"
        if (text := _literal(parameter, value, scope, limits)) is None:
            own = isinstance(value, Sheet) and str(value.get("name") or "")
            wanted = LAST if isinstance(value, Roll) else as_name(own) if own else parameter.name
            values[text := _free_name(wanted, values, scope)] = value
        return text

    texts = ((parameter, written(parameter, value)) for parameter, value in arguments.items())
    parts = [
        text if text == LAST and _is_first(symbol, parameter) else f"{parameter.name} = {text}"
        for parameter, text in texts
    ]
    source = f"{name_in(scope, symbol)}({', '.join(parts)})"
    return Expression(source, parse(source, limits), scope, limits, results(values))


def _is_first(symbol: Symbol, parameter: ParameterInfo) -> bool:
    rule = symbol.declaration
    return isinstance(rule, tree.Rule) and rule.parameters[0].name.text == parameter.name


def _literal(parameter: ParameterInfo, value: Any, scope: Scope, limits: Limits) -> str | None:
    match value:
        case bool():
            return spell(value)
        case int() if abs(value) <= limits.number:
            return str(int(value))
        case range(step=1) if max(abs(value.start), abs(value.stop)) <= limits.number:
            return f"{value.start}..{value.stop - 1}"
        case str() if parameter.type == "choice":
            found = scope.find(fold(value))
            only = found[0].meaning if len(found) == 1 else None
            return (
                value
                if isinstance(only, Option) and only.choice.values == parameter.choices
                else f'"{value}"'
            )
        case SourceText():
            return value.text
        case str() if parameter.type == "pool":
            return _literal(
                parameter, Expression(value, parse(value, limits), scope, limits, {}), scope, limits
            )
        case Expression() if value._values:
            hint = "roll it first, and give the roll"
            raise error(f"the expression for {parameter.name} has values of its own", help=hint)
        case Expression():
            block = value._expr
            is_bare = type(block) is tree.Block and not block.statements
            return block.span.text if is_bare else f"{{ {block.span.text} }}"
    return None


def _free_name(name: str, taken: Mapping[str, Any], scope: Scope) -> str:
    while fold(name) in map(fold, taken) or scope.find(fold(name)):
        name += "_"
    return name


def step_called(
    name: str, arguments: Mapping[ParameterInfo, Any], values: Mapping[str, Any], scope: Scope, limits: Limits
) -> Expression:
    """`values` has the roll as `last`."""

    def literal(value: Any) -> str:
        return '"' + re.sub(r'["\\{“”]', r"\\\g<0>", value) + '"' if isinstance(value, str) else spell(value)

    written = (f"{one.name} = {literal(value)}" for one, value in arguments.items())
    source = f"{name}({', '.join([LAST, *written])})"
    return Expression(source, parse(source, limits), scope, limits, results(values))
