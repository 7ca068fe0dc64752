"""Read or write a file that a user names."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path

from ..diagnostics import LimitError, Span, error, shorten
from ..names import did_you_mean


def read_text(path: Path, most_bytes: int, at: Span | None = None) -> str:
    """A UTF-8 file's text, or an error that says why there is none."""
    try:
        return read_bytes(path, most_bytes, at).decode("utf-8-sig")
    except UnicodeDecodeError as bad:
        line = bad.object[: bad.start].count(b"\n") + 1
        hint = "save it again, choosing UTF-8 as the encoding"
        raise error(f"{path} is not UTF-8 text (see line {line})", at, hint) from None


def read_bytes(path: Path, most_bytes: int, at: Span | None = None) -> bytes:
    try:
        if path.is_dir():
            raise error(f"{path} is a folder, not a file", at, "name a file inside it")
        if not path.exists():
            raise error(f"there is no file {path}", at, _near_miss(path))
        if not path.is_file():
            raise error(f"{path} is not an ordinary file", at)
        with path.open("rb") as file:
            data = file.read(most_bytes + 1)
        if len(data) > most_bytes:
            raise error(f"{path} is too long: the limit is {most_bytes:,} bytes", at, kind=LimitError)
        return data
    except (OSError, ValueError) as refused:
        raise error(
            f"cannot read {shorten(str(path), 200)}: {getattr(refused, 'strerror', refused)}", at
        ) from None


def write_new(path: Path, text: str) -> None:
    """Write UTF-8, and never over a file that is there."""
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except FileExistsError:
        raise error(f"{path} already exists, and is left as it is", help="choose another name") from None
    except OSError as refused:
        raise error(f"cannot write {path}: {refused.strerror}") from None


def _near_miss(path: Path) -> str | None:
    if path.with_name(path.name + ".txt").is_file():
        return f"there is a {path.name}.txt: your editor added .txt, so rename it to {path.name}"
    with suppress(OSError):
        return did_you_mean(path.name, (other.name for other in path.parent.glob(f"*{path.suffix}")))
    return None
