"""Discord's documented limits."""

from __future__ import annotations

from ...report.markup import length

MESSAGE = 2000
COMMANDS = 100
OPTIONS = 25
CHOICES = 25
NAME = 32
DESCRIPTION = 100
# All of one command's names, descriptions and choices.
COMMAND = 8000
INTEGER = 2**53 - 1
BUTTONS = 25
# Discord takes 80, but its design guide says 38.
BUTTON_LABEL = 38
BLANKS = 5
FORM_LABEL = 45


def clipped(text: str, room: int) -> str:
    if length(text) <= room:
        return text
    return text.encode("utf-16-le")[: 2 * (room - 1)].decode("utf-16-le", errors="ignore") + "…"
