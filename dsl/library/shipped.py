"""The ruleset files that come with the package."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache, cached_property
from importlib.resources import files
from importlib.resources.abc import Traversable

from ..diagnostics import DiceError, Source
from ..limits import DEFAULT_LIMITS
from ..syntax.parser import parse_file
from .ruleset import Ruleset, Scope, Symbol

SUFFIX = ".dice"


@cache
def _files(folder: str) -> dict[str, Traversable]:
    entries = files("dicewright.rulesets").joinpath(folder).iterdir()
    found = {entry.name.removesuffix(SUFFIX): entry for entry in entries if entry.name.endswith(SUFFIX)}
    return dict(sorted(found.items()))


def default_names() -> list[str]:
    """The games that are in scope when none is chosen."""
    return list(_files("."))


def names() -> list[str]:
    return [*_files("."), *_files("more")]


@cache
def _source(name: str) -> Source:
    entry = _files(".").get(name) or _files("more")[name]
    return Source(entry.read_text(encoding="utf-8"), entry.name, shipped=True)


_PARSED: dict[str, Ruleset] = {}


def ruleset(name: str) -> Ruleset:
    """It is parsed, but not checked: the tests do that. None has a `use` line."""
    if name not in _PARSED:
        declarations, problems = parse_file(_source(name), DEFAULT_LIMITS)
        if problems:
            raise DiceError(*problems)
        # Two threads must get one object, or its names would clash with themselves.
        _PARSED.setdefault(name, Ruleset(_source(name), declarations, ()))
    return _PARSED[name]


@cache
def _words(name: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", _source(name).text.lower()))


def declaring(key: str) -> list[str]:
    """The games that declare a name."""
    return [name for name in names() if key in _words(name) and ruleset(name).find(key)]


class _DefaultScope(Scope):
    """A game is parsed once a name is looked up that its text holds, so a plain roll parses none."""

    def __init__(self) -> None:
        pass

    @cached_property
    def used(self) -> Sequence[Ruleset]:  # type: ignore[override]
        return list(map(ruleset, default_names()))

    def mentioning(self, key: str) -> Sequence[Ruleset]:
        return [ruleset(name) for name in default_names() if key in _words(name)]

    def find(self, key: str) -> list[Symbol]:
        return Scope(self.mentioning(key)).find(key)


@cache
def default_scope() -> Scope:
    return _DefaultScope()
