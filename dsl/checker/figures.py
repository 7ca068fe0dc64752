"""What a mark says to show of a roll, read in the mark's own file."""

from __future__ import annotations

from attrs import frozen

from ..library.ruleset import Scope
from ..syntax import tree
from . import goals
from .emit.context import Checking, Context
from .emit.locals import Locals
from .emit.typed_values import Fields, Value
from .resuming import LAST


@frozen(eq=False)
class Figures(tree.Expr):
    """A record of these `fields`. They see those of the `subject`, the whole as `result`, and `last`."""

    subject: tree.Expr
    fields: tuple[tree.Field, ...]
    scope: Scope


def figures(expr: Figures, context: Context) -> Checking[Value]:
    result = yield expr.subject, context
    # The play is toward the rule's result, whatever is shown of it.
    goals.claim_rest(context, result, expr.subject)
    last = context.locals.find(LAST)
    inside = goals.seeing(context.seeing(expr.scope, Locals({LAST: last} if last else {}), None), result)
    found = {}
    for field in expr.fields:
        found[field.name.key] = field.name.text, (yield field.value, inside)
    # A figure counts as 0 if its step is not taken.
    context.run.steps.shown.clear()
    return Fields(found)
