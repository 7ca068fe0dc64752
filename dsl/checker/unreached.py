"""Code of a shipped rule that is never reached. It has no mistakes to find, so only its type is wanted."""

from __future__ import annotations

from ..builtins import BUILTINS
from ..emitter.context import Context
from ..emitter.typed import NOWHERE, SOME_DICE, Basic, Scalar, Value
from ..syntax import tree

_NUMBER, _TRUTH = Scalar(NOWHERE, Basic.INT), Scalar(NOWHERE, Basic.BOOL)


def evident(expr: tree.Expr, context: Context) -> Value | None:
    """A value of its type, if its form says that without a look at its parts."""
    # A file's own check is what makes sure of that, and an editor shows every part.
    if not expr.span.source.shipped or context.run.generic or context.run.observe:
        return None
    match expr:
        case tree.Comparison() | tree.Logic():
            return _TRUTH
        case tree.DiceRoll() | tree.Of() | tree.Sum(first=tree.DiceRoll()):
            return SOME_DICE
        case tree.Call(callee=tree.Name(key=key)) if key in BUILTINS and not context.scope.find(key):
            # A built-in that reads a field gives whatever is in it.
            is_number = BUILTINS[key].gives == "number" and "field" not in BUILTINS[key].parameters
            return _NUMBER if is_number else None
    return None
