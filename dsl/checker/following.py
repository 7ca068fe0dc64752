"""Whether anything can follow a roll, so that its dice are worth offering to paste."""

from __future__ import annotations

from ..emitter.context import Context, Run
from ..library.ruleset import Scope, Symbol
from ..limits import DEFAULT_LIMITS
from ..syntax import tree
from . import lookup


def is_followed(expr: tree.Expr, scope: Scope) -> bool:
    """False only for a call of a rule whose file marks its rolls, and that no follow-up comes after."""
    inner: tree.Expr | None = expr
    while isinstance(inner, tree.Block | tree.Group):
        inner = inner.result if isinstance(inner, tree.Block) else inner.inner
    found = _meant(inner.callee, scope) if isinstance(inner, tree.Call) else []
    if len(found) != 1 or not found[0].ruleset.marks:
        return True
    earlier = ((name, ruleset) for ruleset in scope.rulesets for mark in ruleset.marks for name in mark.after)
    return any(found[0] in _meant(*pair) for pair in earlier)


def _meant(name: tree.Expr, scope: Scope) -> list[Symbol]:
    return lookup.candidates(Context(Run(DEFAULT_LIMITS), scope), name)
