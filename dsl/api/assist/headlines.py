"""How a declared name is shown to a reader."""

from __future__ import annotations

from ...checker.inlining import signature
from ...diagnostics import one_line, shorten
from ...library.ruleset import Symbol
from ...syntax import tree
from ...values import Option


def headline(symbol: Symbol) -> str:
    """Its declaration on one line, without a rule's or table's body."""
    declaration = symbol.declaration
    if isinstance(symbol.meaning, Option):
        return f"{declaration.name.text}.{symbol.name.text}"
    if isinstance(declaration, tree.Rule | tree.Table | tree.SheetDeclaration):
        return signature(declaration)
    return in_brief(declaration)


def in_brief(declaration: tree.Declaration) -> str:
    if isinstance(declaration, tree.DieDeclaration) and isinstance(declaration.faces, tree.Counts):
        rows = ", ".join(row.span.to(row.value.span).text for row in declaration.faces.rows[:100])
        word = "deck" if declaration.is_deck else "die"
        return shorten(one_line(f"{word} {declaration.name.text} {{ {rows} }}"), 200)
    return shorten(one_line(declaration.span.text), 200)
