"""The Pygments lexer for `.dice` files, which the prompt uses too."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from pygments.lexer import Lexer
from pygments.token import Comment, Error, Keyword, Name, Number, Operator, Punctuation, String, Whitespace

from .highlight import Role, roles

if TYPE_CHECKING:
    from pygments.token import _TokenType

_TOKENS: dict[Role, _TokenType] = {
    "comment": Comment.Single, "doc": String.Doc, "keyword": Keyword, "dice": Name.Class,
    "number": Number, "text": String.Double, "operator": Operator, "punctuation": Punctuation,
    "rule": Name.Function, "field": Name.Attribute, "name": Name, "error": Error,
}  # fmt: skip


class DicewrightLexer(Lexer):
    name = "Dicewright"
    aliases = ("dice", "dicewright")
    filenames = ("*.dice",)

    def get_tokens_unprocessed(self, text: str) -> Iterator[tuple[int, _TokenType, str]]:
        done = 0
        for start, end, role in roles(text):
            if start > done:
                yield done, Whitespace, text[done:start]
            yield start, _TOKENS[role], text[start:end]
            done = end
        if done < len(text):
            yield done, Whitespace, text[done:]
