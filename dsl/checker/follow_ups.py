"""What the marks of main rolls and follow-ups say about an expression."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from ..library.ruleset import Scope, Symbol
from ..limits import DEFAULT_LIMITS
from ..syntax import tree
from . import lookup
from .emit.context import Context, Run


def called_by(expr: tree.Expr, scope: Scope) -> Symbol | None:
    """The rule whose result a text gives, if it ends in a call."""
    inner: tree.Expr | None = expr
    while isinstance(inner, tree.Block | tree.Group):
        inner = inner.result if isinstance(inner, tree.Block) else inner.inner
    found = meant(inner.callee, scope, scope) if isinstance(inner, tree.Call) else []
    own = expr.declarations if isinstance(expr, tree.TypedText) else ()
    return found[0] if len(found) == 1 and all(item.name.key != found[0].name.key for item in own) else None


def is_followed(expr: tree.Expr, scope: Scope) -> bool:
    """False only for a call of a rule whose file marks its rolls, and that no follow-up comes after."""
    if not (rule := called_by(expr, scope)) or not rule.ruleset.marks:
        return True
    return _is_named(rule, scope, lambda mark: mark.after)


def is_marked(expr: tree.Expr, scope: Scope) -> bool:
    """Whether it calls a main roll or a follow-up, which is a roll at the table even if it draws no dice."""
    if not (rule := called_by(expr, scope)):
        return False
    return _is_named(rule, scope, lambda mark: [mark.rule])


def has_ending(expr: tree.Expr, scope: Scope) -> bool:
    """Whether a mark gives it an outcome to tell, or something that may follow."""
    if not (rule := called_by(expr, scope)):
        return False
    return _is_named(
        rule, scope, lambda mark: (*mark.after, *[mark.rule] * bool(mark.shows or not mark.after))
    )


def _is_named(rule: Symbol, scope: Scope, names_of: Callable[[tree.Mark], Iterable[tree.Expr]]) -> bool:
    """Whether one of those names of some mark means the rule."""
    return any(
        rule in meant(name, ruleset, scope)
        for ruleset in scope.mentioning(rule.name.key)
        for mark in ruleset.marks
        for name in names_of(mark)
    )


def meant(name: tree.Expr, scope: Scope, root: Scope) -> list[Symbol]:
    """Under the house rules of the `root`."""
    return lookup.candidates(Context(Run(DEFAULT_LIMITS, root=root), scope), name)
