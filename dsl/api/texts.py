"""Rules from text, as a database or a chat holds them. They may use shipped games, and no file."""

from __future__ import annotations

from pathlib import Path

from ..checker.loader import Loader
from ..diagnostics import Diagnostic, DiceError, error
from ..limits import DEFAULT_LIMITS, Limits
from .checking import checked
from .inputs import check_limits, source_of
from .rules import Rules


def _loader(text: str, name: str, limits: Limits | None) -> tuple[Loader, Path]:
    if not isinstance(name, str) or not name.isidentifier():
        raise error("the name of a ruleset is one word")
    check_limits(limits)
    path = Path(f"{name}.dice")
    return Loader(limits or DEFAULT_LIMITS, {path.resolve(): source_of(text).text}, reads_files=False), path


def load_text(text: str, *, name: str = "rules", limits: Limits | None = None) -> Rules:
    """Read and check a ruleset. Errors call it by `name`, and so does a text with no `ruleset` line."""
    loader, path = _loader(text, name, limits)
    return Rules(loader.scope([path]), loader.limits, {})


def check_text(text: str, *, name: str = "rules", limits: Limits | None = None) -> tuple[DiceError, ...]:
    """All that `dicewright check` finds: mistakes, examples that fail, and rows that a table lacks."""
    loader, path = _loader(text, name, limits)
    problems: list[Diagnostic] = checked(path, loader=loader).problems
    return tuple(DiceError(one) for one in problems)
