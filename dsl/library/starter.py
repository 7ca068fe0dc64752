"""The small game that an author starts from."""

from __future__ import annotations

from importlib.resources import files
from string import Template


def starter(name: str, title: str) -> str:
    text = files("dicewright.library").joinpath("starter.dice").read_text(encoding="utf-8")
    return Template(text).substitute(name=name, title=title)
