"""A roll as lines of text. Marks carry the meaning, so colour is only a help."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from typing import Any, NamedTuple

from ..diagnostics import printable, shorten
from ..names import plural
from ..roller.explanation import Reason
from ..roller.phrases import leads_to
from ..roller.trace import Face, Step, TracedDie, face_words, is_card
from ..values import RESULT, Sheet, spell
from . import sheet_text

MOST_DICE = 40
_MOST_STEPS = 40
_MOST_TALLIED = 24
_LONGEST_VALUE = 2000
_KIND_COLOURS = ("cyan", "yellow", "magenta", "green", "red", "blue")
_MARKS = {
    "exploded": ("{}!", "bold"),
    "dropped": ("({})", "dim"),
    "cancelled": ("({})", "dim strike"),
    "counted": ("{}*", "bold"),
    "locked": ("{}", "bold"),
}


class Styled(NamedTuple):
    """Text with a style in rich's words."""

    text: str
    style: str = ""


Line = list[Styled]


def unstyled(styled: list[Line]) -> str:
    return "\n".join("".join(part.text for part in line) for line in styled)


def woven(steps: Sequence[Step], reasons: Sequence[Reason]) -> list[Step | Reason]:
    """Each reason in its place among the steps, less those that it replaces."""
    replaced = {at for reason in reasons for at in reason.replaces}
    placed: list[tuple[float, Step | Reason]] = [(reason.after - 0.5, reason) for reason in reasons]
    placed += [(at, step) for at, step in enumerate(steps) if at not in replaced]
    return [entry for _, entry in sorted(placed, key=lambda pair: pair[0])]


def ending(reason: Reason) -> str:
    """What goes between its working and its value, or nothing if the value is not to be shown."""
    return "" if reason.value is None or reason.sort == "die" else leads_to(reason.sort, reason.value)


def _title(entry: Step | Reason) -> str:
    title = entry.name if isinstance(entry, Reason) else f"{entry.label}: " * bool(entry.label) + entry.title
    return printable(shorten(title, 44))


def _reason(reason: Reason) -> Line:
    line = [Styled(printable(reason.working), "italic" * (reason.sort == "said"))]
    return (
        [*line, Styled(sign), Styled(printable(spell(reason.value)), "bold")]
        if (sign := ending(reason))
        else line
    )


def ending_lines(value: Any, on_table: str | None, can_follow: bool) -> list[Line]:
    result = _value(value, bool(on_table))
    if on_table and can_follow:
        result.append([Styled("on the table: ", "dim"), Styled(printable(on_table))])
    return result


def step_lines(steps: Sequence[Step], reasons: Sequence[Reason]) -> list[Line]:
    half, entries = _MOST_STEPS // 2, woven(steps, reasons)
    skipped = max(len(entries) - _MOST_STEPS, 0)
    shown = [*entries[:half], *entries[half + skipped :]]
    kinds = list(dict.fromkeys(_group(die) for step in shown if isinstance(step, Step) for die in step.dice))
    titles = list(map(_title, shown))
    width = max(map(len, titles), default=0)
    rests = (_step(entry, kinds) if isinstance(entry, Step) else _reason(entry) for entry in shown)
    result = [
        [Styled(title.ljust(width) + "  " if rest and title else title, "dim"), *rest]
        for title, rest in zip(titles, rests, strict=True)
    ]
    if skipped:
        result.insert(half, [Styled(f"… {plural(skipped, 'more step')}", "dim")])
    return result


def _value(value: Any, is_on_table: bool) -> list[Line]:
    def text(item: Any) -> Styled:
        return Styled(printable(shorten(spell(item), _LONGEST_VALUE)), "bold")

    if not isinstance(value, dict):
        return [[Styled("= "), text(value)]]

    if isinstance(value, Sheet):
        rows = list(sheet_text.rows(value))
        width = max((len(name) for name, _ in rows), default=0)
        title = [
            Styled("= "),
            text(value.name or value.kind),
            Styled(f" ({printable(value.kind)})" * bool(value.name), "dim"),
        ]
        return [title, *([Styled(f"  {printable(name):{width}}  "), text(item)] for name, item in rows)]
    fields = fields_shown(value, is_on_table)
    width = max(map(len, fields), default=0)
    return [
        [Styled(f"{'  ' if row else '= '}{printable(name):{width}}  "), text(item)]
        for row, (name, item) in enumerate(fields.items())
    ]


def fields_shown(record: dict[str, Any], hides_dice: bool) -> dict[str, Any]:
    def is_shown(name: str, item: Any) -> bool:
        is_pool = name.lower() == "dice" and isinstance(item, tuple)
        return not (is_pool and (hides_dice or len(item) > MOST_DICE))

    return {name: item for name, item in record.items() if is_shown(name, item)} or record


def _group(die: TracedDie) -> str:
    return die.owner or die.kind


def _step(step: Step, kinds: list[str]) -> Line:
    line: Line = []
    is_many = len(step.dice) > MOST_DICE
    dice = sorted(step.dice, key=lambda die: kinds.index(_group(die))) if is_many else step.dice
    names_kinds = len(set(map(_group, dice))) > 1
    between = " + " if step.action == "total" else ", " if any(is_card(die.face) for die in dice) else " "
    for kind, run in groupby(dice, key=_group):
        if len(line) > 3 * MOST_DICE:
            line.append(Styled("   …", "dim"))
            break
        colour = _KIND_COLOURS[kinds.index(kind) % len(_KIND_COLOURS)]
        if names_kinds:
            name = "result" if kind == RESULT.name else printable(shorten(kind))
            line.append(Styled(f"{between.ljust(3) * bool(line)}{name}: ", colour))
        for position, (text, style) in enumerate(_tally(list(run)) if is_many else map(_die, run)):
            is_minus = bool(position) and between == " + " and text.startswith("-")
            line.append(Styled(" - " if is_minus else between * bool(position)))
            line.append(Styled(text[is_minus:], f"{colour} {style}".strip()))
    if step.note:
        line.append(Styled(printable(step.note)))
    if step.modifier:
        line.append(Styled(f"{' ' * bool(line)}{'+' if step.modifier > 0 else '-'} {abs(step.modifier)}"))
    if step.result is not None:
        line += [Styled(" = " * bool(line)), Styled(str(step.result), "bold")]
    return line


def face_text(face: Face) -> str:
    return str(face) if isinstance(face, int) else printable(shorten(face_words(face)))


def _die(die: TracedDie) -> Styled:
    faces = [face_text(face) for face in die.history]
    if len(faces) > 8:
        faces[4:-3] = ["…"]
    if die.mark == "compounded":
        return Styled(f"{'!+'.join(faces)}={die.face}", "bold")
    text = "→".join(faces) or face_text(die.face)
    form, style = _MARKS.get(die.mark or "", ("{}", "bold" if faces else ""))
    return Styled(form.format(f"[{text}]" if die.locked else text), style)


def _tally(dice: list[TracedDie]) -> list[Styled]:
    """Many dice, as how often each face shows: `6×170`."""
    tally = Counter(TracedDie(die.kind, die.face, die.locked, die.mark) for die in dice)
    if len(tally) > _MOST_TALLIED:
        rest = len(dice) - _MOST_TALLIED
        return [*map(_die, dice[:_MOST_TALLIED]), Styled(f"… and {rest:,} more", "dim")]
    parts = []
    for die, times in sorted(tally.items(), key=lambda item: (item[0].face, item[0].mark or "")):
        text, style = _die(die) if die.mark != "compounded" else Styled(f"{die.face}!", "bold")
        parts.append(Styled(f"{'→' * (die.mark in ('rerolled', 'moved'))}{text}×{times}", style))
    return parts
