"""Declarations as bytes, which come back far quicker than they parse, at any place in any text."""

from __future__ import annotations

import io
import pickle
from collections.abc import Sequence

from ..diagnostics import Span
from ..syntax import tree


class _Pickler(pickle.Pickler):
    start: int

    def persistent_id(self, value: object) -> tuple[int, int] | None:
        return (value.start - self.start, value.end - self.start) if type(value) is Span else None


class _Unpickler(pickle.Unpickler):
    part: Span

    def persistent_load(self, place: tuple[int, int]) -> Span:
        part = self.part
        return Span(part.source, part.start + place[0], part.start + place[1])


def stored(declarations: Sequence[tree.Declaration], part: Span) -> bytes:
    """`part` is the text that they were parsed from."""
    pickler = _Pickler(pickled := io.BytesIO())
    pickler.start = part.start
    pickler.dump(declarations)
    return pickled.getvalue()


def restored(data: bytes, part: Span) -> list[tree.Declaration]:
    unpickler = _Unpickler(io.BytesIO(data))
    unpickler.part = part
    return list(unpickler.load())
