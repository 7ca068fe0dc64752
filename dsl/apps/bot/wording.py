"""Text from a ruleset or a player, cut down to what Discord shows."""

from __future__ import annotations

import re

from ...api.introspection import ParameterInfo
from ...diagnostics import one_line, printable
from ...report.markup import length
from ...values import spell
from . import sizes


def description(help: str, otherwise: str) -> str:
    """As many whole sentences as fit."""
    first, *more = re.split(r"(?<=[.!?]) ", printable(one_line(help) or one_line(otherwise)))
    for sentence in more:
        if length(first + sentence) >= sizes.DESCRIPTION:
            break
        first += f" {sentence}"
    return sizes.clipped(first, sizes.DESCRIPTION)


def about(parameter: ParameterInfo) -> str:
    low, high = parameter.minimum, parameter.maximum
    ends = f"{f' from {low}' * (low is not None)}{f' up to {high}' * (high is not None)}"
    sort = {"int": f"A whole number{ends}.", "bool": "True or false.", "pool": "Dice, such as 2d8 + d6."}.get(
        parameter.type, "Pick one."
    )
    usual = f" Default: {spell(parameter.default)}" if parameter.default else ""
    return description((parameter.help or sort) + usual, sort)


def code_block(text: str, room: int = sizes.MESSAGE) -> str:
    """A backtick in the text could end the block, so a look-alike stands in for it."""
    inside = sizes.clipped(text.replace("`", "\N{MODIFIER LETTER GRAVE ACCENT}"), room - len("```\n\n```"))
    return f"```\n{inside}\n```"
