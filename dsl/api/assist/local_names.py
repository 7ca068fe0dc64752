"""The local names at the cursor. They are read from tokens, as a declaration being typed does not parse."""

from __future__ import annotations

from collections.abc import Iterator

from attrs import Factory, define, frozen
from lark import Token

from ...diagnostics import DiceError, Source, Span
from ...limits import DEFAULT_LIMITS
from ...syntax.keywords import CLOSERS, ENDS_VALUE, NEWLINE
from ...syntax.layout import pieces

_SEPARATORS = (NEWLINE, "COMMA", "SEMICOLON")


@frozen
class Binding:
    """`value` is the text that gives it. A parameter has none, and an `include` has no name."""

    name: str | None
    value: str | None


@define
class _Bracket:
    opener: Token
    holds_parameters: bool
    is_round: bool
    fields: list[Binding] = Factory(list)
    bindings: list[Binding] = Factory(list)
    # The statement so far, without what is in its inner brackets.
    current: list[Token] = Factory(list)


@frozen
class Surroundings:
    """`tokens` are those of the declaration before the cursor, and `brackets` the ones still open."""

    tokens: list[Token]
    brackets: list[Token]
    bindings: list[Binding]


def surroundings(before: str) -> Surroundings:
    """`before` runs from the start of some declaration to the start of the word being typed."""
    # With a word at the cursor, the layout says whether it continues the declaration above.
    source = Source(before + " _")
    try:
        *_, piece = pieces(Span(source, 0, len(source.text)), DEFAULT_LIMITS, is_file=True)
    except (DiceError, ValueError):
        return Surroundings([], [], [])
    tokens = piece.tokens[:-1]
    parameters: list[Binding] = []
    # The fields of the round whose condition is being typed, and how deep in brackets that is.
    tested: tuple[int, list[Binding]] = (0, [])
    stack: list[_Bracket] = []
    # How deep each `while` stands that waits for its round.
    whiles: list[int] = []
    for index, token in enumerate(tokens):
        whiles += [len(stack)] * (token.type == "WHILE")
        if token in (")", "]", "}") and stack:
            closed = stack.pop()
            if closed.holds_parameters:
                parameters = [*closed.bindings, *_bound(closed, before)]
            if closed.is_round:
                tested = len(stack), [*closed.fields, *_bound(closed, before)]
        if len(stack) < tested[0] or (len(stack) == tested[0] and token.type in _SEPARATORS):
            tested = 0, []
        if stack and token.type in _SEPARATORS:
            if stack[-1].current[:1] != ["let"]:
                stack[-1].fields += _bound(stack[-1], before)
            stack[-1].bindings += _bound(stack[-1], before)
            stack[-1].current = []
        elif stack:
            stack[-1].current.append(token)
        if token.type in CLOSERS:
            last = tokens[index - 1].type if index else ""
            above = stack[-1].current if stack else []
            is_round = last == "REPEAT" or (
                token == "{" and last in ENDS_VALUE and whiles[-1:] == [len(stack)]
            )
            del whiles[len(whiles) - (is_round and last != "REPEAT") :]
            stack.append(_Bracket(token, index == 2 and token == "(" and tokens[0].type == "RULE", is_round))
            if token == "{" and above[:1] == ["for"] and above[2:3] == ["in"]:
                stack[-1].bindings.append(Binding(above[1].value, None))
    bindings = [*parameters, *(binding for bracket in stack for binding in bracket.bindings)]
    bindings += [
        *tested[1],
        *[Binding("rounds", "1")] * bool(tested[1] or any(one.is_round for one in stack)),
    ]
    return Surroundings(tokens, [bracket.opener for bracket in stack], bindings)


def _bound(bracket: _Bracket, text: str) -> Iterator[Binding]:
    """What the statement or parameter that has just ended in a bracket binds."""
    tokens = bracket.current
    if not tokens:
        return
    if bracket.holds_parameters and tokens[0].isidentifier():
        yield Binding(tokens[0].value, None)
    if bracket.opener != "{":
        return
    end = tokens[-1].end_pos
    match tokens[tokens[0].type == "LET" :]:
        case [first, *_] if first.type == "INCLUDE":
            yield Binding(None, text[first.end_pos : end])
        case [first, name, *_] if first.type in ("DIE", "DECK") and name.isidentifier():
            yield Binding(name.value, None)
        case [name, sign, *_] if sign.type == "ASSIGN" and name.isidentifier():
            yield Binding(name.value, text[sign.end_pos : end])
