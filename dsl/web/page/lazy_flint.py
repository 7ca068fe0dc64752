"""It takes the place of python-flint's `__init__.py`, which links forty modules where we need a few."""

from __future__ import annotations

from importlib import import_module
from typing import Any

import_module("flint.pyflint")


def __getattr__(name: str) -> Any:
    if not name.startswith(("fmpz", "fmpq", "nmod")):
        raise AttributeError(name)
    return getattr(import_module(f"flint.types.{name.removesuffix('_ctx')}"), name)
