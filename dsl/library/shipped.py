"""The ruleset files that come with the package."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from importlib.resources import files
from importlib.resources.abc import Traversable
from itertools import pairwise

from ..diagnostics import Source, Span
from ..syntax import tree
from .ruleset import Ruleset, Scope, Symbol
from .tree_cache import TreeCache

SUFFIX = ".dice"

_DECLARATION = re.compile(
    r"^(?:(?:die|deck|let|table|rule) (\w+)|choice ((?:.*,\n)*.*)|ruleset |example |main |followup )",
    re.MULTILINE,
)


class _Shipped(Ruleset):
    """Each declaration is parsed when it is first wanted: a whole file takes longer than most odds do.

    The tests check these files, and that each declaration starts a line, in lower case, with no `use`.
    """

    def __init__(self, source: Source) -> None:
        super().__init__(source, (), ())
        found = list(_DECLARATION.finditer(source.text))
        starts = [0, *(start.start() for start in found[1:]), len(source.text)]
        self._parts = [Span(source, start, end) for start, end in pairwise(starts)]
        self._parsed: dict[int, list[tree.Declaration]] = {}
        self._found: dict[str, list[Symbol]] = {}
        self._cache = TreeCache(source)
        self.index: dict[str, list[Span]] = {}
        for part, start in zip(self._parts, found, strict=True):
            for name in re.findall(r"\w+", start[1] or start[2] or ""):
                self.index.setdefault(name, []).append(part)

    def _parse(self, part: Span) -> list[tree.Declaration]:
        if part.start not in self._parsed:
            self._parsed.setdefault(part.start, self._cache.declarations(part))
        return self._parsed[part.start]

    @property
    def declarations(self) -> Sequence[tree.Declaration]:
        return [item for part in self._parts for item in self._parse(part)]

    @cached_property
    def header(self) -> tree.Header | None:
        return next((item for item in self._parse(self._parts[0]) if isinstance(item, tree.Header)), None)

    @property
    def dice(self) -> list[tree.DieDeclaration]:
        parts = (part for part in self._parts if self.source.text.startswith("die ", part.start))
        return [item for part in parts for item in self._parse(part) if isinstance(item, tree.DieDeclaration)]

    @property
    def marks(self) -> list[tree.Mark]:
        parts = (
            part for part in self._parts if self.source.text.startswith(("main ", "followup "), part.start)
        )
        return [item for part in parts for item in self._parse(part) if isinstance(item, tree.Mark)]

    def examples_of(self, key: str) -> Iterator[tree.Example]:
        parts = (part for part in self._parts if self.source.text.startswith(f"example {key}(", part.start))
        return (item for part in parts for item in self._parse(part) if isinstance(item, tree.Example))

    def find(self, key: str) -> list[Symbol]:
        if key in self.index and key not in self._found:
            items = (item for part in self.index[key] for item in self._parse(part))
            self._found[key] = [
                one for item in items for one in self.declared_by(item) if one.name.key == key
            ]
        return self._found.get(key, [])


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


_READ: dict[str, _Shipped] = {}


def ruleset(name: str) -> _Shipped:
    # Two threads must get one object, or its names would clash with themselves.
    if name not in _READ:
        entry = _files(".").get(name) or _files("more")[name]
        _READ.setdefault(name, _Shipped(Source(entry.read_text(encoding="utf-8"), entry.name, shipped=True)))
    return _READ[name]


def declaring(key: str) -> list[str]:
    """The games that declare a name."""
    return [name for name in names() if key in ruleset(name).index]


DEFAULT_SCOPE = Scope([ruleset(name) for name in default_names()])
