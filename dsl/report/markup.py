"""Users' text in Markdown, and text that must fit a chat message."""

from __future__ import annotations

import re

from ..diagnostics import error, printable

_MARKUP = re.compile(r"[\\`*\[\]|~&$#]|<(?![0-9 =])|(?<![^\W_])_|_(?![^\W_])|:(?=//)")


def escaped(text: str) -> str:
    """A backslash does not stop a mention, so a space of no width follows each @."""
    return _MARKUP.sub(r"\\\g<0>", printable(text)).replace("@", "@\u200b")


def length(text: str) -> int:
    """In UTF-16 units, the strictest way that a chat may count."""
    return len(text.encode("utf-16-le")) // 2


def cut(text: str, room: int) -> str:
    """Escaped, and at most that long."""
    part = text[: max(room, 0) + 1]
    while part and length(shown := escaped(part + "…" * (part != text))) > room:
        part = part[: -max((length(shown) - room) // 12, 1)]
    return shown if part else "…" * bool(text and room > 0)


def check_room(max_chars: object) -> None:
    if type(max_chars) is not int or max_chars < 1:
        raise error("max_chars is a whole number above 0")
