"""Every shipped ruleset is sound, documented and tested, and the Python code knows no game."""

import re
from pathlib import Path

import pytest

import dicewright
from dicewright.api.examples import failures
from dicewright.builtins import BUILTINS
from dicewright.builtins.entry import BUILTIN_FACES
from dicewright.checker import unreached
from dicewright.checker.compiler import compile_tree
from dicewright.checker.declarations import check_ruleset
from dicewright.library import shipped
from dicewright.limits import DEFAULT_LIMITS
from dicewright.program.printer import program_text
from dicewright.syntax import tree
from dicewright.syntax.parser import parse_file

each_game = pytest.mark.parametrize("ruleset", [*map(shipped.ruleset, shipped.names())], ids=shipped.names())


def test_the_default_scope_is_three_of_the_games():
    assert shipped.default_names() == ["electric_state", "pulp_city", "surge"]
    assert len(shipped.names()) == 30
    with pytest.raises(dicewright.DiceError, match="pbta has one"):
        dicewright.roll("move(1)")


@each_game
def test_it_checks_and_its_examples_hold(ruleset):
    assert check_ruleset(ruleset, DEFAULT_LIMITS) == []
    assert [str(problem) for found in failures(ruleset, DEFAULT_LIMITS) for problem in found] == []
    assert any(isinstance(example, tree.HasChance) for example in ruleset.examples)


@each_game
def test_every_name_has_a_comment_and_every_rule_an_example(ruleset):
    examples = " ".join(example.span.text for example in ruleset.examples)
    for item in ruleset.declarations:
        if isinstance(item, tree.Named):
            assert item.doc, item.name.text
        if isinstance(item, tree.Rule) and not item.name.key.startswith("_"):
            assert f"{item.name.text}(" in examples


@each_game
def test_parsing_on_demand_finds_what_parsing_it_whole_does(ruleset):
    whole, problems = parse_file(ruleset.source, DEFAULT_LIMITS)
    assert not problems
    assert [item.span for item in whole] == [item.span for item in ruleset.declarations]
    assert not any(isinstance(item, tree.Use) for item in whole)
    assert {key: ruleset.find(key) for key in ruleset.index} == ruleset.visible
    assert ruleset.source.path == f"{ruleset.name}.dice"


@each_game
def test_no_name_hides_a_built_in(ruleset):
    assert not set(ruleset.visible) & {*BUILTINS, *BUILTIN_FACES}


def test_the_default_games_share_no_name():
    assert all(len(symbols) == 1 for symbols in shipped.DEFAULT_SCOPE.visible.values())


def test_the_python_code_knows_no_game():
    for path in Path(dicewright.__file__).parent.rglob("*.py"):
        assert not re.search(r"\b(hope|gear|surging|efx)", path.read_text(encoding="utf-8"), re.IGNORECASE), (
            path
        )


@each_game
def test_skipping_what_is_never_reached_changes_no_program(ruleset, monkeypatch):
    def programs():
        subjects = [example.subject for example in ruleset.examples if not isinstance(example, tree.Fails)]
        return [program_text(compile_tree(subject, ruleset, DEFAULT_LIMITS)) for subject in subjects]

    quick = programs()
    monkeypatch.setattr(unreached, "evident", lambda *_: None)
    assert programs() == quick
