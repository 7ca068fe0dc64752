"""What the block after `main` or `followup` holds."""

from __future__ import annotations

from ..diagnostics import Span, error
from ..names import did_you_mean, listing
from . import tree

_SETTINGS = {"main": ("odds", "cost", "shows"), "followup": ("after", "when", "odds", "cost", "shows")}


def mark(span: Span, word: str, rule: tree.Expr, label: str | None, block: tree.Block | None) -> tree.Mark:
    known, settings = _SETTINGS[word], dict[str, tree.Expr]()
    usage = f"{word} takes {listing(f'{name} = …' for name in known)}"
    for line in (*block.statements, *filter(None, [block.result])) if block else ():
        if not isinstance(line, tree.Field):
            raise error(f"this does not belong in a {word} block", line.span, usage)
        if line.name.key not in known:
            hint = did_you_mean(line.name.text, known) or usage
            raise error(f"{word} has no setting called {line.name.span.brief}", line.name.span, hint)
        if settings.setdefault(line.name.key, line.value) is not line.value:
            raise error(f"{line.name.text} is given twice", line.name.span, "list several in [ ]")
    after = _items(settings.get("after"))
    if word == "followup" and not after:
        raise error(
            "a follow-up must say what it follows", rule.span, "add { after = NAME }, with a rule's name"
        )
    if odd := next((name for name in after if not isinstance(name, tree.Name | tree.Access)), None):
        raise error("after takes the names of rules", odd.span, "write it like after = [check, attack]")
    figures = (_figures(settings.get(name)) for name in ("odds", "cost", "shows"))
    return tree.Mark(span, rule, label, after, settings.get("when"), *figures)


def _items(written: tree.Expr | None) -> tuple[tree.Expr, ...]:
    return written.items if isinstance(written, tree.ListOf) else (written,) if written else ()


def _figures(written: tree.Expr | None) -> tuple[tree.Field, ...]:
    """A field's name stands for `name = name`."""
    figures: dict[str, tree.Field] = {}
    is_record = isinstance(written, tree.Block) and not written.result
    for item in written.statements if isinstance(written, tree.Block) and is_record else _items(written):
        figure = tree.Field(item.span, item, item) if isinstance(item, tree.Name) else item
        if not isinstance(figure, tree.Field):
            hint = "write a field's name, several in [ ], or name each value: { luck = 1 }"
            raise error("this needs a name to be shown by", item.span, hint)
        if figures.setdefault(figure.name.key, figure) is not figure:
            raise error(f"{figure.name.text} is given twice", figure.name.span, "leave one out")
    return tuple(figures.values())
