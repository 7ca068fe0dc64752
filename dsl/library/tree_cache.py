"""The trees of a shipped file's declarations, kept on disk: parsing them takes longer than most odds do."""

from __future__ import annotations

import io
import os
import pickle
import sys
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from threading import get_ident
from typing import Any
from zlib import crc32

from attrs import astuple, has

from .. import diagnostics, names
from ..diagnostics import DiceError, Source, Span
from ..limits import DEFAULT_LIMITS
from ..syntax import tree
from ..syntax.cache_folder import cache_file
from ..syntax.grammar import text as grammar_text
from ..syntax.parser import parse_file


@cache
def _parser_stamp() -> object:
    """It changes with anything that shapes a tree, as Python's own bytecode does with its source."""
    paths = [entry.path for entry in os.scandir(os.path.dirname(tree.__file__)) if entry.is_file()]
    stats = map(os.stat, sorted([*paths, diagnostics.__file__, names.__file__, __file__]))
    return crc32(grammar_text().encode()), [(stat.st_mtime_ns, stat.st_size) for stat in stats]


class _TreeWriter(pickle.Pickler):
    """It leaves the source out, and each part comes back by a call of its class, the quickest way."""

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, Source):
            return Source, ()
        return (type(value), astuple(value, recurse=False)) if has(type(value)) else NotImplemented


class _TreeReader(pickle.Unpickler):
    source: Source

    def find_class(self, module: str, name: str) -> Any:
        return (lambda: self.source) if name == Source.__name__ else getattr(sys.modules[module], name)


class TreeCache:
    """A cache that is stale, damaged or cannot be written only makes it slower."""

    def __init__(self, source: Source) -> None:
        self._source = source

    @cached_property
    def _path(self) -> str | None:
        return cache_file(f"trees-{self._source.path}")

    @cached_property
    def _stored(self) -> dict[int, bytes]:
        if not self._path:
            return {}
        with suppress(OSError), open(self._path, "rb", buffering=0) as file:
            if crc32((data := file.readall())[4:]).to_bytes(4) == data[:4]:
                text, stamp, trees = pickle.loads(data[4:])
                if (text, stamp) == (self._source.text, _parser_stamp()):
                    return dict(trees)
        return {}

    def declarations(self, part: Span) -> list[tree.Declaration]:
        if part.start in self._stored:
            unpickler = _TreeReader(io.BytesIO(self._stored[part.start]))
            unpickler.source = self._source
            return list(unpickler.load())
        declarations, problems = parse_file(self._source, DEFAULT_LIMITS, part)
        if problems:
            raise DiceError(*problems)
        if self._path:
            _TreeWriter(pickled := io.BytesIO()).dump(declarations)
            self._stored[part.start] = pickled.getvalue()
            self._save(Path(self._path))
        return declarations

    def _save(self, path: Path) -> None:
        with suppress(OSError):
            data = pickle.dumps((self._source.text, _parser_stamp(), self._stored.copy()))
            draft = path.with_name(f"{path.name}.{os.getpid()}-{get_ident()}")
            draft.write_bytes(crc32(data).to_bytes(4) + data)
            draft.replace(path)
