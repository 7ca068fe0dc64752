"""What can be typed next. It reads only tokens, so it works on an unfinished line."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator

from attrs import frozen
from lark import Token

from ...checker.builtins import BUILTINS
from ...checker.builtins.entry import BUILTIN_FACES
from ...checker.emit.context import Context, Run
from ...checker.inlining import parameters
from ...checker.lookup import candidates
from ...library.ruleset import Scope, Symbol
from ...limits import DEFAULT_LIMITS
from ...names import RESERVED, fold
from ...syntax import tree
from ...syntax.grammar import lex
from ...syntax.keywords import CLOSERS, ENDS_VALUE, NEWLINE, OF_QUESTIONS, as_read
from ...values import Choice
from .forms import CLAUSE_FORMS, FORMS
from .headlines import headline


@frozen
class Cursor:
    """`word` is being typed. It follows the dot after `owner`, or starts an argument of `callee`.

    After `grade =`, `named` is that name, and `callee` the call that it is in.
    """

    word: str = ""
    owner: str | None = None
    callee: str | None = None
    is_code: bool = True
    named: str | None = None
    in_question: bool = False


@frozen
class Suggestion:
    """`sort` is field, parameter, value, built-in, keyword, or a symbol's sort such as "a rule"."""

    text: str
    sort: str
    detail: str = ""
    doc: str = ""


def cursor_after(text: str) -> Cursor:
    tokens = as_read(list(lex(text)))
    end = (tokens[-1].end_pos or 0) if tokens else 0
    line = [token for token in tokens[-200:] if (token.start_pos or 0) > text.rfind("\n")]
    if "#" in text[max(end, text.rfind("\n")) :] or any(
        token.type == "STRAY" and token in '"“' for token in line
    ):
        return Cursor(is_code=False)
    word = ""
    if tokens and end == len(text) and re.fullmatch(r"[^\W\d]\S*", tokens[-1]):
        word = tokens.pop().value
    elif tokens and end == len(text) and tokens[-1][-1].isalnum():
        return Cursor(is_code=False)
    if tokens and tokens[-1].type == "DOT":
        return Cursor(word, owner=text[_operand_start(tokens[:-1]) : tokens[-1].start_pos])
    code = [token for token in tokens if token.type != NEWLINE]
    is_named = len(code) > 1 and code[-1].type in ("ASSIGN", "EQUAL", "UNEQUAL") and code[-2].isidentifier()
    opener = _opener(code, len(code))
    is_argument = code and (code[-1] in ("(", ",") or (is_named and code[-1].type == "ASSIGN"))
    callee = None
    if is_argument and opener and code[opener] == "(" and code[opener - 1].isidentifier():
        callee = text[_operand_start(code[:opener]) : code[opener].start_pos]
    in_question = (
        len(code) > 1
        and fold(code[0]) == "odds"
        and opener is None
        and code[-1].type in ENDS_VALUE | OF_QUESTIONS - {"VS", "CLAUSE"}
    )
    return Cursor(word, callee=callee, named=fold(code[-2]) if is_named else None, in_question=in_question)


def _opener(tokens: list[Token], before: int) -> int | None:
    """The position of the bracket that is open before a position."""
    depth = 0
    for position in range(before - 1, -1, -1):
        depth += (tokens[position] in (")", "]", "}")) - (tokens[position].type in CLOSERS)
        if depth < 0:
            return position
    return None


def _operand_start(tokens: list[Token]) -> int:
    """Where the chain of names, dots and calls that ends these tokens begins in the text."""
    at = len(tokens) - 1
    while at > 0:
        if tokens[at] in (")", "]", "}"):
            at = _opener(tokens, at) or 0
            if not (
                at
                and tokens[at] == "("
                and tokens[at - 1].isidentifier()
                and fold(tokens[at - 1]) not in RESERVED
            ):
                break
            at -= 1
        elif tokens[at - 1].type == "DOT":
            at -= 2
        else:
            break
    return (tokens[max(at, 0)].start_pos or 0) if tokens else 0


def suggestions(
    cursor: Cursor, scope: Scope, values: Iterable[str], fields_of: Callable[[str], Iterable[str]]
) -> list[Suggestion]:
    """`values` are the local names; `fields_of` gives the fields of an expression's text, if any."""
    if not cursor.is_code:
        return []
    if cursor.owner is not None:
        fields = [Suggestion(name, "field") for name in fields_of(cursor.owner)]
        found: Iterable[Suggestion] = fields or _members(scope, fold(cursor.owner.strip()))
    else:
        named = () if cursor.named else _parameters(scope, cursor.callee or "")
        found = [*expected(cursor, scope), *named, *_names(scope, values)]
    by_text: dict[str, Suggestion] = {}
    for suggestion in found:
        by_text.setdefault(suggestion.text, suggestion)
    return [found for found in by_text.values() if fold(found.text).startswith(fold(cursor.word))]


def expected(cursor: Cursor, scope: Scope) -> Iterator[Suggestion]:
    """What most likely comes next: a question's clauses, or the values of the choice that is asked for."""
    if cursor.in_question and cursor.word:
        yield Suggestion("vs", "keyword", "vs d12", "In a question, it compares.")
        yield from (Suggestion(word, "keyword", *form) for word, form in CLAUSE_FORMS.items())
    if not cursor.named:
        return
    found = scope.find(cursor.named)
    for symbol in _callees(scope, cursor.callee or "")[:1]:
        for parameter in symbol.declaration.parameters if isinstance(symbol.declaration, tree.Rule) else ():
            if parameter.name.key == cursor.named and (written := parameter.type or parameter.default):
                found = candidates(Context(Run(DEFAULT_LIMITS), symbol.ruleset), written)
    for symbol in found[:1]:
        values = [one for one in symbol.ruleset.symbols if one.declaration is symbol.declaration][1:]
        yield from map(_of_symbol, values)


def _callees(scope: Scope, callee: str) -> list[Symbol]:
    owner, _, key = fold(callee.strip()).rpartition(".")
    scopes = [ruleset for ruleset in scope.rulesets if ruleset.key == owner] if owner else [scope]
    return [symbol for one in scopes for symbol in one.find(key)]


def _of_symbol(symbol: Symbol) -> Suggestion:
    return Suggestion(symbol.name.text, symbol.sort, headline(symbol), symbol.declaration.doc)


def _members(scope: Scope, key: str) -> Iterator[Suggestion]:
    for symbol in scope.find(key):
        if isinstance(symbol.meaning, Choice):
            yield from (Suggestion(name, "a choice's value") for name in symbol.meaning.values)
    for ruleset in scope.rulesets:
        if ruleset.key == key:
            yield from (_of_symbol(one) for one in ruleset.symbols if not one.name.key.startswith("_"))


def _parameters(scope: Scope, callee: str) -> Iterator[Suggestion]:
    key = fold(callee.strip()).rpartition(".")[2]
    declarations = [symbol.declaration for symbol in _callees(scope, callee)]
    if declarations and isinstance(rule := declarations[0], tree.Rule):
        for name, parameter in zip(parameters(rule)[0], rule.parameters, strict=True):
            yield Suggestion(f"{name} = ", "parameter", parameter.span.brief)
    elif declarations and isinstance(sheet := declarations[0], tree.SheetDeclaration):
        yield from (Suggestion(f"{one.name.text} = ", "parameter", one.span.brief) for one in sheet.entries)
    elif not declarations and key in BUILTINS:
        yield from (Suggestion(f"{name} = ", "parameter") for name in BUILTINS[key].parameters if name != "…")


def _names(scope: Scope, values: Iterable[str]) -> Iterator[Suggestion]:
    yield from (Suggestion(name, "value") for name in values)
    yield from (_of_symbol(symbols[0]) for symbols in scope.visible.values())
    yield from (Suggestion(one.name, "built-in", one.signature, one.doc) for one in BUILTINS.values())
    yield from (Suggestion(word, "keyword") for word in (*BUILTIN_FACES, "none", *sorted(RESERVED)))
    yield from (Suggestion(word, "keyword", *form) for word, form in FORMS.items())
