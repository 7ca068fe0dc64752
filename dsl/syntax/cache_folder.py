"""Where parsing keeps what it has worked out once."""

from __future__ import annotations

import sys
from contextlib import suppress
from functools import cache
from pathlib import Path

from platformdirs import user_cache_path


@cache
def _folder() -> Path | None:
    # Lark hashes the path as UTF-8, which not every path is. A user may also have no home at all.
    with suppress(OSError, UnicodeError, RuntimeError):
        folder = user_cache_path("dicewright")
        if folder.is_absolute() and str(folder).encode():
            folder.mkdir(parents=True, exist_ok=True)
            return folder
    return None


def cache_file(name: str) -> Path | None:
    """In the user's own folder: it is a pickle, and the shared temp folder is open to anyone."""
    folder = _folder()
    return folder and folder / f"{name}-{sys.implementation.cache_tag}"
