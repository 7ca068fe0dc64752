"""What the marks of main rolls and follow-ups say about an expression."""

from __future__ import annotations

from ..library.ruleset import Scope, Symbol
from ..limits import DEFAULT_LIMITS
from ..syntax import tree
from . import lookup
from .emit.context import Context, Run


def _called(expr: tree.Expr, scope: Scope) -> Symbol | None:
    inner: tree.Expr | None = expr
    while isinstance(inner, tree.Block | tree.Group):
        inner = inner.result if isinstance(inner, tree.Block) else inner.inner
    found = _meant(inner.callee, scope) if isinstance(inner, tree.Call) else []
    return found[0] if len(found) == 1 else None


def is_followed(expr: tree.Expr, scope: Scope) -> bool:
    """False only for a call of a rule whose file marks its rolls, and that no follow-up comes after."""
    if not (rule := _called(expr, scope)) or not rule.ruleset.marks:
        return True
    rulesets = scope.mentioning(rule.name.key)
    earlier = ((name, ruleset) for ruleset in rulesets for mark in ruleset.marks for name in mark.after)
    return any(rule in _meant(*pair) for pair in earlier)


def is_marked(expr: tree.Expr, scope: Scope) -> bool:
    """Whether it calls a main roll or a follow-up, which is a roll at the table even if it draws no dice."""
    marked = ((mark.rule, ruleset) for ruleset in scope.rulesets for mark in ruleset.marks)
    return bool(rule := _called(expr, scope)) and any(rule in _meant(*pair) for pair in marked)


def _meant(name: tree.Expr, scope: Scope) -> list[Symbol]:
    return lookup.candidates(Context(Run(DEFAULT_LIMITS), scope), name)
