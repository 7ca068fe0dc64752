"""One entry for each built-in. docs/architecture.md has the recipe."""

from __future__ import annotations

from . import changing, choosing, comparing, drawing, numbers, readings

_GROUPS = drawing, changing, comparing, readings, numbers, choosing
BUILTINS = {entry.name: entry for group in _GROUPS for entry in group.ENTRIES}
