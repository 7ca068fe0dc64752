"""The answers to a study, laid out for the page to draw. Every figure is worded here."""

from __future__ import annotations

from typing import Any

from attrs import evolve

from ..api.answers import Answers, TitledOdds
from ..api.questions import Question
from ..api.rules import load, scope_of
from ..api.studies import answer_all, in_ruleset, in_text
from ..diagnostics import DiceError, error, one_line, printable, shorten
from ..exact.budget import Progress
from ..limits import DEFAULT_LIMITS
from ..report import figures
from ..report.labels import told_apart
from ..report.plot import panels_of
from ..report.policy import titled
from ..report.sheets import Sheet, View, heading, marks, notes, sheets
from ..values import spell
from .editing import beside, is_file, read
from .problems import Data, described

# More would keep the page busy with drawing.
_MOST_FIGURES = 2500
_MOST_SHEETS = 24
_MOST_PLAYS = 200
_LONGEST_FRACTION = 80

# An estimate that is downloaded must be the one that was shown.
_latest: dict[Any, Answers] = {}


def odds(text: str, **study: Any) -> Data:
    answers = _answers(text, **study)
    return {"answers": [_answer(one) for one in answers], "problems": described(answers.warnings, text)}


def export(form: str, **study: Any) -> str:
    answers = _answers(**study)
    return answers.to_csv() if form == "csv" else answers.to_markdown()


def _answers(
    text: str, path: str, game: str, totals: str, progress: Progress | None, policy: bool = False
) -> Answers:
    """`totals` is "at least", "at most", or empty for what each question asks. `policy` is the best play."""
    if is_file(text):
        file, loader = read(text, beside(path))
        if loader.problems:
            raise DiceError(*loader.problems)
        if not file.questions:
            raise error("this text asks no question", help='add a line such as odds "Two dice" 2d6')
        asked = in_ruleset(file)
        rules: Any = tuple(loader.texts.items())
    else:
        rules = load(game or None)
        asked = in_text(text, scope_of(rules), DEFAULT_LIMITS, ())
    if (key := (text, rules, policy)) not in _latest:
        _latest.clear()
        _latest[key] = answer_all(
            asked, DEFAULT_LIMITS, {}, Question(progress=progress, policy=policy), View()
        )
    return Answers([_with_totals(_if_chosen(one) if policy else one, totals) for one in _latest[key]])


def _if_chosen(one: TitledOdds) -> TitledOdds:
    """A question with no choice is exported without an empty policy."""
    return one if one.study.goal else evolve(one, study=evolve(one.study, policy=None))


def _with_totals(one: TitledOdds, totals: str) -> TitledOdds:
    has_numbers = any(found.is_numeric for fields in one.study.cells.values() for found in fields.values())
    if not totals or one.study.joint or not has_numbers:
        return one
    return evolve(one, view=evolve(one.view, at_least=totals == "at least", at_most=totals == "at most"))


def _answer(one: TitledOdds) -> Data:
    whole = sheets(one.study, one.view)
    shown = whole[:_MOST_SHEETS]
    room = _MOST_FIGURES // max(len(shown), 1)
    shown = [evolve(sheet, rows=sheet.rows[: max(room // len(sheet.columns), 1)]) for sheet in shown]
    tables = list(titled(one.study.policy)) if one.study.policy else []
    plays = [(ask, rows[:_MOST_PLAYS]) for ask, rows in tables[:_MOST_SHEETS]]
    cut = ["This is too much to show, and is cut short. The CSV has all of it."] * (
        shown != whole or plays != tables
    )
    return {
        "title": one.title and printable(one.title),
        "question": printable(shorten(one_line(heading(one.study)), 200)),
        "sheets": [
            _sheet(sheet, one.view) | {"panels": [_sheet(part, one.view) for part in panels_of(sheet)]}
            for sheet in shown
        ],
        "hasChoice": bool(one.study.goal),
        "policy": [
            {"ask": printable(ask), "rows": [[*map(printable, row)] for row in rows]} for ask, rows in plays
        ],
        "notes": [*notes(one.study, one.view), *marks(one.study, one.view), *cut],
    }


def _labels(labels: list[Any]) -> list[str]:
    return [printable(spell(label)) for label in told_apart(labels, str.strip, 80)]


def _sheet(sheet: Sheet, view: View) -> Data:
    labels = [label for label, _ in sheet.rows]
    return {
        "form": sheet.form,
        "title": printable(sheet.title) * (sheet.title != "chance"),
        "down": sheet.down,
        "across": sheet.across,
        "columns": _labels(sheet.columns),
        "labels": _labels(labels),
        "numbers": [label if type(label) is int else None for label in labels],
        "rows": [[figure and _figure(figure, view) for figure in row] for _, row in sheet.rows],
        "summary": [printable(line) for line in sheet.summary],
    }


def _figure(figure: figures.Figure, view: View) -> Data:
    exact = figure.text(view.places, exact=True)
    is_bulky = len(exact) > _LONGEST_FRACTION or figure.slack
    return {
        "value": float(figure.value),
        "isChance": figure.is_chance,
        "text": figure.text(view.places, view.exact),
        "exact": figure.text(8) if is_bulky else exact,
    }
