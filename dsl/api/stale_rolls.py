"""A step plays its roll again with the sheets as they are now. That must not rewrite what has happened."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from attrs import evolve

from ..checker.compiler import compile_tree
from ..checker.resuming import LAST
from ..ir.results import Program
from ..library.ruleset import Scope
from ..play import sheets_in
from ..report.roll import Rollable, result_of
from ..roller.draws import Script
from ..roller.steps import has_changed
from ..values import PoolResult, Sheet, spell
from .inputs import parse
from .playing import Player


def refuse_if_stale(program: Program, scope: Scope, values: Mapping[str, Any]) -> None:
    """Without the step, the roll must give what it gave, and leave each sheet as it is."""
    earlier, past, limits = program.earlier, program.past, program.limits
    assert earlier and past
    if not (now := sheets_in(values)):
        return
    expr, given = parse(f"{past.step}({LAST})", limits), {**values, LAST: earlier}
    again = evolve(compile_tree(expr, scope, limits, given, offers_steps=True), past=earlier.past)
    roll = Rollable("", again, {}, bool).roll(Script((), limits, Player(waits_at_steps=False)))
    if any(one.id in now for one in roll.changes) or _seen(result_of(roll)) != _seen(earlier.result):
        raise has_changed().at()


def _seen(value: Any) -> Any:
    if isinstance(value, Sheet):
        return value.name
    if isinstance(value, PoolResult):
        return [(die.kind.name, die.face) for die in value.dice], value.modifier
    if isinstance(value, Mapping):
        return {name: _seen(one) for name, one in value.items()}
    return list(map(_seen, value)) if isinstance(value, tuple) else spell(value)
