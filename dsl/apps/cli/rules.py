"""`dicewright rules`, and what the prompt shows of rules."""

from __future__ import annotations

import json
import textwrap
from collections.abc import Iterator
from typing import Any

import click

from ...api.assist.forms import FORMS
from ...api.assist.headlines import headline, in_brief
from ...checker.builtins import BUILTINS
from ...checker.declarations import fields_of
from ...checker.loader import Loader
from ...diagnostics import DiceError
from ...library import shipped
from ...library.files import write_new
from ...library.ruleset import Ruleset, Scope, Symbol
from ...limits import DEFAULT_LIMITS
from ...names import fold, listing
from ...report.trace_text import Line
from ...syntax import tree
from ...values import Option
from . import terminal
from .new import ruleset_path
from .terminal import plain


@click.command(short_help="List the shipped rulesets, or the rules of one.")
@click.argument("name", required=False)
@click.option("--source", is_flag=True, help="Print the ruleset's file, to read or to copy and change.")
@click.option("-o", "--output", metavar="FILE", help="Write the ruleset's file to a new FILE instead.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def rules(name: str | None, source: bool, output: str | None, as_json: bool) -> None:
    """List the shipped rulesets; or show the rules, parameters and comments of a ruleset, a file or one rule.

    \b
    Examples:
      dicewright rules
      dicewright rules electric_state
      dicewright rules push
      dicewright rules my_game.dice
      dicewright rules surge --output my_surge.dice
    """
    if name is None and (source or output is not None):
        raise click.UsageError(f"{'--source' if source else '--output'} needs the name of a ruleset")
    if name is not None and output is not None:
        if as_json or not output:
            raise click.UsageError("--output needs a file's name, and writes a ruleset, not JSON")
        path = ruleset_path(output)
        write_new(path, _ruleset(name).source.text)
        terminal.show([plain(f"Wrote {path}.")])
    elif not (source or as_json):
        terminal.show(about(name, shipped.default_scope()) if name else catalogue())
    elif name is None:
        click.echo(json.dumps({"rulesets": [_data(shipped.ruleset(game)) for game in shipped.names()]}))
    elif as_json:
        click.echo(json.dumps(_data(_ruleset(name))))
    else:
        lines = _ruleset(name).source.text.rstrip("\n").split("\n")
        terminal.show(plain(line.expandtabs(2)) for line in lines)


def _ruleset(name: str) -> Ruleset:
    loader = Loader(DEFAULT_LIMITS)
    ruleset = loader.target(name)
    if loader.problems or not ruleset:
        raise DiceError(*loader.problems)
    return ruleset


def catalogue() -> Iterator[Line]:
    default, width = shipped.default_names(), max(map(len, shipped.names())) + 2
    more = [name for name in shipped.names() if name not in default]
    groups = {"In scope by default:": default, "Choose with -r NAME (at the prompt, load NAME):": more}
    for heading, names in groups.items():
        yield plain(heading, "dim")
        for name in names:
            yield [*plain(f"  {name:{width}}", "bold"), *plain(shipped.ruleset(name).title)]
        yield []
    yield plain("For a ruleset's rules: rules NAME", "dim")


def about(name: str, scope: Scope) -> list[Line]:
    """A ruleset, a declared name or a built-in."""
    key = fold(name)
    if loaded := [ruleset for ruleset in scope.rulesets if ruleset.key == key]:
        return list(_whole(loaded[0]))
    if key not in shipped.names():
        lines: list[Line] = []
        for symbol in scope.find(key) or _in_any_game(key):
            lines += [*_entry(symbol), plain(f"    From {symbol.ruleset.name}.", "dim")]
        if lines:
            return lines
        if builtin := BUILTINS.get(key):
            lines += [plain(builtin.signature, "bold"), plain(f"    Built in. Gives {builtin.doc}.")]
        if form := FORMS.get(key):
            lines += [plain(form[0], "bold"), *_paragraphs(form[1], "    ")]
        if lines:
            return lines
    return list(_whole(_ruleset(name)))


def _in_any_game(key: str) -> list[Symbol]:
    return [symbol for game in shipped.declaring(key) for symbol in shipped.ruleset(game).find(key)]


def _public(ruleset: Ruleset) -> list[Symbol]:
    declared = (symbol for symbol in ruleset.symbols if not isinstance(symbol.meaning, Option))
    return [symbol for symbol in declared if not symbol.name.key.startswith("_")]


def _wrapped(text: str, first: str, rest: str) -> list[str]:
    width = min(terminal.console().width, 100)
    return textwrap.wrap(text, width, initial_indent=first, subsequent_indent=rest)


def _paragraphs(doc: str, indent: str) -> Iterator[Line]:
    return (plain(line) for paragraph in doc.split("\n\n") for line in _wrapped(paragraph, indent, indent))


def _marks(symbol: Symbol) -> list[tree.Mark]:
    return [
        mark
        for mark in symbol.ruleset.marks
        if isinstance(mark.rule, tree.Name) and mark.rule.key == symbol.name.key
    ]


def _role(mark: tree.Mark) -> str:
    role = (
        f"Follows {listing((name.span.text for name in mark.after), 'or')}" if mark.after else "A main roll"
    )
    return role + f', as "{mark.label}"' * bool(mark.label) + "."


def _entry(symbol: Symbol) -> Iterator[Line]:
    yield from (plain(line, "bold") for line in _wrapped(headline(symbol), "", " " * 8))
    yield from _paragraphs(symbol.declaration.doc, "    ")
    declared = symbol.declaration
    every = declared.entries if isinstance(declared, tree.SheetDeclaration) else ()
    for one in declared.parameters if isinstance(declared, tree.Rule) else every:
        if help := symbol.ruleset.help_for(declared, one):
            yield from (plain(line) for line in _wrapped(f"{one.name.text}: {help}", " " * 6, " " * 8))
    for step in (one for one in tree.walk(symbol.declaration) if isinstance(one, tree.StepDeclaration)):
        yield from _paragraphs(
            f"Step {step.name.text}: {tree.doc_of(step.span) or step.label or ''}".rstrip(": "), "    "
        )
    for mark in _marks(symbol):
        yield from _paragraphs(_role(mark), "    ")
    if fields := fields_of(symbol, DEFAULT_LIMITS):
        yield from (plain(line, "cyan") for line in _wrapped(f"Fields: {', '.join(fields)}", "    ", " " * 6))


def _whole(ruleset: Ruleset) -> Iterator[Line]:
    title = ruleset.title + (f" ({ruleset.name})" if ruleset.title != ruleset.name else "")
    yield plain(title, "bold underline")
    yield from _paragraphs(ruleset.header.doc if ruleset.header else "", "")
    if ruleset.used:
        yield plain(f"Uses {', '.join(other.name for other in ruleset.used)}.")
    for title, follows in (("Main rolls", False), ("Follow-ups", True)):
        if names := [mark.rule.span.text for mark in ruleset.marks if bool(mark.after) == follows]:
            yield from (plain(line) for line in _wrapped(f"{title}: {', '.join(names)}", "", "  "))
    for symbol in _public(ruleset):
        yield []
        yield from _entry(symbol)
    for question in ruleset.questions:
        yield []
        yield from (plain(line, "bold") for line in _wrapped(in_brief(question), "", " " * 8))
        yield from _paragraphs(question.doc, "    ")


def _data(ruleset: Ruleset) -> dict[str, Any]:
    def entry(symbol: Symbol) -> dict[str, Any]:
        declaration = symbol.declaration
        names = [p.name.text for p in declaration.parameters] if isinstance(declaration, tree.Rule) else []
        return {
            "name": symbol.name.text,
            "sort": symbol.sort.removeprefix("a "),
            "signature": headline(symbol),
            "parameters": names,
            "fields": fields_of(symbol, DEFAULT_LIMITS),
            "doc": declaration.doc,
            "main": any(not mark.after for mark in _marks(symbol)),
            "follows": [name.span.text for mark in _marks(symbol) for name in mark.after],
        }

    doc = ruleset.header.doc if ruleset.header else ""
    entries = list(map(entry, _public(ruleset)))
    return {"name": ruleset.name, "title": ruleset.title, "doc": doc, "names": entries}
