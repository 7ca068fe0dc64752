"""Where parsing keeps what it has worked out once."""

from __future__ import annotations

import os
import sys
from contextlib import suppress
from functools import cache

from platformdirs import user_cache_path


@cache
def _folder() -> str | None:
    # Lark hashes the path as UTF-8, which not every path is. A user may also have no home at all.
    with suppress(OSError, UnicodeError, RuntimeError):
        folder = user_cache_path("dicewright")
        if folder.is_absolute() and str(folder).encode():
            folder.mkdir(parents=True, exist_ok=True)
            return str(folder)
    return None


def cache_file(name: str) -> str | None:
    """In the user's own folder: it is a pickle, and the shared temp folder is open to anyone."""
    folder = _folder()
    return folder and os.path.join(folder, f"{name}-{sys.implementation.cache_tag}")
