"""The sign in `hero.wits -= 1`, which only a session's line may have."""

from __future__ import annotations

from collections.abc import Container

from lark import Token

from ..names import fold
from .keywords import CLOSERS, CLOSING, NAMES, NEWLINE


def with_changes(tokens: list[Token], kept: Container[str]) -> list[Token]:
    """Make one CHANGE of `+=`, of `-=`, and of the `=` after a field or a kept name.

    `a = 1, b = 2` stays a record, and so does `a = 1; b = 2` unless both are kept.
    """
    marked: list[Token] = []
    plain: list[tuple[Token, Token]] = []
    is_record = False
    start = depth = 0
    for token in tokens:
        if token.type == "ASSIGN" and not depth and marked[start:]:
            sign = marked[-1]
            if sign.type in ("PLUS", "MINUS") and _is_path(marked[start:-1]):
                marked.pop()
                token = Token("CHANGE", sign + token, sign.start_pos, sign.line, end_pos=token.end_pos)
            elif len(marked) - start > 1 and _is_path(marked[start:]):
                token.type = "CHANGE"
            elif _is_path(marked[start:]):
                plain.append((sign, token))
        depth += (token.type in CLOSERS) - (token.type in CLOSING)
        marked.append(token)
        if not depth and token.type in (NEWLINE, "SEMICOLON", "COMMA"):
            start = len(marked)
        is_record |= not depth and token.type in ("COMMA", "INCLUDE")
    if not is_record and all(fold(name) in kept for name, _ in plain):
        for _, sign in plain:
            sign.type = "CHANGE"
    return marked


def _is_path(tokens: list[Token]) -> bool:
    is_dotted = len(tokens) % 2 == 1 and all(dot.type == "DOT" for dot in tokens[1::2])
    return is_dotted and all(name.type in NAMES for name in tokens[::2])
