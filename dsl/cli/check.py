"""`dicewright check`."""

from __future__ import annotations

import json

import click

from ..api.examples import failures
from ..checker.compiler import check_questions
from ..checker.declarations import check_ruleset
from ..checker.loader import Loader
from ..diagnostics import Diagnostic
from ..limits import DEFAULT_LIMITS
from ..names import plural
from . import terminal


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@click.option("--json", "as_json", is_flag=True, help="Print the findings as JSON.")
def check(files: tuple[str, ...], as_json: bool) -> None:
    """Find the errors in ruleset files, then run their examples.

    \b
    Examples:
      dicewright check my_game.dice
      dicewright check surge house/*.dice
    """
    findings = []
    for file in files:
        problems, warnings, examples, failed = _check(file)
        listed = {
            "errors": [one.as_data() for one in problems],
            "warnings": [one.as_data() for one in warnings],
        }
        findings.append({"file": file, "examples": examples, "failed": failed, **listed})
        if as_json:
            continue
        terminal.report([*problems, *warnings])
        if problems:
            verdict = f"{failed} of {plural(examples, 'example')} failed"
            terminal.message(f"\n{file}: {verdict if failed else plural(len(problems), 'error')}")
        else:
            verdict = f"{plural(examples, 'example')} passed" if examples else "no examples to run"
            verdict += f", {plural(len(warnings), 'warning')}" * bool(warnings)
            # The exit status is the verdict on every file, whether or not anyone reads on.
            with terminal.until_closed():
                terminal.show([terminal.plain(f"{file}: ok, {verdict}")])
    is_sound = not any(finding["errors"] for finding in findings)
    if as_json:
        with terminal.until_closed():
            click.echo(json.dumps({"ok": is_sound, "files": findings}))
    raise click.exceptions.Exit(0 if is_sound else 1)


def _check(file: str) -> tuple[list[Diagnostic], list[Diagnostic], int, int]:
    """The errors, the warnings, the number of examples run, and how many of them failed."""
    loader = Loader(DEFAULT_LIMITS)
    ruleset = loader.target(file)
    problems = loader.problems
    if ruleset and ruleset.source.shipped:
        problems = check_ruleset(ruleset, DEFAULT_LIMITS)
    if not ruleset or (problems := problems or check_questions(ruleset, DEFAULT_LIMITS)):
        return problems, [], 0, 0
    results = list(failures(ruleset, DEFAULT_LIMITS))
    failed = [problem for result in results for problem in result]
    return failed, loader.warnings, len(results), sum(map(bool, results))
