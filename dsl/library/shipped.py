"""The ruleset files that come with the package."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache, cached_property
from importlib.resources import files
from importlib.resources.abc import Traversable

from ..diagnostics import DiceError, Source
from ..limits import DEFAULT_LIMITS
from ..syntax import tree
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


class _ShippedRuleset(Ruleset):
    """Its examples are near half of its text, and no roll needs them, so they are parsed on demand."""

    @cached_property
    def examples(self) -> list[tree.Example]:
        return [one for one in parse_file(self.source, DEFAULT_LIMITS)[0] if isinstance(one, tree.Example)]


_PARSED: dict[str, Ruleset] = {}


def ruleset(name: str) -> Ruleset:
    """It is parsed, but not checked: the tests do that. None has a `use` line."""
    if name not in _PARSED:
        declarations, problems = parse_file(_source(name), DEFAULT_LIMITS, with_examples=False)
        if problems:
            raise DiceError(*problems)
        # Two threads must get one object, or its names would clash with themselves.
        _PARSED.setdefault(name, _ShippedRuleset(_source(name), declarations, ()))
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
        self.house_rules = {}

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
